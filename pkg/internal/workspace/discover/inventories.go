package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// formInventories groups files into inventories: those that settings and ansible.cfg name, then the rest by folder.
func (w *Workspace) formInventories(l *layout, candidates []candidate) []*project.Inventory {
	found := w.listedInventories()
	if len(w.Settings.Inventories) > 0 {
		return found
	}
	taken := map[string]bool{}
	for _, inv := range found {
		taken[strings.Join(inv.Sources, "\n")] = true
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(append(l.configDirs, w.Root)))) {
		if inv := w.configuredInventory(l, dir, candidates); inv != nil && !taken[strings.Join(inv.Sources, "\n")] {
			found = append(found, inv)
			taken[strings.Join(inv.Sources, "\n")] = true
		}
	}
	isTaken := w.sourceTest(found)
	var dirs []string
	byDir := map[string][]candidate{}
	for _, c := range candidates {
		if dir := filepath.Dir(c.path); w.isSource(l, c) && !isTaken(c.path) {
			if byDir[dir] == nil {
				dirs = append(dirs, dir)
			}
			byDir[dir] = append(byDir[dir], c)
		}
	}
	for _, dir := range dirs {
		for _, inv := range w.inventoriesIn(l, dir, byDir[dir]) {
			inv.Evidence, inv.Assembled = diag.Guessed, true
			found = append(found, inv)
		}
	}
	findSamplesOfAbsent(l, found)
	return found
}

// newInventory returns an inventory with the evidence Stated. It is not loaded yet.
func (w *Workspace) newInventory(sources []string, startDir, origin string) *project.Inventory {
	inv := &project.Inventory{Sources: sources, Evidence: diag.Stated, Origin: origin, StartDir: startDir, Home: w.Root}
	if len(sources) > 0 {
		inv.Name = source.Abs(w.Dir, sources[len(sources)-1])
		inv.Home = homeOf(w.Root, w.folderOf(inv.Name))
	}
	return inv
}

// folderOf returns path if it is a folder, and otherwise the folder that holds it.
func (w *Workspace) folderOf(path string) string {
	if w.Tree.IsDir(path) {
		return path
	}
	return filepath.Dir(path)
}

func (w *Workspace) listedInventories() []*project.Inventory {
	var listed []*project.Inventory
	for _, entry := range w.Settings.Inventories {
		listed = addNew(listed, w.listedInventory(entry.Sources, "listed in the settings"))
	}
	for _, run := range w.Settings.Runs {
		listed = addNew(listed, w.listedInventory(run.Inventory.Sources, "part of a run in the settings"))
	}
	return listed
}

// listedInventory returns an inventory from the settings. It uses the same ansible.cfg as if discovery had found it.
func (w *Workspace) listedInventory(sources []string, origin string) *project.Inventory {
	dir := w.Root
	if last := sources[len(sources)-1]; source.Within(w.Root, last) {
		dir = w.StartDir(last)
	}
	inv := w.newInventory(sources, dir, origin)
	if slices.Equal(w.ConfigAt(dir).Inventory, sources) {
		inv.Home, inv.Configured = dir, true
	}
	return inv
}

func addNew(list []*project.Inventory, inv *project.Inventory) []*project.Inventory {
	if inv == nil || withSources(list, inv.Sources) != nil {
		return list
	}
	return append(list, inv)
}

func withSources(list []*project.Inventory, sources []string) *project.Inventory {
	hasSources := func(inv *project.Inventory) bool { return slices.Equal(inv.Sources, sources) }
	if i := slices.IndexFunc(list, hasSources); i >= 0 {
		return list[i]
	}
	return nil
}

// isInventoryDir reports whether dir is a folder for inventories: it is named like one, or the user gave it and it has
// no playbooks.
func (w *Workspace) isInventoryDir(l *layout, dir string) bool {
	if homeOf(w.Root, dir) != dir {
		return true
	}
	return slices.ContainsFunc(w.paths(), func(given string) bool {
		isInGiven := func(path string) bool { return source.Within(given, path) }
		return source.Within(given, dir) && !slices.ContainsFunc(l.playbooks, isInGiven)
	})
}

// homeOf returns the folder that owns the inventories in dir: the one above the outermost folder named for inventories.
func homeOf(root, dir string) string {
	home := dir
	for at := dir; at != root && at != filepath.Dir(at); at = filepath.Dir(at) {
		if convention.IsInventoryFolder(filepath.Base(at)) {
			home = filepath.Dir(at)
		}
	}
	return home
}

// sourceTest returns a function that reports whether a path is a source of one of the inventories, or is in one.
func (w *Workspace) sourceTest(inventories []*project.Inventory) func(path string) bool {
	sources := map[string]bool{}
	for _, inv := range inventories {
		for _, src := range inv.Sources {
			sources[src] = true
			if real := w.Tree.Real(src); filepath.Base(real) == filepath.Base(src) {
				sources[real] = true
			}
		}
	}
	return func(path string) bool {
		if real := w.Tree.Real(path); filepath.Base(real) == filepath.Base(path) && sources[real] {
			return true
		}
		for ; !sources[path] && path != filepath.Dir(path); path = filepath.Dir(path) {
		}
		return sources[path]
	}
}
