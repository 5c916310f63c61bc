package flow

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Variables are what one host sees at one moment of a run. Each is for one goroutine,
// though several may ask the same run. For the values of a whole fleet, see inventory.Variables.
type Variables struct{ scope scope }

// Variables returns what h sees as the play's tasks begin.
func (p *Play) Variables(h inventory.HostID) Variables {
	return Variables{p.newEvaluation(&class{host: h, alone: true}).scopeAt(nil)}
}

// Variables returns what h sees outside any play, once the run has ended. Files are also looked for in playbookDir,
// which may be "".
func (r *Run) Variables(playbookDir string, h inventory.HostID) Variables {
	header := &playbook.Play{}
	outcome := &playOutcome{Slot: playbook.Slot{Play: header}, Body: &playbook.Body{Play: header, Dir: playbookDir}}
	p := &Play{playOutcome: outcome, run: r, index: len(r.Plays), start: r.state}
	v := p.Variables(h)
	v.scope.jinja.Plugin, v.scope.jinja.Include = nil, nil // They look for files beside a play.
	return v
}

// Idle returns a run of no plays, whose Variables are those of the inventory alone.
func (f *Follower) Idle(ctx context.Context, inv *project.Inventory, extra playbook.Vars) *Run {
	return f.Follow(ctx, project.Pair{Inventory: inv, Program: &playbook.Program{}, ExtraVars: extra}, Options{})
}

// AtEnd returns what the host sees when the play's tasks are done.
func (v Variables) AtEnd() Variables {
	v.scope.step = &playbook.Step{Task: &playbook.Task{}, Index: len(v.scope.play.Body.Steps)}
	return v
}

// Definitions returns the definitions of one variable, strongest first.
func (v Variables) Definitions(name string) []Definition {
	all := gather(func(yield visitor) bool { return v.scope.definitions(name, yield) })
	return distinct(slices.DeleteFunc(all, func(d Definition) bool { // A registered result is Doubtful for every host.
		return d.Doubtful && d.play != nil && d.step.Task.DelegateTo == nil &&
			d.play.Hosts.Level(v.scope.host.host) < Possible
	}))
}

// All returns the definitions of all variables, each variable's strongest first. Among them, in their place, are those
// that are IsFile.
func (v Variables) All() []Definition { return v.Definitions(everyName) }

// Files returns the vars_files and the files and sources of the inventory that reach the host, strongest first.
func (v Variables) Files() []Definition {
	s := v.scope
	all := gather(func(yield visitor) bool {
		return s.ofVarsFiles(everyName, yield) && s.ofHost(everyName, yield) && s.ofGroups(everyName, yield)
	})
	return slices.DeleteFunc(all, func(d Definition) bool { return !d.IsFile })
}

// Written returns a variable's value with its templates as text, using the definitions that are not Doubtful.
// merged is set if it has keys from more than one of them.
func (v Variables) Written(name string) (written any, merged bool) {
	return v.WrittenBy(gather(func(yield visitor) bool { return v.scope.definitions(name, yield) }))
}

// WrittenBy is Written for some of a variable's definitions, strongest first.
func (v Variables) WrittenBy(definitions []Definition) (written any, merged bool) {
	all := slices.DeleteFunc(slices.Clone(definitions), func(d Definition) bool { return d.Doubtful })
	if len(all) == 0 {
		return nil, false
	}
	valueOf := func(d Definition) any {
		written, _ := d.Written()
		return written
	}
	winner := valueOf(all[0])
	switch _, isMap := winner.(*value.Map); {
	case isMap && v.scope.merges():
		written = merge(all, valueOf)
	case isMap && v.scope.mergesByItself(all[0]):
		earlier, _ := Variables{v.scope.at(all[0])}.Written(all[0].Name)
		written = value.Merge(earlier, winner)
	default:
		return winner, false
	}
	return written, countLeaves(written) > countLeaves(winner)
}

func countLeaves(v any) int {
	count := 1
	if m, isMap := v.(*value.Map); isMap {
		for _, inner := range m.All() {
			count += countLeaves(inner)
		}
	}
	return count
}

// Rendered returns a variable's value with its templates filled in, if all of it is known, and the definitions that
// went into it.
func (v Variables) Rendered(name string) (rendered any, from []Definition, isKnown bool) {
	s := v.scope
	s.trace, s.jinja.Steps, s.jinja.Risks = new(trace), MaxSteps, nil
	defer func() { s.trace = nil }()
	rendered = s.jinja.Force(s.variable(name))
	return rendered, s.trace.read, isPlain(rendered) && len(s.jinja.Risks) == 0
}

// ValueOf returns what one definition would give if it won, if all of that is known.
func (v Variables) ValueOf(d Definition) (rendered any, isKnown bool) {
	s := v.scope
	s.jinja.Steps = MaxSteps
	rendered = s.jinja.Force(s.valueOf(d, s.data))
	return rendered, isPlain(rendered)
}

// isPlain reports whether v consists only of the types of package value.
func isPlain(v any) bool {
	switch v := v.(type) {
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !isPlain(item) })
	case *value.Map:
		for key, inner := range v.All() {
			if !isPlain(key) || !isPlain(inner) {
				return false
			}
		}
	case nil, bool, int64, *big.Int, float64, string, value.Unsafe, value.Timestamp:
	default:
		return false
	}
	return true
}

// Later returns, in running order, the definitions that tasks may yet bring for the host:
// set_fact, register and include_vars in the rest of the run, and the vars and parameters of this play's tasks and
// roles.
func (v Variables) Later() []Definition {
	s := v.scope
	return distinct(gather(func(yield visitor) bool {
		for _, play := range s.play.run.Plays[min(s.play.index, len(s.play.run.Plays)):] {
			if s.host.level(play.Hosts) < Possible {
				continue
			}
			leaves := map[*playbook.Step][]string{}
			for _, name := range slices.Sorted(maps.Keys(play.Body.Facts)) {
				for _, step := range play.Body.Facts[name] {
					leaves[step] = append(leaves[step], name)
				}
			}
			for _, step := range play.Body.Steps {
				if play == s.play && len(step.Task.Vars) > 0 && s.host.level(play.passing(step)) >= Possible {
					inStep(step, everyName, func(d Definition) bool { return d.code.Data == nil || yield(d) })
				}
				for _, name := range leaves[step] {
					s.ofFact(play, step, name, yield)
				}
			}
		}
		return true
	}))
}

// Definitions returns every place in the project that sets a variable, for any host, strongest first as far as that can
// be said without one.
func (f *Follower) Definitions(name string) []Definition {
	all := gather(func(yield visitor) bool {
		dirs := map[*project.Inventory][]string{}
		seen := map[*playbook.Body]bool{}
		for _, pair := range f.project.Pairs {
			inVars(pair.ExtraVars, name, Definition{Origin: ExtraVars}, yield)
			for _, slot := range pair.Program.Plays {
				body := pair.Program.Body(slot.Play)
				if !slices.Contains(dirs[pair.Inventory], body.Dir) {
					dirs[pair.Inventory] = append(dirs[pair.Inventory], body.Dir)
				}
				scope{play: &Play{playOutcome: &playOutcome{Slot: slot}}}.ofPlay(name, yield)
				if !seen[body] {
					seen[body] = true
					inBody(body, name, yield)
				}
			}
		}
		for _, inv := range f.project.Inventories {
			for _, dir := range append(dirs[inv], "") {
				f.fleetOf(inv).inInventory(dir, name, yield)
			}
		}
		return true
	})
	stage := func(d Definition) int {
		if d.layer == nil {
			return 0
		}
		return d.layer.Stage
	}
	slices.SortStableFunc(all, func(a, b Definition) int {
		return cmp.Or(cmp.Compare(b.Origin, a.Origin), cmp.Compare(stage(b), stage(a)))
	})
	return distinct(all)
}

func (f *Follower) fleetOf(inv *project.Inventory) *fleet {
	return f.fleets.Get(inv, func() *fleet { return newFleet(inv, f.uncached) })
}

// inBody yields all that a play's files, roles and tasks define.
func inBody(body *playbook.Body, name string, yield visitor) {
	scope{play: &Play{playOutcome: &playOutcome{Body: body}}}.ofVarsFiles(name, yield)
	for _, step := range slices.Backward(body.Steps) {
		inStep(step, name, yield)
		inTask(step, name, Definition{}, yield)
		if n := len(step.Opens); n > 0 {
			inRole(step.Opens[n-1], name, RoleVars, yield)
			inRole(step.Opens[n-1], name, RoleDefaults, yield)
		}
	}
}

// inInventory yields all that the inventory's hosts and groups define.
func (f *fleet) inInventory(playbookDir, name string, yield visitor) {
	vars := f.vars(playbookDir)
	if owners := vars.byHost().owners[name]; owners != nil {
		for h := range owners.All() {
			layers := f.HostLayers(playbookDir, h)
			for i := range slices.Backward(layers) {
				inLayer(&layers[i], name, Definition{Origin: OfHost, Owner: f.HostName(h)}, yield)
			}
		}
	}
	for _, v := range vars.byGroup[name] {
		yield(Definition{Name: name, Origin: OfGroup, Owner: v.layer.Group, layer: v.layer, listed: v.Var})
	}
}

func gather(walk func(visitor) bool) []Definition {
	var all []Definition
	walk(func(d Definition) bool {
		all = append(all, d)
		return true
	})
	return all
}

// distinct keeps the strongest reading of each place: a file beside both the inventory and the playbook is read twice.
func distinct(definitions []Definition) []Definition {
	type place struct {
		name, path string
		start      int
		// argument tells apart the values of -e, which share a path.
		argument string
	}
	isSure := map[place]bool{}
	return slices.DeleteFunc(definitions, func(d Definition) bool {
		at := d.Span()
		key := place{name: d.Name, path: at.Path(), start: at.Start}
		if d.Origin == ExtraVars && filepath.Base(key.path) == source.ExtraVarsName {
			key.argument = at.File.Text
		}
		wasSure, isSeen := isSure[key]
		isSure[key] = wasSure || !d.Doubtful
		return wasSure || isSeen && d.Doubtful
	})
}
