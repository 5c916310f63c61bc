package project

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Inventory is one cluster or environment.
type Inventory struct {
	// Inventory is the graph to check code against: where a source is broken, the one that its author meant.
	*inventory.Inventory
	// AsRead is what Ansible is left with, and has the findings about the sources themselves.
	AsRead *inventory.Inventory
	// Name is the absolute path of the folder or the file. It is "" for the stand-in of a project with no inventory.
	Name    string
	Sources []string
	Config  *ansiblecfg.Config
	// Origin says why these sources form an inventory.
	Origin string
	// Configured is set when Ansible would use the inventory by default.
	Configured bool
	// Guessed is set when discovery formed it, and no flag or setting names it.
	Guessed bool
	// Given is set when the user named the inventory, or a folder around it.
	Given bool
	// Sample is set when it has no hosts or is a Template: its names count, and its emptiness does not.
	Sample, Template bool

	tree     *source.Tree
	home     string
	doubt    string
	startDir string
	snapshot *source.File
	selected bool
	loaded   sync.Once
}

func (w *Workspace) newInventory(sources []string, startDir, origin string) *Inventory {
	inv := &Inventory{Sources: sources, Origin: origin, tree: w.Tree, startDir: startDir, home: w.Root}
	if len(sources) > 0 {
		inv.Name = source.Abs(w.Dir, sources[len(sources)-1])
		dir := inv.Name
		if !w.Tree.IsDir(dir) {
			dir = filepath.Dir(dir)
		}
		inv.home = homeOf(w.Root, dir)
	}
	return inv
}

func (w *Workspace) load(inventories []*Inventory) {
	// Which profile is on depends on what is loaded, and a rename only ever gives a suggestion here.
	renames := w.Settings.Profile(func(string) bool { return true }).Renames
	memo.Parallel(inventories, func(inv *Inventory) *Inventory {
		inv.loaded.Do(func() {
			inv.Config = w.config(inv.startDir).Config
			options := inventory.Options{
				Tree: w.Tree, Config: inv.Config, Dir: w.Dir, Renames: renames,
				Snapshot: inv.snapshot, RunScripts: w.RunScripts && inv.selected,
			}
			if file, err := w.Tree.Read(inv.Name); inv.Template && err == nil {
				inv.AsRead = inventory.LoadTemplate(file, options)
			} else {
				inv.AsRead = inventory.Load(w.ctx, inv.Sources, options)
			}
			inv.Inventory = inv.AsRead.Mended()
			inv.Sample = inv.Template || inv.HostCount() == 0 && !inv.Open
		})
		return inv
	})
}

// standIn returns an open inventory with nothing in it, on which to follow playbooks that have none.
func (w *Workspace) standIn() *Inventory {
	inv := w.newInventory(nil, w.Root, "none was found")
	w.load([]*Inventory{inv})
	inv.Open, inv.Sample = true, false
	return inv
}

// holds tells whether path is one of the sources, or lies in one.
func (inv *Inventory) holds(tree *source.Tree, path string) bool {
	return slices.ContainsFunc(inv.Sources, func(src string) bool {
		return source.Within(src, path) || filepath.Base(src) == filepath.Base(path) && tree.Real(src) == tree.Real(path)
	})
}

// Has tells whether name is a group or a host.
func (inv *Inventory) Has(name string) bool {
	_, isHost := inv.HostID(name)
	return isHost || inv.Group(name) != nil
}

// GroupName returns the name that Ansible gives to a group that group_by or add_host makes.
func (inv *Inventory) GroupName(name string) string {
	if inv.Config.GroupNames.Replaces() {
		return inventory.SafeName(name)
	}
	return name
}

// VarsOnlyGroups returns the names in group_vars that are no group of the inventory, though a run may make them.
func (inv *Inventory) VarsOnlyGroups(playbookDir string) []string {
	var names []string
	for _, dir := range append(slices.Clip(inv.VarsDirs), playbookDir) {
		entries, _ := inv.tree.List(filepath.Join(dir, inventory.GroupVarsDir))
		for _, entry := range entries {
			if name := VarsName(inv.Config, entry); inv.Group(name) == nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// VarsName returns the group or host for which Ansible would read an entry of group_vars or host_vars.
func VarsName(config *ansiblecfg.Config, entry source.Entry) string {
	for _, extension := range config.YAMLExtensions {
		if name, ok := strings.CutSuffix(entry.Name, extension); ok && extension != "" {
			return name
		}
	}
	return entry.Name
}
