package diff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// This file compares the variables that a play adds to those of the inventory.

// playLayer is the variables of one file, role or play.
type playLayer struct {
	layerID
	vars playbook.Vars
	// file is set for vars_files and include_vars.
	file *playbook.File
}

type layerID struct {
	origin flow.Origin
	// path is that of the file or the role.
	path string
}

func (c *comparison) layersOf(p *flow.Play) []playLayer {
	layers := []playLayer{{layerID: layerID{origin: flow.ExtraVars}, vars: p.Run().ExtraVars}}
	for _, outer := range p.Imports {
		layers = append(layers, playLayer{layerID: layerID{flow.PlayVars, outer.Span.Path()}, vars: outer.Vars})
	}
	return append(layers, c.bodyLayers.Get(p.Body, func() []playLayer { return layersOfBody(p.Body) })...)
}

func layersOfBody(body *playbook.Body) []playLayer {
	layers := []playLayer{{layerID: layerID{origin: flow.PlayVars}, vars: body.Play.Vars}}
	addFiles := func(origin flow.Origin, choice playbook.VarsChoice) {
		for _, file := range choice.Files {
			layers = append(layers, playLayer{layerID{origin, file.Path}, file.Vars, file})
		}
	}
	for _, choice := range body.VarsFiles {
		addFiles(flow.VarsFiles, choice)
	}
	roles := lists.Map(body.Public, func(role playbook.PublicRole) *playbook.Role { return role.Role })
	for _, step := range body.Steps {
		if roles = append(roles, step.Opens...); step.Loads != nil {
			addFiles(flow.IncludeVars, *step.Loads)
		}
	}
	for _, role := range lists.Unique(roles) {
		layers = append(layers,
			playLayer{layerID: layerID{flow.RoleDefaults, role.Dir}, vars: role.Defaults()},
			playLayer{layerID: layerID{flow.RoleVars, role.Dir}, vars: role.Vars()})
	}
	return layers
}

// editedNames returns the variables that two lists of layers may set differently, each with the strongest kind of layer
// in which it does so.
func (c *comparison) editedNames(before, after []playLayer) map[string]flow.Origin {
	edited := map[string]flow.Origin{}
	compare := func(origin flow.Origin, was, is playbook.Vars) {
		for _, name := range c.editedIn(was, is) {
			edited[name] = max(edited[name], origin)
		}
	}
	// Layers are matched in order, so one that has moved counts as removed and added.
	for _, layer := range after {
		i := slices.IndexFunc(before, func(old playLayer) bool { return old.layerID == layer.layerID })
		if i < 0 {
			compare(layer.origin, nil, layer.vars)
			continue
		}
		for _, skipped := range before[:i] {
			compare(skipped.origin, skipped.vars, nil)
		}
		compare(layer.origin, before[i].vars, layer.vars)
		before = before[i+1:]
	}
	for _, old := range before {
		compare(old.origin, old.vars, nil)
	}
	return edited
}

// varsPair identifies two maps of variables. Many plays share those of a role.
type varsPair [2]uintptr

// editedIn returns the names that two maps of variables set differently.
func (c *comparison) editedIn(was, is playbook.Vars) []string {
	id := varsPair{reflect.ValueOf(was).Pointer(), reflect.ValueOf(is).Pointer()}
	if id[0] == id[1] { // The file is unchanged.
		return nil
	}
	return c.editedVars.Get(id, func() (names []string) {
		for name, now := range is {
			if old := was[name]; old != now && (old == nil || !slices.EqualFunc(old.All(), now.All(), isWrittenAlike)) {
				names = append(names, name)
			}
		}
		for name := range was {
			if is[name] == nil {
				names = append(names, name)
			}
		}
		return names
	})
}

func isWrittenAlike(a, b *playbook.Var) bool {
	return identicalValue(a.Data.Written(), b.Data.Written())
}

// comparePlay records how the values differ that a play gives to hosts.
func (p *viewPair) comparePlay(play flow.PlayPair, hosts flow.Hosts) {
	playbookPath, touched := play.After.Run().Program.Path, hostsByName{}
	was, is := p.layersOf(play.Before), p.layersOf(play.After)
	edited := p.editedNames(was, is)
	own := &playChanges{view: p, hosts: hosts, touched: touched, shadowed: p.shadowedBy(slices.Concat(was, is), hosts)}
	p.addPlay(playbookPath, own)
	p.inPlays[play.After] = own
	for _, name := range union(slices.Collect(maps.Keys(edited)), own.shadowed) {
		origin, isEdited := edited[name]
		for _, class := range p.classesFor(name) {
			if class = class.And(hosts); !class.Empty() && p.compareInPlay(play, class, name, origin, isEdited) {
				touched.add(name, class)
			}
		}
		if isEdited {
			touched.add(name, hosts.Without(p.staying))
		}
	}
	for _, change := range p.compareFiles(unreadableIn(play.Before, was), unreadableIn(play.After, is)) {
		p.record(unreadableFiles, change, hosts.And(p.staying), playbookPath)
		touched.add(unreadableFiles, hosts)
	}
}

// compareInPlay records how one variable differs for a class of hosts as the play starts, and reports whether any task
// may see another value. If isEdited, the play's own layers have changed it, at most as strongly as origin.
func (p *viewPair) compareInPlay(
	play flow.PlayPair, class flow.Hosts, name string, origin flow.Origin, isEdited bool,
) bool {
	h := class.Min()
	old, _ := p.oldID(h)
	before, after := play.Before.Variables(old), play.After.Variables(h)
	if isEdited && origin == flow.IncludeVars {
		before, after = before.AtEnd(), after.AtEnd()
	}
	isWritten := func(d flow.Definition) bool { return d.Origin != flow.SetFact && d.Origin != flow.AddHost }
	is := settingOf(after, name, isWritten)
	if variable, differs := compareSettings(p.dir, settingOf(before, name, isWritten), is); differs {
		p.record(name, variable, class, play.After.Run().Program.Path)
		return true
	}
	// Inside a role its own variables beat those of other roles, and tasks before an include_vars do not see its file.
	isLocal := origin == flow.RoleDefaults || origin == flow.RoleVars || origin == flow.IncludeVars
	if is.winner == nil || is.winner.Origin == flow.IncludeVars || p.new.Config.MergeHashes {
		return true
	}
	return isEdited && isLocal && is.winner.Origin <= origin
}

// unreadableIn returns the play's vars_files that are encrypted or broken.
func unreadableIn(play *flow.Play, layers []playLayer) []flow.Definition {
	if !slices.ContainsFunc(layers, func(l playLayer) bool { return l.file != nil && l.file.Problem != "" }) {
		return nil
	}
	anyHost, _ := play.Run().HostID("localhost")
	return lists.Keep(play.Variables(anyHost).Files(), func(d flow.Definition) bool {
		return d.Unreadable && d.Origin == flow.VarsFiles
	})
}

// classesFor divides the hosts that stay into sets that get the same definitions of a variable from the inventory.
func (p *viewPair) classesFor(name string) []flow.Hosts {
	return p.classesByName.Get(name, func() []flow.Hosts {
		oldGroups, oldHosts := p.before.definers(name)
		newGroups, newHosts := p.after.definers(name)
		definers := fmt.Sprintf("%q %v %q %v", oldGroups, oldHosts, newGroups, newHosts)
		return p.classesByDefiners.Get(definers, func() []flow.Hosts { return p.findClasses(name) })
	})
}

func (p *viewPair) findClasses(name string) []flow.Hosts {
	classOf, count := map[inventory.HostID]int{}, 0
	split := func(hosts flow.Hosts) {
		next := map[int]int{}
		for h := range hosts.And(p.staying).All() {
			if next[classOf[h]] == 0 {
				count++
				next[classOf[h]] = count
			}
			classOf[h] = next[classOf[h]]
		}
	}
	for _, side := range []view{p.before, p.after} {
		groups, hosts := side.definers(name)
		for _, group := range groups {
			_, members := side.run.Group(group)
			split(p.comparer.Renumber(members.Sure, side.run, p.after.run))
			split(p.comparer.Renumber(members.Possible, side.run, p.after.run))
		}
		for h := range p.comparer.Renumber(bitset.Of(hosts...), side.run, p.after.run).All() {
			split(bitset.Of(h))
		}
	}
	defined := slices.Sorted(maps.Keys(classOf))
	classes := []flow.Hosts{p.staying.Without(bitset.Of(defined...))}
	for _, hosts := range gather(defined, func(h inventory.HostID) int { return classOf[h] }) {
		classes = append(classes, bitset.Of(hosts...))
	}
	return classes
}
