package refactor

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// VarChange is a variable that a host gains, loses, or gets from another definition.
// Host is the first of the hosts with the same change.
type VarChange struct {
	Name, Host string
	// Inventory is the one after the change.
	Inventory *project.Inventory
	// From and To are the definitions that win before and after. Either is nil if there is none.
	From, To *inventory.Var
	// Outranks is set if To reached the host before as well, and lost.
	Outranks bool
}

// Describe says what changes, with paths as seen from dir.
func (c VarChange) Describe(dir string) string {
	from := func(v *inventory.Var) string {
		if v.Group == "" || !c.Outranks {
			return source.Rel(dir, v.Key.Path())
		}
		return fmt.Sprintf("group %q", v.Group)
	}
	subject := fmt.Sprintf("%s of %s in %s", c.Name, c.Host, source.Rel(dir, c.Inventory.Name))
	switch {
	case c.To == nil:
		return fmt.Sprintf("%s is no longer set; it came from %s", subject, from(c.From))
	case c.From == nil:
		return fmt.Sprintf("%s is now set, by %s", subject, from(c.To))
	case c.Outranks: // Ansible applies groups of the same depth in the order of their names.
		return fmt.Sprintf("%s comes from %s and no longer from %s; ansible_group_priority sets the order",
			subject, from(c.To), from(c.From))
	}
	return fmt.Sprintf("%s comes from %s and no longer from %s", subject, from(c.To), from(c.From))
}

// renaming has the new names of the groups and hosts that get one.
type renaming struct{ groups, hosts map[string]string }

// inventories returns the checked inventories by their names before any move.
func (s *State) inventories() map[string]*project.Inventory {
	byName := map[string]*project.Inventory{}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			byName[s.Plan.Origin(inv.Name)] = inv
		}
	}
	return byName
}

// VarsSince compares the values that the inventories give to their hosts.
func (s *State) VarsSince(before *State, names renaming) []VarChange {
	if s.editedCode() != nil {
		return nil
	}
	later := s.inventories()
	c := &varsComparison{before: before, after: s, renamed: names.groups, renamedHosts: names.hosts}
	for _, p := range before.Workspace.Projects {
		for _, inv := range p.Inventories {
			if then := later[before.Plan.Origin(inv.Name)]; then != nil {
				c.old, c.new, c.said = inv, then, map[changeKey]bool{}
				for _, dir := range varsDirs(p, inv) {
					c.compare(dir)
				}
			}
		}
	}
	return c.changes
}

// varsDirs returns the folders of playbooks whose variables a run on inv reads, after "" for none.
func varsDirs(p *project.Project, inv *project.Inventory) []string {
	dirs := []string{""}
	for _, folder := range p.VarsFolders {
		dir := source.Abs(folder.Path, "..")
		if folder.BesidePlaybook && slices.Contains(folder.Inventories, inv) &&
			!slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// varsComparison compares two states, one inventory after the other.
type varsComparison struct {
	before, after *State
	// renamed is for groups.
	renamed, renamedHosts map[string]string
	old, new              *project.Inventory
	said                  map[changeKey]bool
	changes               []VarChange
	// groupLayers are those of old by group, on first need.
	groupLayers map[string][]inventory.Layer
}

// definer is a file, by its path before any move, and the group for which it is read.
type definer struct{ file, group string }

type changeKey struct {
	name     string
	from, to definer
}

func (c *varsComparison) definerIn(s *State, v *inventory.Var) definer {
	if v == nil {
		return definer{}
	}
	return definer{s.Plan.Origin(v.Key.Path()), v.Group}
}

func (c *varsComparison) compare(dir string) {
	had, has := c.old.Variables(dir), c.new.Variables(dir)
	c.groupLayers = nil
	compared := map[[2]*inventory.Inherited]bool{}
	for h := range inventory.HostID(c.old.HostCount()) {
		then, ok := c.new.HostID(c.old.HostName(h))
		if !ok {
			then, ok = c.new.HostID(c.renamedHosts[c.old.HostName(h)])
		}
		if !ok {
			continue
		}
		if len(had.Own(h))+len(has.Own(then)) == 0 {
			key := [2]*inventory.Inherited{had.Inherited(h), has.Inherited(then)}
			if compared[key] {
				continue
			}
			compared[key] = true
		}
		eachByName(had.Of(h), has.Of(then), func(from, to *inventory.Var) {
			if !c.isSame(from, to) {
				c.add(dir, h, from, to)
			}
		})
	}
}

// eachByName visits the variables of two sorted lists in pairs, with nil for one that a list lacks.
func eachByName(a, b []inventory.Var, visit func(a, b *inventory.Var)) {
	for len(a)+len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Name < b[0].Name:
			visit(&a[0], nil)
			a = a[1:]
		case len(a) == 0 || b[0].Name < a[0].Name:
			visit(nil, &b[0])
			b = b[1:]
		default:
			visit(&a[0], &b[0])
			a, b = a[1:], b[1:]
		}
	}
}

// isSame is also true of one definition that now spells a name otherwise.
func (c *varsComparison) isSame(from, to *inventory.Var) bool {
	if from == nil || to == nil {
		return false
	}
	if reflect.DeepEqual(from.Value, to.Value) {
		return true
	}
	old, new := c.definerIn(c.before, from), c.definerIn(c.after, to)
	if old.file != new.file || old.group != new.group && c.renamed[old.group] != new.group {
		return false
	}
	// A merged mapping also holds what lesser definitions give, whose order may have changed.
	return !c.old.Config.MergeHashes || c.withoutNames(from.Value) == c.withoutNames(to.Value)
}

// withoutNames returns a value as text that is the same whichever name it uses for a renamed group.
func (c *varsComparison) withoutNames(value any) string {
	text, _ := jinja.Str(value)
	for old, new := range c.renamed {
		text = strings.ReplaceAll(strings.ReplaceAll(text, new, old), old, new)
	}
	return text
}

func (c *varsComparison) add(dir string, h inventory.HostID, from, to *inventory.Var) {
	change := VarChange{Host: c.old.HostName(h), Inventory: c.new}
	if from != nil {
		change.Name, change.From = from.Name, new(*from)
	}
	if to != nil {
		change.Name, change.To = to.Name, new(*to)
	}
	key := changeKey{change.Name, c.definerIn(c.before, from), c.definerIn(c.after, to)}
	if c.said[key] {
		return
	}
	change.Outranks = from != nil && to != nil && c.reached(dir, h, change.Name, key.to)
	c.said[key], c.changes = true, append(c.changes, change)
}

// reached reports whether a group's definition of a variable reached a host before the change.
func (c *varsComparison) reached(dir string, h inventory.HostID, name string, to definer) bool {
	if c.groupLayers == nil {
		c.groupLayers = map[string][]inventory.Layer{}
		for _, layer := range c.old.GroupLayers(dir, nil) {
			c.groupLayers[layer.Group] = append(c.groupLayers[layer.Group], layer)
		}
	}
	for _, group := range c.old.HostGroups(h) {
		if group.Name != to.group && c.renamed[group.Name] != to.group || to.group == "" {
			continue
		}
		for _, layer := range c.groupLayers[group.Name] {
			if slices.ContainsFunc(
				layer.Vars,
				func(v inventory.Var) bool { return v.Name == name && c.before.Plan.Origin(v.Key.Path()) == to.file },
			) {
				return true
			}
		}
	}
	return false
}
