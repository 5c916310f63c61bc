package diff

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// This file finds the variables that may have changed for a host, so that only those are looked up in Ansible's
// precedence.

// unreadableFiles is used as the name of a variable to mean the files that are encrypted or broken.
const unreadableFiles = "\x00"

// definition is one definition, without its place in a file.
type definition struct {
	batch inventory.Batch
	value any
}

// definitionsIn returns the definitions in layers, by name.
func (v *version) definitionsIn(layers []inventory.Layer) map[string][]definition {
	found := map[string][]definition{}
	for _, layer := range layers {
		if layer.Inline { // Its part is only the rank of its group.
			layer.Part = 0
		}
		if layer.Unreadable {
			found[unreadableFiles] = append(found[unreadableFiles], definition{value: v.text(layer.Path)})
		}
		for _, variable := range layer.Vars {
			found[variable.Name] = append(found[variable.Name], definition{layer.Batch, variable.Value})
		}
	}
	return found
}

// ownNames are the names that one group or host defines on either side, and those of them that it defines differently.
type ownNames struct{ all, edited []string }

func (p *viewPair) namesIn(before, after []inventory.Layer) ownNames {
	sameMergeSetting := p.old.Config.MergeHashes == p.new.Config.MergeHashes
	if sameMergeSetting && slices.EqualFunc(before, after, isSameLayer) {
		var names []string
		for _, layer := range after {
			for _, variable := range layer.Vars {
				names = append(names, variable.Name)
			}
		}
		return ownNames{all: union(names, nil)}
	}
	was, is := p.old.definitionsIn(before), p.new.definitionsIn(after)
	all := union(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	if !sameMergeSetting {
		return ownNames{all, all}
	}
	isSame := func(a, b definition) bool { return a.batch == b.batch && identicalValue(a.value, b.value) }
	isEdited := func(name string) bool { return !slices.EqualFunc(was[name], is[name], isSame) }
	return ownNames{all, lists.Keep(all, isEdited)}
}

// isSameLayer reports whether two layers have the same variables in the same order, as nearly all do.
func isSameLayer(a, b inventory.Layer) bool {
	isSame := func(x, y inventory.Var) bool { return x.Name == y.Name && identicalValue(x.Value, y.Value) }
	return !a.Unreadable && !b.Unreadable && a.Batch == b.Batch && slices.EqualFunc(a.Vars, b.Vars, isSame)
}

// isReordered reports whether the groups that have variables on both sides may apply in another order.
func (p *viewPair) isReordered() bool {
	order := func(v, other view) []string {
		shared := lists.Keep(v.layers, func(layer inventory.Layer) bool { return other.byGroup[layer.Group] != nil })
		return slices.Compact(lists.Map(shared, func(layer inventory.Layer) string { return layer.Group }))
	}
	hasOtherParents := func(group string) bool {
		return !slices.Equal(p.before.run.Parents(group), p.after.run.Parents(group))
	}
	return !slices.Equal(order(p.before, p.after), order(p.after, p.before)) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(p.before.joined)), hasOtherParents) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(p.after.joined)), hasOtherParents)
}

// class is hosts that are in the same groups with variables, both before and after. The nil class is in none.
type class struct {
	// rest is the class without the last of those groups, and suspects are the names that this group may have changed.
	rest     *class
	suspects []string
}

func (c *class) allSuspects() []string {
	var names []string
	for ; c != nil; c = c.rest {
		names = append(names, c.suspects...)
	}
	return union(names, nil)
}

// classes returns the class of each host of the new inventory.
func (p *viewPair) classes() []*class {
	type step struct {
		from          *class
		before, after flow.Level
	}
	classOf, isReordered := make([]*class, p.new.HostCount()), p.isReordered()
	groups := union(slices.Collect(maps.Keys(p.before.byGroup)), slices.Collect(maps.Keys(p.after.byGroup)))
	for _, group := range groups {
		names, next := p.namesIn(p.before.byGroup[group], p.after.byGroup[group]), map[step]*class{}
		for _, name := range names.edited {
			p.editedInGroups[name] = append(p.editedInGroups[name], group)
		}
		_, was := p.before.run.Group(group)
		_, is := p.after.run.Group(group)
		for h := range p.comparer.Renumber(was.Possible, p.before.run, p.after.run).Or(is.Possible).All() {
			old, ok := p.oldID(h)
			if !ok {
				continue
			}
			s := step{classOf[h], was.Level(old), is.Level(h)}
			if next[s] == nil {
				next[s] = &class{s.from, names.edited}
				if isReordered || s.before != s.after {
					next[s].suspects = names.all
				}
			}
			classOf[h] = next[s]
		}
	}
	return classOf
}

// union returns the names of both lists, sorted, each once.
func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
