package flow

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/jinja"
)

// inventoryVars is an inventory's variables by name, as the plays of one playbook folder see them.
type inventoryVars struct {
	// byGroup gives the definitions of each variable, highest precedence first.
	byGroup map[string][]groupVar
	// hidden are the groups with a file of variables that cannot be read.
	hidden []string
	byHost func() hostVars
}

type groupVar struct {
	group string
	inventory.Var
}

type hostVars struct {
	// owners gives the hosts that have a value of their own for each variable.
	owners map[string]*Hosts
	hidden Hosts
}

// givenVar is a variable that add_host has given to some hosts.
type givenVar struct {
	owners Hosts
	// values holds an inventory.Var for what comes from host_vars, and is not worked out yet.
	values map[inventory.HostID]any
}

func (r *Run) give(h inventory.HostID, name string, value any) {
	if r.given[name] == nil {
		r.given[name] = &givenVar{values: map[inventory.HostID]any{}}
	}
	r.given[name].owners.Add(h)
	r.given[name].values[h] = value
}

func (f *fleet) vars(playbookDir string) *inventoryVars {
	return f.variables.Get(playbookDir, func() *inventoryVars {
		vars := &inventoryVars{byGroup: map[string][]groupVar{}}
		for _, layer := range slices.Backward(f.GroupLayers(playbookDir, f.VarsOnlyGroups(playbookDir))) {
			if layer.Unreadable {
				vars.hidden = append(vars.hidden, layer.Group)
			}
			for _, v := range slices.Backward(layer.Vars) {
				vars.byGroup[v.Name] = append(vars.byGroup[v.Name], groupVar{layer.Group, v})
			}
		}
		vars.byHost = sync.OnceValue(func() hostVars { return f.hostVars(playbookDir) })
		return vars
	})
}

func (f *fleet) hostVars(playbookDir string) hostVars {
	vars := hostVars{owners: map[string]*Hosts{}}
	for h := range inventory.HostID(f.HostCount()) {
		for _, layer := range f.HostLayers(playbookDir, h) {
			if layer.Unreadable {
				vars.hidden.Add(h)
			}
			for _, v := range layer.Vars {
				if vars.owners[v.Name] == nil {
					vars.owners[v.Name] = new(Hosts)
				}
				vars.owners[v.Name].Add(h)
			}
		}
	}
	return vars
}

func (s scope) ofInventory(name string) (any, bool) {
	if s.host == nil {
		return nil, false
	}
	fleet := s.play.run.fleet
	vars := fleet.vars(s.play.Body.Dir)
	if given := s.play.run.given[name]; given != nil && s.host.in(given.owners) {
		s.host.is(s.host.host)
		if v, ok := given.values[s.host.host].(inventory.Var); ok {
			return s.inventoryValue(v), true
		}
		return given.values[s.host.host], true
	}
	if owners := vars.byHost().owners[name]; owners != nil && s.host.in(*owners) {
		s.host.is(s.host.host)
		for _, layer := range slices.Backward(fleet.HostLayers(s.play.Body.Dir, s.host.host)) {
			for _, v := range slices.Backward(layer.Vars) {
				if v.Name == name {
					return s.inventoryValue(v), true
				}
			}
		}
	}
	for i, v := range vars.byGroup[name] {
		if truth := s.inGroup(v.group); truth == jinja.True {
			return s.deepestValue(v, vars.byGroup[name][i+1:]), true
		} else if truth == jinja.Maybe {
			return jinja.Unknown{}, true
		}
	}
	return nil, false
}

// deepestValue returns v's value, unless the run has put a group with one of the lower definitions under v's group.
func (s scope) deepestValue(v groupVar, lower []groupVar) any {
	if g, _ := s.state().changed(v.group); len(g.children) > 0 {
		for i, other := range lower {
			if !slices.Contains(g.children, other.group) {
				continue
			}
			if truth := s.inGroup(other.group); truth == jinja.True {
				return s.deepestValue(other, lower[i+1:])
			} else if truth == jinja.Maybe {
				return jinja.Unknown{}
			}
		}
	}
	return s.inventoryValue(v.Var)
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

func (s scope) inventoryValue(v inventory.Var) any {
	if file := s.play.run.follower.project.InventoryVar(v); file != nil {
		return s.data(file.Vars[v.Name].Data)
	}
	return v.Value
}

// hasHiddenVars tells whether the host may have variables that cannot be read.
func (s scope) hasHiddenVars() bool {
	fleet := s.play.run.fleet
	vars := fleet.vars(s.play.Body.Dir)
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
