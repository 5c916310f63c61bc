package discover

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// isInstalledName reports whether a playbook's name, given in dir, can only be namespace.collection.playbook.
func (w *Workspace) isInstalledName(dir, name string) bool {
	return playbook.IsQualified(name) && w.Tree.Entry(source.Abs(dir, name)).Kind == source.Missing
}

// locatePlaybook returns the path of a playbook that is given in dir, by its path or by its name in a collection.
func (w *Workspace) locatePlaybook(dir, name string) (string, error) {
	if !w.isInstalledName(dir, name) {
		return project.Locate(w.Tree, dir, name)
	}
	path, parts := w.Linker(w.StartDir(dir)).InCollection(name, dir), strings.SplitN(name, ".", 3)
	collection := parts[0] + "." + parts[1]
	switch {
	case path == "":
		_, err := project.Locate(w.Tree, dir, name)
		return "", fmt.Errorf("no collection %q is installed, and %w", collection, err)
	case w.Tree.IsFile(path):
		return path, nil
	}
	if near := project.NearPath(w.Tree, path+".yml"); filepath.Dir(near) == filepath.Dir(path) {
		stem := strings.TrimSuffix(filepath.Base(near), filepath.Ext(near))
		return "", fmt.Errorf("the collection %q has no playbook %q; did you mean %q?", collection, parts[2], stem)
	}
	return "", fmt.Errorf("the collection %q has no playbook %q", collection, parts[2])
}

// locateInstalled replaces the names of installed playbooks, in the request and in the settings, with their paths.
func (w *Workspace) locateInstalled() error {
	given := w.Request.Playbooks
	w.Request.Playbooks = nil
	for _, name := range given {
		if w.isInstalledName(w.Dir, name) {
			path, err := w.locatePlaybook(w.Dir, name)
			if err != nil {
				return err
			}
			name = path
			w.Given = append(w.Given, path)
		}
		w.Request.Playbooks = append(w.Request.Playbooks, name)
	}
	for _, run := range w.Settings.Runs {
		for i, name := range run.Playbooks {
			// A missing playbook matters only if its run is checked.
			if path, err := w.locatePlaybook(w.Root, name); err == nil {
				run.Playbooks[i] = path
			}
		}
	}
	return nil
}
