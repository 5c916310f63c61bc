package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

var (
	inventoryFolders = strings.Fields("inventory inventories hosts")
	sampleWords      = strings.Fields("sample example dist default template")
)

// formInventories groups files into inventories: those that settings and ansible.cfg name, then the rest by folder.
func (w *Workspace) formInventories(l *layout, candidates []candidate) []*Inventory {
	found := w.listedInventories()
	if len(w.Settings.Inventories) > 0 {
		return found
	}
	for _, dir := range append([]string{w.Root}, l.configDirs...) {
		found = addNew(found, w.configuredInventory(l, dir))
	}
	isTaken := func(path string) bool {
		return slices.ContainsFunc(found, func(inv *Inventory) bool { return inv.holds(w.Tree, path) })
	}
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
			inv.Guessed, found = true, append(found, inv)
		}
	}
	return found
}

func (w *Workspace) listedInventories() []*Inventory {
	var listed []*Inventory
	for _, entry := range w.Settings.Inventories {
		listed = addNew(listed, w.listedInventory(entry.Sources, "listed in the settings"))
	}
	for _, run := range w.Settings.Runs {
		listed = addNew(listed, w.listedInventory(run.Inventory.Sources, "part of a run in the settings"))
	}
	return listed
}

// listedInventory is read under the same Ansible settings as if discovery had found it.
func (w *Workspace) listedInventory(sources []string, origin string) *Inventory {
	dir := w.Root
	if last := sources[len(sources)-1]; source.Within(w.Root, last) {
		dir = w.startDir(last)
	}
	inv := w.newInventory(sources, dir, origin)
	if slices.Equal(w.config(dir).Inventory, sources) {
		inv.home, inv.Configured = dir, true
	}
	return inv
}

func addNew(list []*Inventory, inv *Inventory) []*Inventory {
	if inv == nil || withSources(list, inv.Sources) != nil {
		return list
	}
	return append(list, inv)
}

func withSources(list []*Inventory, sources []string) *Inventory {
	if i := slices.IndexFunc(list, func(inv *Inventory) bool { return slices.Equal(inv.Sources, sources) }); i >= 0 {
		return list[i]
	}
	return nil
}

func (w *Workspace) configuredInventory(l *layout, dir string) *Inventory {
	var sources []string
	for _, path := range w.config(dir).Inventory {
		if w.Tree.Entry(path).Kind == source.Missing {
			l.absent = append(l.absent, path)
		} else {
			sources = append(sources, path)
		}
	}
	if sources == nil {
		return nil
	}
	inv := w.newInventory(sources, dir, "named by Ansible's settings")
	inv.home, inv.Configured = dir, true
	return inv
}

// isDedicated tells whether dir is a place for inventories: named as one, or given as a path, and not a project's own folder.
func (w *Workspace) isDedicated(l *layout, dir string) bool {
	if homeOf(w.Root, dir) != dir {
		return true
	}
	return slices.ContainsFunc(w.Given[:len(w.Paths)], func(given string) bool {
		return source.Within(given, dir) && !slices.ContainsFunc(l.playbooks, func(path string) bool { return source.Within(given, path) })
	})
}

// homeOf returns the folder that owns the inventories in dir: the one above the outermost folder named for inventories.
func homeOf(root, dir string) string {
	home := dir
	for at := dir; at != root && at != filepath.Dir(at); at = filepath.Dir(at) {
		if slices.Contains(inventoryFolders, filepath.Base(at)) {
			home = filepath.Dir(at)
		}
	}
	return home
}

// inventoriesIn forms one inventory of the files in a dedicated folder. Elsewhere each file is an inventory of its own.
func (w *Workspace) inventoriesIn(l *layout, dir string, files []candidate) []*Inventory {
	var found []*Inventory
	var together []string
	dedicated := w.isDedicated(l, dir)
	for _, c := range files {
		isApart := c.shape == inventory.Template || len(files) > 1 && isSampleName(filepath.Base(c.path))
		if dedicated && !isApart {
			together = append(together, c.path)
			continue
		}
		if !dedicated && (c.shape == inventory.Script || c.shape == inventory.Plugin) && len(files) > 1 {
			l.pass(c.path, "a dynamic inventory that nothing names")
			continue
		}
		inv := w.newInventory([]string{c.path}, w.startDir(dir), "found by its content")
		inv.Template = c.shape == inventory.Template
		found = append(found, inv)
	}
	if together != nil {
		inv := w.newInventory(together, w.startDir(dir), "found in its folder")
		inv.Name = dir
		found = append(found, inv)
	}
	return found
}

func isSampleName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".-_", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
}
