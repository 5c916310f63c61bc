package flow

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// passing returns the hosts that get past a step's conditions, for any item of its loop.
// With no step, it returns those that get past the conditions of the play's imports.
func (p *Play) passing(step *playbook.Step) Reach {
	if hosts, ok := p.caches().passed.Load(step); ok {
		return hosts.(Reach)
	}
	var hosts Reach
	note := func(s scope, level Level) {
		s.effects = append(s.effects, func(members Hosts) { hosts.add(reachOf(members, level)) })
	}
	switch {
	case step == nil:
		hosts = p.passingImports()
	case len(p.handedDown.conditions(step)) == 0 && step.Choice == nil && !step.Looped && p.retested(step) == nil:
		hosts = p.remaining(p.arriving(step), step).atMost(p.ceiling(step))
	default:
		p.execute(step, note)
	}
	p.caches().passed.Store(step, hosts)
	return hosts
}

func (p *Play) passingImports() Reach {
	hosts := p.Hosts.atMost(p.tagCeiling(nil))
	for _, outer := range append(slices.Clip(p.Imports), p.Play) {
		if len(outer.When) == 0 {
			continue
		}
		if p.run.follower.readsVarsOf(outer.When, p.Body.Steps) { // Each task may come to its own answer.
			return hosts.atMost(Possible)
		}
		var passed Reach
		p.forClasses(hosts, Dormant, func(e *evaluation, level Level) {
			level = e.scopeAt(nil).conditions(outer.When, level)
			e.effects = append(e.effects, func(members Hosts) { passed.add(reachOf(members, level)) })
		})
		hosts = passed
	}
	return hosts
}

// arriving returns the hosts that reach a step.
func (p *Play) arriving(step *playbook.Step) Reach {
	if step.Notified == nil {
		hosts := p.passing(step.Parent)
		for earlier := step.Earlier; earlier != nil; earlier = earlier.Earlier {
			hosts = hosts.without(p.completing(earlier))
		}
		return hosts
	}
	var hosts Reach
	for _, entry := range step.Notified {
		hosts = hosts.or(p.passing(entry))
	}
	return hosts
}

// completing returns the hosts for which a role counts as run, as in Role.has_run: those that do not skip all its own
// tasks.
func (p *Play) completing(entry *playbook.Step) Reach {
	var hosts Reach
	entering := p.passing(entry)
	for _, step := range p.Body.Steps[entry.Index+1 : entry.End] {
		if hosts.holds(entering) {
			break
		}
		if step.Role == entry.Role && step.Task.Executes() {
			hosts = hosts.or(p.passing(step))
		}
	}
	return hosts
}

// ceiling returns the highest level at which a step can run, whatever its conditions.
func (p *Play) ceiling(step *playbook.Step) Level {
	if step.OnDemand {
		return min(Possible, p.tagCeiling(step))
	}
	return p.tagCeiling(step)
}

// execute calls act for each class of hosts and each item with which a step runs.
func (p *Play) execute(step *playbook.Step, act func(scope, Level)) {
	p.executeFrom(Dormant, step, act)
}

// executeFrom is execute for a caller that has no use for what is below a level.
func (p *Play) executeFrom(lowest Level, step *playbook.Step, act func(scope, Level)) {
	chain, retested := loopChain(step), p.retested(step)
	p.forClasses(p.evaluatedFor(step), lowest, func(e *evaluation, level Level) {
		e.forgiven = step.IgnoresErrors
		s := e.scopeAt(step)
		s.enter(chain, s.conditions(retested, level), act)
	})
}

// loopChain returns the steps from the outermost loop around a step down to that step.
// What happens inside a loop depends on the item, so they are all evaluated again.
func loopChain(step *playbook.Step) []*playbook.Step {
	chain := []*playbook.Step{step}
	for chain[0].Parent != nil && chain[0].Parent.Looped {
		chain = slices.Insert(chain, 0, chain[0].Parent)
	}
	return chain
}

// evaluatedFor returns the hosts for which a step's loopChain is evaluated.
func (p *Play) evaluatedFor(step *playbook.Step) Reach {
	hosts := p.remaining(p.arriving(loopChain(step)[0]), step)
	if step.End == step.Index+1 && hosts.Best() > Never && p.runsOnce(step) {
		return hosts.and(p.executingHosts(step))
	}
	return hosts
}

// retested returns the conditions around a step that may have turned false since they were first passed.
// Each task inherits those of the blocks, roles and imports around it, and Ansible tests them anew.
func (p *Play) retested(step *playbook.Step) []*playbook.Text {
	var texts []*playbook.Text
	add := func(outer *playbook.Step, conditions []*playbook.Text) {
		hasChanged := func(name string) bool {
			if name == "groups" || name == "group_names" {
				return p.stateAt(outer) != p.stateAt(step)
			}
			earlier := before(p.Body.Facts[name], step)
			return len(earlier) > 0 && (outer == nil || earlier[len(earlier)-1].Index > outer.Index)
		}
		for _, text := range conditions {
			if slices.ContainsFunc(text.Reads, hasChanged) {
				texts = append(texts, text)
			}
		}
	}
	for _, outer := range p.Imports {
		add(nil, outer.When)
	}
	for outer := step.Parent; outer != nil; outer = outer.Parent {
		if !outer.Task.IsDynamic() {
			add(outer, p.handedDown.conditions(outer))
		}
	}
	return texts
}

// before returns those of steps, which are in order, that come before step. None comes before nil, the start of a play.
func before(steps []*playbook.Step, step *playbook.Step) []*playbook.Step {
	return steps[:sort.Search(len(steps), func(i int) bool { return step == nil || steps[i].Index >= step.Index })]
}

func (s scope) enter(chain []*playbook.Step, level Level, act func(scope, Level)) {
	if len(chain) == 0 {
		act(s, level)
		return
	}
	s.step = chain[0]
	if level = min(level, s.play.ceiling(s.step)); s.step.Choice != nil {
		level = level.when(s.chosen(s.step.Choice))
	}
	s.forItems(level, changesFlow(chain[len(chain)-1].Task), func(s scope, level Level) {
		s.jinja.Steps = MaxSteps
		level = s.conditions(s.play.handedDown.conditions(s.step), level)
		if level > Never && (s.variesSwitches || level > Dormant) {
			s.enter(chain[1:], level, act)
		}
		s.sawSwitch = s.sawSwitch || level == Dormant
		if s.jinja.Steps <= 0 {
			s.exhaust()
		}
	})
}

// chosen returns whether an include's templated name means this candidate.
func (s scope) chosen(choice *playbook.Choice) jinja.Truth {
	fits := func() jinja.Truth {
		name := filepath.ToSlash(filepath.Clean(s.renderName(choice.Name)))
		for strings.HasPrefix(name, "../") {
			name = name[len("../"):]
		}
		glob, path := "*/"+strings.TrimPrefix(globOf(name), "/"), filepath.ToSlash(choice.Path)
		switch {
		case !pattern.Glob(glob, path) && !pattern.Glob(glob, strings.TrimSuffix(path, filepath.Ext(path))):
			return jinja.False
		case strings.Contains(name, unknownPart):
			return jinja.Maybe
		}
		return jinja.True
	}
	if choice.Indirect {
		return jinja.TruthOf(fits() == jinja.True)
	}
	return s.judge(fits)
}
