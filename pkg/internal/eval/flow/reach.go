package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// Hosts is a set of hosts.
type Hosts = bitset.Set[inventory.HostID]

// Anyone stands for the hosts that cannot be named: those of a script that was not run,
// those that users will put into a sample, and those that add_host makes from unknown data.
const Anyone inventory.HostID = -64

// Level says how surely something happens in a run.
type Level uint8

const (
	Never Level = iota
	// Dormant happens only with other values of the variables, as when a feature is switched on.
	Dormant
	// Possible depends on what only a real run knows, such as facts.
	Possible
	Sure
)

// when lowers l by the outcome of a condition.
func (l Level) when(t jinja.Truth) Level {
	switch t {
	case jinja.False:
		return Never
	case jinja.Maybe:
		return min(l, Possible)
	}
	return l
}

// Reach gives each host a level. Each set holds the one before it.
type Reach struct{ Sure, Possible, Dormant Hosts }

func reachOf(hosts Hosts, level Level) Reach { return Reach{hosts, hosts, hosts}.atMost(level) }

// Level returns the level of one host.
func (r Reach) Level(h inventory.HostID) Level {
	for level := Sure; level > Never; level-- {
		if r.at(level).Has(h) {
			return level
		}
	}
	return Never
}

// Best returns the highest level of any host.
func (r Reach) Best() Level {
	for level := Sure; level > Never; level-- {
		if !r.at(level).Empty() {
			return level
		}
	}
	return Never
}

func (r Reach) at(level Level) Hosts {
	switch level {
	case Sure:
		return r.Sure
	case Possible:
		return r.Possible
	}
	return r.Dormant
}

func (r Reach) atMost(level Level) Reach {
	if level < Sure {
		r.Sure = Hosts{}
	}
	if level < Possible {
		r.Possible = Hosts{}
	}
	if level < Dormant {
		r.Dormant = Hosts{}
	}
	return r
}

// add changes r in place, so r must be its caller's own.
func (r *Reach) add(other Reach) {
	r.Sure.AddAll(other.Sure)
	r.Possible.AddAll(other.Possible)
	r.Dormant.AddAll(other.Dormant)
}

// holds reports whether r has every host that other possibly has, and as surely.
func (r Reach) holds(other Reach) bool {
	return other.Sure.Without(r.Sure).Empty() && other.Possible.Without(r.Possible).Empty()
}

// holdsAll is holds for the dormant hosts too.
func (r Reach) holdsAll(other Reach) bool {
	return r.holds(other) && other.Dormant.Without(r.Dormant).Empty()
}

func (r Reach) or(other Reach) Reach {
	return Reach{r.Sure.Or(other.Sure), r.Possible.Or(other.Possible), r.Dormant.Or(other.Dormant)}
}

func (r Reach) and(other Reach) Reach {
	return Reach{r.Sure.And(other.Sure), r.Possible.And(other.Possible), r.Dormant.And(other.Dormant)}
}

func (r Reach) without(other Reach) Reach {
	return Reach{r.Sure.Without(other.Possible), r.Possible.Without(other.Sure), r.Dormant.Without(other.Sure)}
}
