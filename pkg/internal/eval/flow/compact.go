package flow

import (
	"slices"
	"sync"
)

// noEvents is shared by all ended runs that recorded nothing.
var noEvents = &events{ended: true}

// compact lets an ended run share what it has in common with others. A project has up to one run for each inventory and
// playbook, all of which are kept, and a play mostly comes out the same on inventories of one layout.
func (f *Follower) compact(r *Run) {
	if f.uncached {
		return
	}
	recorded := len(r.Failures) + len(r.Joins) + len(r.Exhausted) + len(r.longLoops) + len(r.Unread) + len(r.given)
	if recorded == 0 && r.unnamedFacts.isEmpty() && r.options == (Options{}) {
		r.events = noEvents
	}
	for _, p := range r.Plays {
		if p.changes == nil && p.exits == nil && p.firstAddHost == nil && p.Err == nil {
			recent := f.outcomes.Get(p.Body, func() *recentOutcomes { return new(recentOutcomes) })
			p.playOutcome = recent.share(p.playOutcome)
		}
	}
}

// recentOutcomes are the latest distinct outcomes of one play. They are few, so that a search takes constant time.
type recentOutcomes struct {
	mu   sync.Mutex
	kept [16]*playOutcome
	next int
}

// share returns an earlier outcome that equals o, or else o. Neither may have an error or anything that a task changed.
func (r *recentOutcomes) share(o *playOutcome) *playOutcome {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, kept := range r.kept {
		if kept != nil && kept.equal(o) {
			return kept
		}
	}
	r.kept[r.next], r.next = o, (r.next+1)%len(r.kept)
	return o
}

func (o *playOutcome) equal(other *playOutcome) bool {
	return o.Hosts.equal(other.Hosts) && slices.EqualFunc(o.Terms, other.Terms, Term.equal) &&
		o.Play == other.Play && slices.Equal(o.Imports, other.Imports) && slices.Equal(o.Preceded, other.Preceded) &&
		o.Unread == other.Unread && o.free == other.free && o.unmetNeeds.Equal(other.unmetNeeds)
}

func (t Term) equal(other Term) bool {
	// The rest of a pattern.Term follows from its text.
	return t.Text == other.Text && t.Start == other.Start && t.Use == other.Use && t.Span == other.Span &&
		t.Vague == other.Vague && t.Wild == other.Wild && t.Names == other.Names && t.Hosts.equal(other.Hosts)
}

func (r Reach) equal(other Reach) bool {
	return r.Sure.Equal(other.Sure) && r.Possible.Equal(other.Possible) && r.Dormant.Equal(other.Dormant)
}
