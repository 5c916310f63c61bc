package trial

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/bitset"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// VarChange is a variable that some host gets from another group after a rename,
// since Ansible applies groups of the same depth in the order of their names.
type VarChange struct {
	Name, Host string
	// From and To are the groups whose value wins before and after.
	From, To  string
	Inventory string
}

// Describe says what changes, with paths as seen from dir.
func (c VarChange) Describe(dir string) string {
	return fmt.Sprintf("%s of %s in %s comes from group %q and no longer from %q; ansible_group_priority sets the order",
		c.Name, c.Host, source.Rel(dir, c.Inventory), c.To, c.From)
}

// VarsSince compares the variables of the hosts in a group that before calls old and s calls new.
func (s *State) VarsSince(before *State, old, new string) []VarChange {
	later := map[string]*project.Inventory{}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			later[inv.Name] = inv
		}
	}
	var changes []VarChange
	for _, p := range before.Workspace.Projects {
		for _, inv := range p.Inventories {
			if then := later[inv.Name]; then != nil && then.HostCount() == inv.HostCount() {
				changes = append(changes, compareVars(inv, then, varsDirs(p, inv), old, new)...)
			}
		}
	}
	return changes
}

// varsDirs returns the folders of playbooks whose group_vars a run on inv reads, after "" for none.
func varsDirs(p *project.Project, inv *project.Inventory) []string {
	dirs := []string{""}
	for _, folder := range p.VarsFolders {
		if folder.BesidePlaybook && !folder.ForHosts && slices.Contains(folder.Inventories, inv) {
			dirs = append(dirs, source.Abs(folder.Path, ".."))
		}
	}
	return dirs
}

func compareVars(before, after *project.Inventory, dirs []string, old, new string) []VarChange {
	var changes []VarChange
	members, _ := before.GroupHosts(old)
	said := map[string]bool{}
	for _, dir := range dirs {
		had, has := before.GroupLayers(dir, nil), after.GroupLayers(dir, nil)
		for _, name := range namesSetBy(had, old) {
			earlier, later := winners(before, had, name, members), winners(after, has, name, members)
			for i, h := range members {
				from, to := earlier[i], later[i]
				isSameGroup := from.group == to.group || from.group == old && to.group == new
				if said[name] || isSameGroup || reflect.DeepEqual(from.value, to.value) || setsVar(before.HostLayers(dir, h), name) {
					continue
				}
				said[name], changes = true, append(changes, VarChange{name, before.HostName(h), from.group, to.group, before.Name})
			}
		}
	}
	return changes
}

func namesSetBy(layers []inventory.Layer, group string) []string {
	var names []string
	for _, layer := range layers {
		for i := 0; layer.Group == group && i < len(layer.Vars); i++ {
			names = append(names, layer.Vars[i].Name)
		}
	}
	return names
}

func setsVar(layers []inventory.Layer, name string) bool {
	return slices.Contains(namesSetBy(layers, ""), name)
}

// setting is the value that a group gives to a variable.
type setting struct {
	group string
	value any
}

// winners returns, for each of hosts, the last of the groups' layers that sets a variable.
func winners(inv *project.Inventory, layers []inventory.Layer, name string, hosts []inventory.HostID) []setting {
	won := make([]setting, len(hosts))
	for _, layer := range layers {
		for _, v := range layer.Vars {
			if v.Name != name {
				continue
			}
			members, _ := inv.GroupHosts(layer.Group)
			inGroup := bitset.Of(members...)
			for i, h := range hosts {
				if inGroup.Has(h) {
					won[i] = setting{layer.Group, v.Value}
				}
			}
		}
	}
	return won
}
