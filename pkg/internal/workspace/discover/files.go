package discover

import (
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// Walk visits every file, folder and link under the root in order, without following links. It skips git's files and
// installed packages. own is false for paths that the settings exclude, and inside the hidden folders of other tools.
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

// isInstalled reports whether a package manager filled dir.
func (w *Workspace) isInstalled(dir string) bool {
	return convention.IsInstalledFolder(filepath.Base(dir)) || w.Tree.In(dir, "pyvenv.cfg").Kind == source.Regular
}
