package discover

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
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
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(append(l.configDirs, w.Root)))) {
		found = addNew(found, w.configuredInventory(l, dir))
	}
	isTaken := func(path string) bool {
		return slices.ContainsFunc(found, func(inv *project.Inventory) bool { return inv.Holds(w.Tree, path) })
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
			inv.Evidence, inv.Assembled, found = diag.Guessed, true, append(found, inv)
		}
	}
	findSamplesOfAbsent(l, found)
	return found
}

// newInventory returns an inventory that the repository states, not yet loaded.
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

// findSamplesOfAbsent finds the samples that users copy to the very path that ansible.cfg names. Such a sample
// says which groups the absent inventory has.
func findSamplesOfAbsent(l *layout, found []*project.Inventory) {
	for dir, absent := range l.absent {
		for _, inv := range found {
			isCopiedTo := func(path string) bool { return convention.IsSampleOf(source.Rel(dir, inv.Name), source.Rel(dir, path)) }
			if slices.ContainsFunc(absent, isCopiedTo) {
				inv.Home, inv.Origin, l.sampled[dir] = dir, "a sample of the inventory that Ansible's settings name", true
			}
		}
	}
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

// listedInventory is read under the same Ansible settings as if discovery had found it.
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
	if i := slices.IndexFunc(list, func(inv *project.Inventory) bool { return slices.Equal(inv.Sources, sources) }); i >= 0 {
		return list[i]
	}
	return nil
}

func (w *Workspace) configuredInventory(l *layout, dir string) *project.Inventory {
	var sources []string
	for _, path := range w.ConfigAt(dir).Inventory {
		if w.Tree.Entry(path).Kind == source.Missing {
			l.absent[dir] = append(l.absent[dir], path)
		} else {
			sources = append(sources, path)
		}
	}
	if sources == nil {
		return nil
	}
	inv := w.newInventory(sources, dir, "named by Ansible's settings")
	inv.Home, inv.Configured, inv.Absent = dir, true, l.absent[dir]
	return inv
}

// isDedicated tells whether dir is a place for inventories: named as one, or given as a path, and not a project's own folder.
func (w *Workspace) isDedicated(l *layout, dir string) bool {
	if homeOf(w.Root, dir) != dir {
		return true
	}
	return slices.ContainsFunc(w.paths(), func(given string) bool {
		return source.Within(given, dir) && !slices.ContainsFunc(l.playbooks, func(path string) bool { return source.Within(given, path) })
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

// inventoriesIn forms one inventory of the files in a dedicated folder. Elsewhere each file is an inventory of its own.
func (w *Workspace) inventoriesIn(l *layout, dir string, files []candidate) []*project.Inventory {
	var found []*project.Inventory
	var together []string
	dedicated := w.isDedicated(l, dir)
	for _, c := range files {
		isApart := c.shape == inventory.Template || len(files) > 1 && convention.IsSampleName(filepath.Base(c.path))
		if dedicated && !isApart {
			together = append(together, c.path)
			continue
		}
		inv := w.newInventory([]string{c.path}, w.StartDir(dir), "found by its content")
		inv.Template = c.shape == inventory.Template
		found = append(found, inv)
	}
	if alternatives := w.alternatives(together); alternatives != nil {
		return append(found, alternatives...)
	}
	if together != nil {
		inv := w.newInventory(together, w.StartDir(dir), "found in its folder")
		inv.Name = dir
		found = append(found, inv)
	}
	return found
}

// alternatives returns an inventory for each of the files of one folder, if they are environments and not parts of one:
// each is whole by itself, and has much the same groups as the first and machines of its own. Otherwise it returns nil.
func (w *Workspace) alternatives(paths []string) []*project.Inventory {
	if len(paths) < 2 {
		return nil
	}
	var found []*project.Inventory
	machines := map[string]bool{}
	for _, path := range paths {
		inv := w.newInventory([]string{path}, w.StartDir(filepath.Dir(path)), "found beside other files with the same groups")
		if inventory.Sniff(w.Tree, path) != inventory.Static {
			return nil
		}
		if w.Load(w.ctx, inv); inv.AsRead.Failed || inv.Sample {
			return nil
		}
		if found = append(found, inv); !haveSameGroups(found[0], inv) {
			return nil
		}
		for _, name := range inv.HostNames() {
			if machines[name] && !inventory.IsLocalhost(name) {
				return nil
			}
			machines[name] = true
		}
	}
	return found
}

func haveSameGroups(a, b *project.Inventory) bool {
	ofA, ofB := lists.Keep(a.GroupNames(), isOwnName), lists.Keep(b.GroupNames(), isOwnName)
	return convention.Suits(len(lists.Keep(ofA, b.Has)), max(len(ofA), len(ofB)))
}
