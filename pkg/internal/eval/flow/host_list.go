package flow

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// hostList is a list of host names.
type hostList struct {
	scope
	hosts Reach
	order func(Level) []inventory.HostID
	// key is set if the play may remember the order, since every host would ask for it again.
	key listKey
	// cause is the lookup that gave the list, if any.
	cause *missing
}

// matching returns the hosts that the inventory_hostnames lookup gives. All its terms form one pattern.
func (s scope) matching(texts []string) any {
	var terms []pattern.Term
	for _, text := range texts {
		if strings.Contains(text, unknownPart) {
			return jinja.Unknown{}
		}
		terms = append(terms, pattern.ParseAs(s.play.release(), text)...)
	}
	s.groupReads++
	isTooSlow := func(term pattern.Term) bool { return errors.Is(s.state().selectTerm(term).Err, pyre.ErrTimeLimit) }
	if slices.ContainsFunc(terms, isTooSlow) {
		s.jinja.Steps = 0 // As for a slow regex in a filter.
		return jinja.Unknown{}
	}
	return hostList{scope: s, hosts: s.state().match(terms), order: func(level Level) []inventory.HostID {
		result, _ := pattern.Match(view{s.state(), level}, terms)
		return result.Hosts
	}}
}

func (l hostList) isKnown() bool {
	l.sawSwitch = l.sawSwitch || !l.hosts.Dormant.Equal(l.hosts.Possible)
	return l.hosts.Sure.Equal(l.hosts.at(l.floor()))
}

// listKey names a list of hosts that stays the same: a group in one state, or with no state the play's own hosts.
type listKey struct {
	state *state
	name  string
}

// listing is the sure hosts of a list, in order.
type listing struct {
	hosts     []inventory.HostID
	names     func() []any
	positions func() map[inventory.HostID]int
}

func (l hostList) listing() *listing {
	if l.key == (listKey{}) {
		return newListing(l.state(), l.order(Sure))
	}
	return remember(l.play.run.follower, &l.play.caches().listings, l.key, func() *listing {
		return newListing(l.state(), l.order(Sure))
	})
}

func newListing(s *state, hosts []inventory.HostID) *listing {
	names := func() []any { return lists.Map(hosts, func(h inventory.HostID) any { return s.hostName(h) }) }
	positions := func() map[inventory.HostID]int {
		positions := make(map[inventory.HostID]int, len(hosts))
		for i, h := range hosts {
			positions[h] = i
		}
		return positions
	}
	return &listing{hosts, sync.OnceValue(names), sync.OnceValue(positions)}
}

func (l hostList) Find(item any) (any, bool) {
	name, ok := item.(hostName)
	if !ok || !l.isKnown() {
		return nil, false
	}
	h := name.host.host
	name.host.is(h)
	if i, ok := l.listing().positions()[h]; ok {
		return int64(i), true
	}
	return jinja.Unknown{}, true
}

func (l hostList) Force() any {
	if !l.isKnown() {
		return jinja.Unknown{}
	}
	return l.listing().names()
}

func (l hostList) Len() (any, bool) {
	if !l.isKnown() {
		return jinja.Unknown{}, true
	}
	return int64(l.hosts.Sure.Len()), true
}

func (l hostList) Contains(item any) (jinja.Truth, bool) {
	switch item := item.(type) {
	case hostName:
		return l.truth(item.host.level(l.hosts)), true
	case string:
		if h, ok := l.state().hostID(item); ok {
			return l.truth(l.hosts.Level(h)), true
		}
		return l.truth(l.hosts.Level(Anyone)), true
	}
	return jinja.Maybe, true
}

func (l hostList) Index(key any, _ jinja.Node) (any, bool) {
	i, ok := key.(int64)
	if !ok {
		return nil, false
	}
	i = min(max(i, -math.MaxInt32), math.MaxInt32-1) // No list is so long, and the sums below must not overflow.
	needed := int(max(i+1, -i))
	known, most := l.isKnown(), l.hosts.at(l.floor())
	if most.Len() < needed && !most.Has(Anyone) {
		if l.cause == nil {
			return jinja.Undefined{}, true
		}
		cause := *l.cause
		cause.minHosts = needed
		return jinja.Undefined{Name: cause.group, Cause: &cause}, true
	}
	order := l.listing().hosts
	if !known || len(order) < needed {
		return jinja.Unknown{}, true
	}
	return l.state().hostName(order[(int(i)+len(order))%len(order)]), true
}
