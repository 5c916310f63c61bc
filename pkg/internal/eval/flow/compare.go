package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Run returns the run of which p is a play.
func (p *Play) Run() *Run { return p.run }

// PlayPair is a play and its counterpart in another run. One of the two is nil if there is none.
type PlayPair struct{ Before, After *Play }

// MatchPlays pairs the plays that have the same key, first with first. Each later key is tried on the plays
// that are still single, and the zero key matches nothing. It returns a pair for each play of after, in order,
// and then one for each play of before that is left.
func MatchPlays[K comparable](before, after []*Play, keys ...func(*Play) K) []PlayPair {
	pairs := lists.Map(after, func(p *Play) PlayPair { return PlayPair{After: p} })
	taken := make([]bool, len(before))
	var none K
	for _, key := range keys {
		waiting := map[K][]int{}
		for i, p := range before {
			if k := key(p); !taken[i] && k != none {
				waiting[k] = append(waiting[k], i)
			}
		}
		for i, p := range after {
			if k := key(p); pairs[i].Before == nil && len(waiting[k]) > 0 {
				pairs[i].Before, taken[waiting[k][0]] = before[waiting[k][0]], true
				waiting[k] = waiting[k][1:]
			}
		}
	}
	for i, p := range before {
		if !taken[i] {
			pairs = append(pairs, PlayPair{Before: p})
		}
	}
	return pairs
}

// ByPosition is the key for MatchPlays where both runs follow the same playbook.
func ByPosition(p *Play) int { return p.index + 1 }

// PlayChange is a play whose hosts differ between two runs.
type PlayChange struct {
	PlayPair
	// Gained has the numbers of After's run, and Lost those of Before's.
	Gained, Lost Surplus
}

// Surplus is the hosts that one play gets more surely than another.
type Surplus struct {
	// Sure are those that the one surely gets and the other surely does not. Unsure are the rest, and may hold Anyone.
	Sure, Unsure Hosts
}

// All returns the hosts of both kinds.
func (s Surplus) All() Hosts { return s.Sure.Or(s.Unsure) }

// Empty reports whether there is no host of either kind.
func (s Surplus) Empty() bool { return s.Sure.Empty() && s.Unsure.Empty() }

// Comparer compares runs, on one inventory or on two. Hosts are the same if their names are, and the names
// of two inventories are matched only once. The zero value is ready, and is safe for concurrent use.
type Comparer struct {
	numberings memo.Map[[2]*inventory.Inventory, []inventory.HostID]
}

// Changes returns those of pairs whose hosts differ, in order.
func (c *Comparer) Changes(pairs []PlayPair) []PlayChange {
	var changes []PlayChange
	for _, pair := range pairs {
		change := PlayChange{pair, c.surplus(pair.After, pair.Before), c.surplus(pair.Before, pair.After)}
		if !change.Gained.Empty() || !change.Lost.Empty() {
			changes = append(changes, change)
		}
	}
	return changes
}

func (c *Comparer) surplus(p, other *Play) Surplus {
	if p == nil {
		return Surplus{}
	}
	var surely, possibly Hosts
	if other != nil {
		surely = c.Renumber(other.Hosts.Sure, other.run, p.run)
		if possibly = surely; !other.Hosts.Possible.Equal(other.Hosts.Sure) {
			possibly = c.Renumber(other.Hosts.Possible, other.run, p.run)
		}
	}
	sure := p.Hosts.Sure.Without(possibly)
	return Surplus{sure, p.Hosts.Sure.Without(surely).Or(p.Hosts.Possible.Without(possibly)).Without(sure)}
}

// Renumber gives hosts of the run from the numbers that they have in the run to. It drops those that to does not know.
func (c *Comparer) Renumber(hosts Hosts, from, to *Run) Hosts {
	a, b := from.Inventory.Inventory, to.Inventory.Inventory
	table := c.numberings.Get([2]*inventory.Inventory{a, b}, func() []inventory.HostID { return numbering(a, b) })
	if table == nil && slices.Equal(from.AddedHosts(), to.AddedHosts()) {
		return hosts
	}
	numbers := make([]inventory.HostID, 0, hosts.Len())
	for h := range hosts.All() {
		isDeclared := h >= 0 && int(h) < a.HostCount()
		switch {
		case h == Anyone, isDeclared && table == nil:
			numbers = append(numbers, h)
		case isDeclared && table[h] != undeclared:
			numbers = append(numbers, table[h])
		default:
			if number, ok := to.HostID(from.HostName(h)); ok {
				numbers = append(numbers, number)
			}
		}
	}
	return bitset.Of(numbers...)
}

// undeclared marks a host in a numbering that the other inventory lacks, though its run may add it.
const undeclared inventory.HostID = -1

// numbering returns the number in to of each host of from, or nil if both have the same hosts in the same order.
func numbering(from, to *inventory.Inventory) []inventory.HostID {
	if from == to {
		return nil
	}
	table, isSame := make([]inventory.HostID, from.HostCount()), from.HostCount() == to.HostCount()
	for h := range inventory.HostID(len(table)) {
		number, ok := to.HostID(from.HostName(h))
		if !ok {
			number = undeclared
		}
		table[h], isSame = number, isSame && number == h
	}
	if isSame {
		return nil
	}
	return table
}

// FixedFailures returns the lookups that may fail in before and do not in after. Both must follow the same files.
func FixedFailures(before, after *Run) []*Failure {
	still := map[failureKey]bool{}
	for _, f := range after.Failures {
		still[failureKey{f.Group, f.Span}] = true
	}
	return lists.Keep(
		before.Failures,
		func(f *Failure) bool { return f.Level > Dormant && !still[failureKey{f.Group, f.Span}] },
	)
}
