package diff

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// This file passes the changes in an inventory's variables on to the plays. Most plays take most of them as they are,
// so those are handled for all plays at once.

// playChanges is what may have changed for the hosts of one play.
type playChanges struct {
	view  *viewPair
	hosts flow.Hosts
	// shadowed are the view's changed variables that the play sets too, in order. It takes the others as they are.
	shadowed []string
	// touched has the changes in those, and in the play's own variables.
	touched hostsByName
}

// hostsReading returns the hosts for which a variable that the play reads may have changed.
func (c *playChanges) hostsReading(reads *playReads) (hosts flow.Hosts) {
	for name, changed := range c.touched {
		if name == unreadableFiles || reads.has(name) {
			hosts.AddAll(changed)
		}
	}
	return hosts.Or(c.view.changedAmong(reads, c.shadowed).And(c.hosts))
}

// changedAmong returns the hosts for which the inventory may give another value to a variable that a play reads.
// It skips the variables in except, which is sorted.
func (p *viewPair) changedAmong(reads *playReads, except []string) (hosts flow.Hosts) {
	for _, name := range append(reads.among(p.changedNames), unreadableFiles) {
		if _, isSkipped := slices.BinarySearch(except, name); !isSkipped {
			hosts.AddAll(p.changed[name])
		}
	}
	return hosts
}

// playbookChanges has the plays of one playbook that share a view.
type playbookChanges struct {
	plays []*playChanges
	hosts flow.Hosts
	// shadowing has the plays that shadow each variable.
	shadowing map[string][]*playChanges
}

func (p *viewPair) addPlay(playbook string, play *playChanges) {
	if p.playbooks[playbook] == nil {
		p.playbooks[playbook] = &playbookChanges{shadowing: map[string][]*playChanges{}}
	}
	book := p.playbooks[playbook]
	book.plays = append(book.plays, play)
	book.hosts.AddAll(play.hosts)
	for _, name := range play.shadowed {
		book.shadowing[name] = append(book.shadowing[name], play)
	}
}

// shadowedBy returns, in order, the variables that have changed for some of hosts and that one of layers sets.
func (p *viewPair) shadowedBy(layers []playLayer, hosts flow.Hosts) (names []string) {
	add := func(name string, layer playLayer) {
		if layer.vars[name] != nil && p.changed[name].Overlaps(hosts) {
			names = append(names, name)
		}
	}
	for _, layer := range layers {
		if len(layer.vars) < len(p.changed) {
			for name := range layer.vars {
				add(name, layer)
			}
			continue
		}
		for name := range p.changed {
			add(name, layer)
		}
	}
	return union(names, nil)
}

// inheriting returns the hosts of a change that some play gives it to as it is.
func (b *playbookChanges) inheriting(change *variableChange) flow.Hosts {
	var hidden flow.Hosts
	shadowing := b.shadowing[change.name]
	for _, play := range shadowing {
		hidden.AddAll(play.hosts.And(change.hosts))
	}
	for i := 0; i < len(b.plays) && !hidden.Empty(); i++ {
		if len(shadowing) > 0 && shadowing[0] == b.plays[i] {
			shadowing = shadowing[1:]
		} else {
			hidden = hidden.Without(b.plays[i].hosts)
		}
	}
	return change.hosts.And(b.hosts).Without(hidden)
}

// recordInherited records the view's changes for the plays that take them as they are. The hosts that no play gets,
// which are idle, take them in every playbook.
func (p *viewPair) recordInherited(idle flow.Hosts) {
	for playbook, book := range p.playbooks {
		p.hostsOf[playbook] = p.hostsOf[playbook].Or(book.hosts).Or(idle)
	}
	for _, change := range p.changes {
		var hosts flow.Hosts
		var playbooks []string
		hosts.AddAll(change.hosts.And(idle))
		isForIdle := !hosts.Empty()
		for playbook, book := range p.playbooks {
			if own := book.inheriting(change); isForIdle || !own.Empty() {
				hosts.AddAll(own)
				playbooks = append(playbooks, playbook)
			}
		}
		p.record(change.name, change.Variable, hosts, playbooks...)
	}
}
