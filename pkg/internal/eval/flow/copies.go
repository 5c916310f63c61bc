package flow

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// copies finds the steps of one play that are the same task with the same variables,
// as when deploy.yml and upgrade.yml both import config.yml. It is safe for concurrent use.
type copies struct {
	mu sync.Mutex
	// publicFrom are the steps from which one more role is public, in order.
	publicFrom []int
	firsts     map[copyKey]*playbook.Step
	known      map[*playbook.Step]*playbook.Step
}

// copyKey is all that the layout of a play contributes to the evaluation of a step, but for hosts and facts.
type copyKey struct {
	// around is the first copy of the innermost step around it that gives variables or items.
	around *playbook.Step
	task   *playbook.Task
	// role and opened are the step's Role and the last of its Opens. Those before the last follow from it.
	role, opened *playbook.Role
	opens        int
	choice       playbook.Choice
	// public counts the roles whose variables the whole play sees by then.
	public                            int
	forgiven, onDemand, never, always bool
}

func newCopies(body *playbook.Body) *copies {
	publicFrom := lists.Map(body.Public, func(role playbook.PublicRole) int { return role.From })
	slices.Sort(publicFrom)
	return &copies{
		publicFrom: publicFrom,
		firsts:     map[copyKey]*playbook.Step{},
		known:      map[*playbook.Step]*playbook.Step{},
	}
}

// of returns the step that stands for all copies of step: the first that was asked about.
func (c *copies) of(step *playbook.Step) *playbook.Step {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.first(step)
}

func (c *copies) first(step *playbook.Step) *playbook.Step {
	if step == nil || len(step.Keywords.ModuleDefaults) > 0 {
		return step
	}
	if c.known[step] == nil {
		key := c.keyOf(step)
		if c.firsts[key] == nil {
			c.firsts[key] = step
		}
		c.known[step] = c.firsts[key]
	}
	return c.known[step]
}

func (c *copies) keyOf(step *playbook.Step) copyKey {
	around := step.Parent
	for around != nil && !around.Looped && around.Opens == nil && len(around.Task.Vars) == 0 {
		around = around.Parent
	}
	key := copyKey{
		around:   c.first(around),
		task:     step.Task,
		role:     step.Role,
		opens:    len(step.Opens),
		forgiven: step.IgnoresErrors,
		onDemand: step.OnDemand,
		never:    step.Keywords.Never,
		always:   step.Keywords.Always || step.HoldsAlways,
	}
	if key.opens > 0 {
		key.opened = step.Opens[key.opens-1]
	}
	if step.Choice != nil {
		key.choice = *step.Choice
	}
	key.public = c.publicAt(step)
	return key
}

// publicAt counts the roles whose variables the whole play sees at a step.
func (c *copies) publicAt(step *playbook.Step) int {
	count, _ := slices.BinarySearch(c.publicFrom, step.Index+1)
	return count
}

// attempt is a task with certain variables and groups.
type attempt struct {
	firstCopy *playbook.Step
	state     *state
}

// attempts are the hosts for which each attempt has been searched for lookups that fail.
type attempts map[attempt]Reach

// once calls search, unless a copy of the step has been searched for the same hosts and would give the same.
func (tried attempts) once(p *Play, step *playbook.Step, search func()) {
	if p.run.follower.uncached || p.exits != nil || p.run.Tags != nil || p.handedDown[step] != nil ||
		p.retested(step) != nil {
		search()
		return
	}
	key, hosts := attempt{p.run.follower.agenda(p.Body).copies.of(step), p.stateAt(step)}, p.evaluatedFor(step)
	if tried[key].holdsAll(hosts) {
		return
	}
	factReads := p.run.factReads
	if search(); p.run.factReads == factReads {
		tried[key] = tried[key].or(hosts)
	}
}
