package rules

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// nearbyVariables are the group variables of the inventories that are checked, and of the folders near them.
type nearbyVariables struct {
	names  []string
	byName map[string][]nearbyDefinition
}

type nearbyDefinition struct {
	at source.Span
	// isWrapped is set if the variables file is written like an inventory. at is then its top-level key.
	isWrapped bool
}

// strayDepth is the maximum depth below the project of a group_vars folder that counts as nearby.
const strayDepth = 2

func (p *pass) nearbyVariables() *nearbyVariables {
	return p.shared.nearbyVariables.Get(struct{}{}, func() *nearbyVariables {
		n := &nearbyVariables{byName: map[string][]nearbyDefinition{}}
		loaded := map[string]bool{}
		for _, inv := range p.Inventories {
			for _, dir := range inv.VarsDirs {
				loaded[p.Tree().Real(filepath.Join(dir, inventory.GroupVarsDir))] = true
			}
			if inv.Generated == nil {
				n.addLayers(inv.GroupLayers("", inv.VarsOnlyGroups("")))
			}
		}
		for _, folder := range p.VarsFolders { // unreached-vars checks those next to a playbook.
			loaded[p.Tree().Real(folder.Path)] = true
		}
		for _, file := range p.Files {
			n.addWrapped(file)
		}
		for _, folder := range p.Workspace.AllVarsFolders() {
			if isNearbyFolder(p.Project.Project, folder) && !loaded[p.Tree().Real(folder)] {
				for _, path := range p.varsFilesIn(folder) {
					for name, v := range p.Workspace.Library.VarsFile(path).Vars {
						n.add(name, nearbyDefinition{at: v.Span()})
					}
				}
			}
		}
		n.names = slices.Sorted(maps.Keys(n.byName))
		return n
	})
}

// isNearbyFolder reports whether folder is a group_vars near the top of the project or in a sibling of an inventory's
// folder.
func isNearbyFolder(p *project.Project, folder string) bool {
	if filepath.Base(folder) != inventory.GroupVarsDir || !source.Within(p.Dir, folder) {
		return false
	}
	depth := strings.Count(filepath.ToSlash(source.Rel(p.Dir, folder)), "/")
	above := filepath.Dir(filepath.Dir(folder))
	return depth <= strayDepth || slices.ContainsFunc(p.Inventories, func(inv *project.Inventory) bool {
		return slices.ContainsFunc(inv.VarsDirs, func(dir string) bool { return filepath.Dir(dir) == above })
	})
}

func (n *nearbyVariables) add(name string, d nearbyDefinition) {
	n.byName[name] = append(n.byName[name], d)
}

func (n *nearbyVariables) addLayers(layers []inventory.Layer) {
	for _, layer := range layers {
		for _, v := range layer.Vars {
			n.add(v.Name, nearbyDefinition{at: v.Key})
		}
	}
}

// addWrapped adds what a file in group_vars or host_vars has under `vars:`, or under `GROUP:` and `vars:`.
func (n *nearbyVariables) addWrapped(file *playbook.File) {
	_, owner, isVarsFile := strings.Cut(filepath.ToSlash(file.Path), "_vars/")
	if !isVarsFile {
		return
	}
	for name, v := range file.Vars {
		if !v.Data.IsMapping() || name != "vars" && name != inventory.All && !strings.Contains(owner, name) {
			continue
		}
		inner := v.Data.Written()
		if name != "vars" {
			inner, _ = inner.(*value.Map).Get("vars")
		}
		wrapped, _ := inner.(*value.Map)
		for key := range wrapped.All() {
			if key, ok := key.(string); ok {
				n.add(key, nearbyDefinition{at: v.Span(), isWrapped: true})
			}
		}
	}
}
