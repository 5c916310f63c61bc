package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// unnamedFacts are the variables that one task may set without spelling out their names: by a set_fact whose names are
// templates, or as the facts of a module. Their values are unknown.
type unnamedFacts struct {
	play *Play
	step *playbook.Step
	// names and globs are the variables that it may set, even if they have a value already.
	names map[string]bool
	globs []nameGlob
	// isOpen is set if it may set any other variable too.
	isOpen bool
}

// unnamedFactList holds the unnamedFacts of a run. Every read of a variable asks it, so names are indexed.
type unnamedFactList struct {
	// wide are those that have globs or are open, in running order.
	wide   []*unnamedFacts
	byName map[string][]*unnamedFacts
}

// add records the variables of f that no earlier task of the same module may have set for the same hosts.
func (l *unnamedFactList) add(f *unnamedFacts) {
	covers := func(earlier *unnamedFacts) bool {
		return earlier.step.Task.Module == f.step.Task.Module && !isDelegated(f.step) &&
			f.play.Hosts.Possible.Without(earlier.play.Hosts.Possible).Empty()
	}
	for name := range f.names {
		if !slices.ContainsFunc(l.byName[name], covers) {
			if l.byName == nil {
				l.byName = map[string][]*unnamedFacts{}
			}
			l.byName[name] = append(l.byName[name], f)
		}
	}
	isAsWide := func(earlier *unnamedFacts) bool {
		return earlier.isOpen == f.isOpen && slices.Equal(earlier.globs, f.globs) && covers(earlier)
	}
	if (f.isOpen || f.globs != nil) && !slices.ContainsFunc(l.wide, isAsWide) {
		l.wide = append(l.wide, f)
	}
}

func (l *unnamedFactList) isEmpty() bool { return l.wide == nil && l.byName == nil }

// nameGlob is the known start and end of a name. Every read of a variable tests it, so what lies between is ignored.
type nameGlob struct{ prefix, suffix string }

func nameGlobOf(name string) nameGlob {
	return nameGlob{name[:strings.Index(name, unknownPart)], name[strings.LastIndex(name, unknownPart)+1:]}
}

func (g nameGlob) fits(name string) bool {
	return strings.HasPrefix(name, g.prefix) && strings.HasSuffix(name, g.suffix)
}

// computeFactNames follows a set_fact whose names are templates. It evaluates conditions only to rule out a name of
// which nothing is known, since they cost more than the loops around the task.
func (p *Play) computeFactNames(step *playbook.Step) {
	if p.openSetFactBefore(step) != nil { // Any name may be set already.
		return
	}
	facts := &unnamedFacts{play: p, step: step, names: map[string]bool{}}
	note := func(s scope) {
		for _, data := range step.Task.FactNames {
			switch name := s.renderName(data); {
			case !strings.Contains(name, unknownPart):
				facts.names[name] = true
			case !playbook.IsSpecific(nameGlobOf(name).prefix + nameGlobOf(name).suffix):
				facts.isOpen = facts.isOpen || s.conditions(p.handedDown.conditions(step), Sure) > Never &&
					s.host.level(p.arriving(step)) >= Possible
			case !slices.Contains(facts.globs, nameGlobOf(name)):
				facts.globs = append(facts.globs, nameGlobOf(name))
			}
		}
	}
	chain := loopChain(step)
	p.forClasses(p.Hosts.atMost(Possible), Possible, func(e *evaluation, _ Level) {
		if !facts.isOpen {
			e.scopeAt(step).forAllItems(chain, note)
		}
	})
	p.run.unnamedFacts.add(facts)
}

// forAllItems calls act for each item of the loops of some nested steps, and with an unknown item if there may be more.
func (s scope) forAllItems(chain []*playbook.Step, act func(scope)) {
	if len(chain) == 0 {
		act(s)
		return
	}
	s.step = chain[0]
	s.forItems(Possible, true, func(s scope, _ Level) {
		s.jinja.Steps = MaxSteps
		s.forAllItems(chain[1:], act)
	})
}

// passModule follows a task whose module does more than its arguments show. Any of the play's hosts is taken to get its
// facts, which spares evaluating its conditions.
func (p *Play) passModule(step *playbook.Step, effects *playbook.Effects) {
	if effects.AddsGroups && p.passing(step).Best() >= Possible {
		p.run.noteUnread(&playbook.Unread{Kind: playbook.ActionPlugin, Name: step.Task.Module, Span: step.Task.Span})
	}
	p.run.unnamedFacts.add(&unnamedFacts{play: p, step: step, names: effects.Facts, isOpen: effects.SetsFacts})
}

// precedes reports whether the task may have run when a step of a play starts.
func (f *unnamedFacts) precedes(p *Play, step *playbook.Step) bool {
	if f.play != p {
		return f.play.index < p.index
	}
	return step != nil && f.step.Index < step.Index || mayHaveRun([]*playbook.Step{f.step}, step)
}

// outranks reports whether the facts win over a definition. Those of a module rank just above the inventory.
func (f *unnamedFacts) outranks(d Definition) bool {
	return d.Origin < PlayVars || f.step.Task.Kind == playbook.SetFact && d.Origin <= SetFact
}

// mayBeUnnamedFact reports whether an earlier task may have set a variable, and so replaced its strongest definition
// if it has one.
func (s scope) mayBeUnnamedFact(name string, strongest Definition, isDefined bool) bool {
	applies := func(f *unnamedFacts) bool {
		if isDefined && !f.outranks(strongest) {
			return false
		}
		if f.play == s.play {
			s.play.run.noteFactRead()
		}
		return f.precedes(s.play, s.step) && (isDelegated(f.step) || s.host.in(f.play.Hosts.Possible))
	}
	fitsAndApplies := func(f *unnamedFacts) bool {
		fits := func(glob nameGlob) bool { return glob.fits(name) }
		return (f.isOpen && !isDefined || slices.ContainsFunc(f.globs, fits)) && applies(f)
	}
	list := &s.play.run.unnamedFacts
	return s.host != nil &&
		(slices.ContainsFunc(list.byName[name], applies) || slices.ContainsFunc(list.wide, fitsAndApplies))
}

// openSetFactBefore returns a set_fact before a step of whose names nothing is known, or nil.
// Such code may rewrite any setting, so from there on what the inventory says proves nothing.
func (p *Play) openSetFactBefore(step *playbook.Step) *playbook.Task {
	for _, f := range p.run.unnamedFacts.wide {
		if f.isOpen && f.step.Task.Kind == playbook.SetFact && f.precedes(p, step) {
			return f.step.Task
		}
	}
	return nil
}
