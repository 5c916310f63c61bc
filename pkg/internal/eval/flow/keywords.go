package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
)

// checkPlayKeywords evaluates what Play.post_validate does, with no host and even if the play gets none.
func (p *Play) checkPlayKeywords() {
	texts := p.Play.Rendered
	if p.Play.NameText != nil && !p.release().ForgivesPlayName() {
		texts = append(slices.Clip(texts), p.Play.NameText)
	}
	for _, text := range texts {
		if p.mayFail(text) {
			s := scope{evaluation: p.newEvaluation(nil), play: p}
			s.recordFailures(s.failure(text), Sure)
		}
	}
}

// isFree returns whether the play's strategy lets each host go at its own pace, and so ignores run_once.
func (p *Play) isFree() playbook.Keyword {
	strategy := p.run.Inventory.Config.Strategy
	if p.Play.Strategy != nil {
		strategy = scope{evaluation: p.newEvaluation(nil), play: p}.renderName(p.Play.Strategy)
	}
	switch {
	case strings.Contains(strategy, unknownPart):
		return playbook.Templated
	case strings.HasSuffix(strategy, "free"), strings.HasSuffix(strategy, "host_pinned"): // Mitogen's end so too.
		return playbook.On
	}
	return playbook.Off
}

// isTaggedNever reports whether the tag never keeps a step, and all under it, from running unless it is asked for.
// With no step, it answers for all the play's tasks.
func (p *Play) isTaggedNever(step *playbook.Step) bool {
	keywords := p.Play.Keywords
	if step != nil {
		keywords = step.Keywords
	}
	never, always := keywords.Never, keywords.Always
	for _, outer := range p.Imports {
		never, always = never || outer.Keywords.Never, always || outer.Keywords.Always
	}
	if !never || always {
		return false
	}
	if step == nil {
		return !slices.ContainsFunc(p.Body.Steps, func(step *playbook.Step) bool {
			return step.Parent == nil && !step.OnDemand && (step.Keywords.Always || step.HoldsAlways)
		})
	}
	return !step.HoldsAlways
}

// keywordTexts returns the templates of the keywords that are rendered for a task that is not skipped, and how surely.
func (p *Play) keywordTexts(step *playbook.Step) (sure, possible []*playbook.Text) {
	for _, keyword := range step.Keywords.Rendered {
		sure = append(sure, keyword.Data.Texts...)
	}
	for _, defaults := range step.Keywords.ModuleDefaults {
		if p.release().RendersWholeValues() {
			sure = append(sure, defaults.Texts...)
		} else if defaults.Module == step.Task.Module { // The task's own arguments may hide them.
			possible = append(possible, defaults.Texts...)
		}
	}
	return sure, possible
}

// taskContext is everything that decides a task's keywords and connection variables, except its host and facts.
type taskContext struct {
	keywords *playbook.Keywords
	role     *playbook.Role
	// vars is the innermost step that has variables or a loop, or that sends the task elsewhere.
	vars *playbook.Step
	// module is set where module_defaults are given.
	module string
	groups *state
	// public counts the roles whose variables the whole play sees by then.
	public                             int
	isInclude, runsOnMachine, forgiven bool
}

func (p *Play) taskContextOf(step *playbook.Step) taskContext {
	around := taskContext{
		keywords: step.Keywords, role: step.Role, groups: p.stateAt(step),
		public:    p.run.follower.agenda(p.Body).copies.publicAt(step),
		isInclude: step.Task.IsDynamic(), runsOnMachine: runsOnMachine(step.Task), forgiven: step.IgnoresErrors,
	}
	for around.vars = step; around.vars != nil && !changesContext(around.vars.Task); {
		around.vars = around.vars.Parent
	}
	if len(step.Keywords.ModuleDefaults) > 0 {
		around.module = step.Task.Module
	}
	return around
}

func changesContext(task *playbook.Task) bool {
	return len(task.Vars) > 0 || task.DelegateTo != nil || task.LocalAction
}

// contextCheck looks for lookups that fail in what Ansible renders for every task: its keywords and its connection
// variables.
type contextCheck struct {
	play *Play
	// connection are the connection variables that may fail.
	connection []string
	// tried are the hosts that have run a task in the same context, and need not be checked again.
	tried map[taskContext]Reach
	// keywords are those of the last step, which most steps share with the one before.
	keywords        *playbook.Keywords
	keywordsMayFail bool
}

func (c *contextCheck) try(step *playbook.Step) {
	p, index := c.play, c.play.run.follower.project.Index
	if step.Keywords != c.keywords {
		c.keywords, c.keywordsMayFail = step.Keywords, index.KeywordNeeds(step.Keywords).Overlaps(p.unmetNeeds)
	}
	if !c.keywordsMayFail && len(c.connection) == 0 || !step.Task.Executes() {
		return
	}
	sure, possible := p.keywordTexts(step)
	cannotFail := func(text *playbook.Text) bool { return !index.TextNeeds(text).Overlaps(p.unmetNeeds) }
	sure, possible = slices.DeleteFunc(sure, cannotFail), slices.DeleteFunc(possible, cannotFail)
	if len(sure)+len(possible)+len(c.connection) == 0 {
		return
	}
	around := p.taskContextOf(step)
	if tried := c.tried[around]; !p.run.follower.uncached && !tried.Dormant.Empty() &&
		tried.holds(p.remaining(p.arriving(step), step)) {
		return
	}
	var tried Reach
	factReads := p.run.factReads
	p.execute(step, func(s scope, level Level) {
		defer s.setTextOnly(s.setTextOnly(true))
		for _, text := range sure {
			s.recordFailures(s.failure(text), level)
		}
		for _, text := range possible {
			s.recordFailures(s.failure(text), min(level, Possible))
		}
		s.checkConnection(c.connection, level)
		s.effects = append(s.effects, func(members Hosts) { tried.add(reachOf(members, level)) })
	})
	if p.run.factReads == factReads {
		c.tried[around] = c.tried[around].or(tried)
	}
}

// checkGathering evaluates the connection variables for the gathering of facts, which the settings or a cache may skip.
func (c *contextCheck) checkGathering() {
	if p := c.play; len(c.connection) > 0 && p.Play.GathersFacts != playbook.Off {
		p.forClasses(p.passing(nil).atMost(Possible), Dormant, func(e *evaluation, level Level) {
			defer e.setTextOnly(e.setTextOnly(true))
			e.scopeAt(nil).checkConnection(c.connection, level)
		})
	}
}

func (p *Play) release() release.Release { return p.run.Inventory.Config.Release }
