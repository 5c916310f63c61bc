package flow

import (
	"cmp"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// inventoryVars is an inventory's variables by name, as the plays of one playbook folder see them.
type inventoryVars struct {
	// layers are those of the groups, weakest first.
	layers []inventory.Layer
	// byGroup gives the definitions of each variable, strongest first.
	byGroup map[string][]groupVar
	// hidden are the groups with a file of variables that cannot be read.
	hidden []string
	byHost func() hostVars
	// owners caches ownersOf.
	owners memo.Map[string, Hosts]
}

// groupVar is a variable of a layer or, with no Var, the whole layer.
type groupVar struct {
	layer *inventory.Layer
	*inventory.Var
	// atStart returns the layer's group as it is when a run starts. It is nil for a whole layer.
	atStart func() *group
}

type hostVars struct {
	// owners gives the hosts that have a value of their own for each variable.
	owners map[string]*Hosts
	hidden Hosts
	// marks say what kinds of value each variable has among the hosts.
	marks map[string]marks
}

// givenVar is a variable that add_host has given to some hosts, itself or through their host_vars.
type givenVar struct {
	owners Hosts
	// values are the arguments of add_host, in running order.
	values map[inventory.HostID][]givenValue
}

type givenValue struct {
	play  *Play
	step  *playbook.Step
	arg   *playbook.Var
	value any
}

// own notes that h has a variable of its own.
func (r *Run) own(h inventory.HostID, name string) *givenVar {
	if r.given[name] == nil {
		r.given[name] = &givenVar{values: map[inventory.HostID][]givenValue{}}
	}
	r.given[name].owners.Add(h)
	return r.given[name]
}

// give notes the value of an argument of the add_host at s.
func (s scope) give(h inventory.HostID, arg *playbook.Var, value any) {
	given := s.play.run.own(h, arg.Name)
	values := slices.DeleteFunc(
		given.values[h],
		func(earlier givenValue) bool { return earlier.play == s.play && earlier.step == s.step },
	)
	given.values[h] = append(values, givenValue{s.play, s.step, arg, value})
}

func (f *fleet) vars(playbookDir string) *inventoryVars {
	key := playbookDir
	if !f.uncached {
		key = f.VarsKey(playbookDir)
	}
	return f.variables.Get(key, func() *inventoryVars {
		vars := &inventoryVars{
			layers:  f.GroupLayers(playbookDir, f.VarsOnlyGroups(playbookDir)),
			byGroup: map[string][]groupVar{},
		}
		for i := range slices.Backward(vars.layers) {
			layer := &vars.layers[i]
			if layer.Unreadable {
				vars.hidden = append(vars.hidden, layer.Group)
			}
			atStart := sync.OnceValue(func() *group { return new(f.start.group(layer.Group)) })
			for j, v := range slices.Backward(layer.Vars) {
				vars.byGroup[v.Name] = append(vars.byGroup[v.Name], groupVar{layer, &layer.Vars[j], atStart})
			}
		}
		vars.byHost = sync.OnceValue(func() hostVars { return f.hostVars(playbookDir) })
		return vars
	})
}

// ownersOf returns the hosts that surely get a variable in a state, from their groups or as their own.
func (vars *inventoryVars) ownersOf(name string, s *state) Hosts {
	find := func() (owners Hosts) {
		for _, d := range vars.byGroup[name] {
			owners = owners.Or(s.group(d.layer.Group).hosts.Sure)
		}
		if own := vars.byHost().owners[name]; own != nil {
			owners = owners.Or(*own)
		}
		return owners
	}
	if s.fleet.uncached || s.history != nil && slices.ContainsFunc(vars.byGroup[name], s.mayChange) {
		return find()
	}
	return vars.owners.Get(name, find)
}

func (f *fleet) hostVars(playbookDir string) hostVars {
	vars := hostVars{owners: map[string]*Hosts{}, marks: map[string]marks{}}
	for h := range inventory.HostID(f.HostCount()) {
		if f.HasUnknownVars(h) {
			vars.hidden.Add(h)
		}
		for _, layer := range f.HostLayers(playbookDir, h) {
			if layer.Unreadable {
				vars.hidden.Add(h)
			}
			for _, v := range layer.Vars {
				if vars.owners[v.Name] == nil {
					vars.owners[v.Name] = new(Hosts)
				}
				vars.owners[v.Name].Add(h)
				if kinds := valueMarks(v.Value); kinds != 0 {
					vars.marks[v.Name] |= kinds
				}
			}
		}
	}
	return vars
}

// ofHost yields the host's own variables: its files, then what add_host gives, then what the sources give.
func (s scope) ofHost(name string, yield visitor) bool {
	if s.host == nil || name != everyName && !s.owns(name) {
		return true
	}
	s.host.is(s.host.host)
	layers := s.hostLayers()
	files := len(layers)
	for ; files > 0 && !layers[files-1].Inline; files-- {
		if !inLayer(&layers[files-1], name, Definition{Origin: OfHost}, yield) {
			return false
		}
	}
	return s.ofAddHost(name, yield) && (files == 0 || inLayer(&layers[0], name, Definition{Origin: OfHost}, yield))
}

func (s scope) owns(name string) bool {
	if given := s.play.run.given[name]; given != nil && s.host.in(given.owners) {
		return true
	}
	vars := s.play.caches().vars()
	// The implicit localhost is not among the owners, and has host_vars too.
	if s.host.host < 0 && s.host.host != Anyone {
		return true
	}
	owners := vars.byHost().owners[name]
	return owners != nil && s.host.in(*owners)
}

func (s scope) hostLayers() []inventory.Layer {
	switch run, h := s.play.run, s.host.host; {
	case h == Anyone:
		return nil
	case int(h) >= run.state.fleet.HostCount():
		return run.state.fleet.AddedHostLayers(s.play.Body.Dir, run.state.hostName(h))
	default:
		return run.state.fleet.HostLayers(s.play.Body.Dir, h)
	}
}

func (s scope) ofAddHost(name string, yield visitor) bool {
	return forNames(s.play.run.given, name, func(name string, given *givenVar) bool {
		for _, v := range slices.Backward(given.values[s.host.host]) {
			isEarlier := v.play.index < s.play.index || v.play == s.play && s.step != nil && v.step.Index < s.step.Index
			d := Definition{Name: name, Origin: AddHost, code: v.arg, play: v.play, step: v.step, given: v.value}
			if isEarlier && !yield(d) {
				return false
			}
		}
		return true
	})
}

// inLayer yields a layer's definitions of name, each like d.
func inLayer(layer *inventory.Layer, name string, d Definition, yield visitor) bool {
	d.layer = layer
	for i, v := range slices.Backward(layer.Vars) {
		if d.Name, d.listed = v.Name, &layer.Vars[i]; (name == everyName || v.Name == name) && !yield(d) {
			return false
		}
	}
	d.Name, d.listed, d.IsFile, d.Unreadable = "", nil, true, layer.Unreadable
	return name != everyName || yield(d)
}

// groupsPerStep is how many groups' definitions of a variable a probe looks through for one step.
const groupsPerStep = 4

// ofGroups asks about no group that lacks the variable, so that hosts stay in one class where they can.
func (s scope) ofGroups(name string, yield visitor) bool {
	if s.host == nil {
		return true
	}
	vars := s.play.caches().vars()
	candidates := vars.byGroup[name]
	if name == everyName {
		for i := range slices.Backward(vars.layers) {
			candidates = append(candidates, groupVar{layer: &vars.layers[i]})
		}
	}
	state := s.state()
	if s.probe != nil { // A template may read such a variable of every host.
		s.jinja.Steps = max(s.jinja.Steps-len(candidates)/groupsPerStep, 0)
	}
	if candidates = state.reranked(candidates); !state.fleet.uncached {
		candidates = s.host.skipLacked(candidates, state)
	}
	for _, v := range candidates {
		truth := s.inGroup(v.layer.Group)
		d := Definition{
			Name:     name,
			Origin:   OfGroup,
			Owner:    v.layer.Group,
			Doubtful: truth == jinja.Maybe,
			layer:    v.layer,
			listed:   v.Var,
		}
		switch {
		case truth == jinja.False:
		case v.Var == nil && !inLayer(v.layer, name, d, yield), v.Var != nil && !yield(d):
			return false
		}
	}
	return true
}

// mayChange reports whether the group of a definition may have other hosts than at the start of the run.
func (s *state) mayChange(v groupVar) bool {
	if v.atStart == nil || s.history == nil {
		return v.atStart == nil
	}
	fits := func(f family) bool { return pattern.Glob(f.glob, v.layer.Group) }
	return s.refreshed || s.revisions[v.layer.Group] != nil ||
		v.atStart().exists < Sure && slices.ContainsFunc(s.families, fits)
}

// reranked puts the definitions of groups in order again, if the run has given one of them a parent and so a new depth.
func (s *state) reranked(vars []groupVar) []groupVar {
	isMoved := func(v groupVar) bool {
		g, _ := s.changed(v.layer.Group)
		return len(g.parents) > 0
	}
	if len(vars) < 2 || s.history == nil || !slices.ContainsFunc(vars, isMoved) {
		return vars
	}
	depths := map[string]int{}
	var depth func(group string) int
	depth = func(group string) int {
		if _, isKnown := depths[group]; !isKnown {
			depths[group] = 0 // A run can make a cycle.
			for _, parent := range s.parentsOf(group) {
				depths[group] = max(depths[group], depth(parent)+1)
			}
		}
		return depths[group]
	}
	return slices.SortedStableFunc(slices.Values(vars), func(x, y groupVar) int {
		a, b := y.layer, x.layer
		if a.Stage != b.Stage || !a.Inline && a.Part != b.Part {
			return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Part, b.Part))
		}
		return cmp.Or(
			cmp.Compare(depth(a.Group), depth(b.Group)),
			cmp.Compare(s.fleet.Group(a.Group).Priority(), s.fleet.Group(b.Group).Priority()),
			cmp.Compare(a.Group, b.Group),
		)
	})
}

func (s scope) inGroup(name string) jinja.Truth {
	if name == inventory.All {
		return jinja.True
	}
	if rename := s.play.run.options.Rename; name == rename.Old {
		name = rename.New
	}
	return s.truth(s.host.level(s.state().group(name).hosts))
}

// hasHiddenVars reports whether the host may have variables that cannot be read.
func (s scope) hasHiddenVars() bool {
	fleet := s.play.run.state.fleet
	vars := s.play.caches().vars()
	if fleet.Open || s.hostOnly || s.host.is(Anyone) || s.host.in(vars.byHost().hidden) {
		return true
	}
	for _, join := range s.play.run.Joins {
		if join.Group == inventory.All && s.host.in(join.Hosts.Dormant) { // add_host gives variables too.
			return true
		}
	}
	return slices.ContainsFunc(vars.hidden, func(group string) bool { return s.inGroup(group) != jinja.False })
}
