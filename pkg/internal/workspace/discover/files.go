package discover

import (
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// Walk visits every file, folder and link under the root in order, and follows no link. It keeps out of git's
// files and of installed packages. own is false in what the settings exclude, and in the hidden folders of other tools.
func (w *Workspace) Walk(visit func(path string, entry source.Entry, own bool)) {
	var walk func(dir string, own bool)
	walk = func(dir string, own bool) {
		entries, _ := w.Tree.List(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name)
			isFolder := entry.Kind == source.Folder && !entry.Link
			if w.ctx.Err() != nil || entry.Name == ".git" || isFolder && w.isInstalled(path) {
				continue
			}
			own := own && !w.Settings.Excluded(path) && (!isFolder || !w.isForeign(path, entry))
			if visit(path, entry, own); isFolder {
				walk(path, own)
			}
		}
	}
	walk(w.Root, true)
}

// isInstalled tells whether dir holds what a package manager put there.
func (w *Workspace) isInstalled(dir string) bool {
	return convention.IsInstalledFolder(filepath.Base(dir)) || w.Tree.In(dir, "pyvenv.cfg").Kind == source.Regular
}
