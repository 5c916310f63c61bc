package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// exit is hosts that a meta task keeps from the steps after it.
type exit struct {
	after int
	hosts Reach
}

// end follows a meta task that ends a host, a role, a batch or the play, as StrategyBase._execute_meta does.
func (p *Play) end(step *playbook.Step) {
	e := exit{after: step.Index, hosts: p.passing(step)}
	var role *playbook.Step
	switch step.Task.Ends() {
	case "role":
		for role = step.Parent; role != nil && role.Opens == nil; {
			role = role.Parent
		}
	case "play", "batch": // The first host decides for all.
		if first := p.firstAt(step); !first.Sure.Empty() && !p.Play.Serial {
			e.hosts = p.Hosts.atMost(e.hosts.and(first).Best())
		} else if !e.hosts.Sure.Equal(p.remaining(p.Hosts, step).Sure) {
			e.hosts = p.Hosts.atMost(min(e.hosts.Best(), Possible))
		}
	}
	if p.exits == nil {
		p.exits = map[*playbook.Step][]exit{}
	}
	if earlier := p.exits[role]; earlier == nil || !earlier[len(earlier)-1].hosts.holds(e.hosts) {
		p.exits[role] = append(earlier, e)
	}
}

// remaining returns hosts without those that a meta task keeps from a step.
func (p *Play) remaining(hosts Reach, step *playbook.Step) Reach {
	for outer := step; outer != nil && p.exits != nil; outer = outer.Parent {
		for _, e := range p.exits[outer.Parent] {
			if e.after < step.Index {
				hosts = hosts.without(e.hosts)
			}
		}
	}
	return hosts
}

// Remaining returns the play's hosts without those that a meta task keeps from a step.
func (p *Play) Remaining(step *playbook.Step) Reach { return p.remaining(p.Hosts, step) }

// executingHosts returns the hosts that may take a step: all of the play's, or the one that runs it for all.
func (p *Play) executingHosts(step *playbook.Step) Reach {
	switch at, once := p.onceAt(step); once {
	case playbook.On:
		return p.firstAt(at)
	case playbook.Templated:
		return p.firstAt(at).or(p.Hosts.atMost(Possible))
	}
	return p.Hosts
}

func (p *Play) runsOnce(step *playbook.Step) bool {
	_, once := p.onceAt(step)
	return once > playbook.Off
}

// onceAt returns the outermost step that makes step run for one host only, and how surely it does.
func (p *Play) onceAt(step *playbook.Step) (at *playbook.Step, once playbook.Keyword) {
	// The innermost keyword counts, and an include that runs once takes in one host whatever it holds.
	own := playbook.Inherited
	for outer := step; outer != nil; outer = outer.Parent {
		keyword := outer.Task.RunOnce
		if outer.Task.Kind == playbook.AddHost {
			keyword = playbook.On
		}
		if keyword == playbook.Inherited && own == playbook.Inherited && outer.Parent == nil && !outer.OnDemand {
			keyword = p.Play.RunOnce
		}
		if own == playbook.Inherited {
			own = keyword
		}
		if keyword > playbook.Off && (own > playbook.Off || outer.Task.IsDynamic()) {
			at, once = outer, max(once, keyword)
		}
	}
	if step.Task.Kind != playbook.AddHost && p.free == playbook.On {
		return nil, playbook.Off
	}
	if step.Task.Kind != playbook.AddHost && p.free == playbook.Templated {
		return at, min(once, playbook.Templated)
	}
	return at, once
}

// firstAt returns the host that takes a step for all.
// The linear strategy picks it before it looks at the conditions of the task, or of blocks and imports around it.
func (p *Play) firstAt(step *playbook.Step) Reach {
	return p.firstOf(p.queuedAt(step))
}

// queuedAt returns the hosts for which Ansible takes up a step, if only to skip it.
func (p *Play) queuedAt(step *playbook.Step) Reach {
	for outer := step.Parent; outer != nil; outer = outer.Parent {
		if outer.OnDemand || outer.Task.IsDynamic() || outer.Choice != nil || p.isTaggedOut(outer) {
			return p.remaining(p.passing(outer), step)
		}
	}
	return p.remaining(p.Hosts, step)
}

// firstOf narrows hosts to the one that runs a task for all.
func (p *Play) firstOf(hosts Reach) Reach {
	var first Reach
	for _, h := range p.Order(hosts.Dormant) {
		level := hosts.Level(h)
		if first.Possible.Empty() {
			first.add(reachOf(bitset.Of(h), level))
		} else {
			first.add(reachOf(bitset.Of(h), min(level, Possible)))
		}
		if level == Sure {
			break
		}
	}
	if p.Play.Order == "shuffle" && hosts.Possible.Len() > 1 {
		return hosts.atMost(Possible)
	}
	if p.Play.Serial { // Each batch has a first host.
		return first.or(hosts.atMost(Possible))
	}
	return first
}
