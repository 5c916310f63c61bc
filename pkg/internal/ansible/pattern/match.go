package pattern

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
)

// Result is what a pattern resolves to.
type Result struct {
	// Hosts are in Ansible's order, each once.
	Hosts []inventory.HostID
	// Unmatched are the terms that name no group and no host, in the order in which Ansible warns of them.
	Unmatched []Term
}

// Match resolves the terms of a pattern. With no plain term, it starts from all hosts.
// Any error is a *TermError, and Unmatched then holds the terms before it.
func Match(g Graph, terms []Term) (Result, error) {
	terms = slices.SortedStableFunc(slices.Values(terms), func(a, b Term) int { return cmp.Compare(a.Op, b.Op) })
	if len(terms) == 0 || terms[0].Op != Union {
		terms = slices.Insert(terms, 0, Term{Text: inventory.All, Name: inventory.All})
	}
	var result Result
	var chosen selection
	for _, t := range terms {
		// Ansible tries the whole text as a host first, so a host named !a is added.
		if _, isHost := g.HostID(t.Text); isHost {
			t.Op = Union
		}
		hosts, matched, err := t.Select(g)
		if err != nil {
			return result, err
		}
		if !matched {
			result.Unmatched = append(result.Unmatched, t)
		}
		chosen.apply(t.Op, hosts)
	}
	result.Hosts = chosen.hosts
	return result, nil
}

// selection is an ordered set of hosts.
type selection struct {
	hosts []inventory.HostID
	has   marks
	// implicit is the first implicit localhost that was named. Ansible then uses it for all names of the local machine.
	implicit inventory.HostID
}

func (s *selection) apply(op Op, hosts []inventory.HostID) {
	if len(hosts) == 1 && hosts[0] < 0 {
		s.implicit = cmp.Or(s.implicit, hosts[0])
		hosts = []inventory.HostID{s.implicit}
	}
	if op == Union {
		for _, h := range hosts {
			if !s.has.get(h) {
				s.has.flip(h)
				s.hosts = append(s.hosts, h)
			}
		}
		return
	}
	var named marks
	for _, h := range hosts {
		if !named.get(h) {
			named.flip(h)
		}
	}
	s.hosts = slices.DeleteFunc(s.hosts, func(h inventory.HostID) bool {
		dropped := named.get(h) == (op == Exclude)
		if dropped {
			s.has.flip(h)
		}
		return dropped
	})
}

// marks has a bit for each host, and grows as needed. Implicit hosts share the first.
type marks []uint64

func bitOf(h inventory.HostID) (word int, bit uint64) {
	index := uint(max(h+1, 0))
	return int(index / 64), 1 << (index % 64)
}

func (m marks) get(h inventory.HostID) bool {
	word, bit := bitOf(h)
	return word < len(m) && m[word]&bit != 0
}

func (m *marks) flip(h inventory.HostID) {
	word, bit := bitOf(h)
	if word >= len(*m) {
		*m = append(*m, make(marks, word+1-len(*m))...)
	}
	(*m)[word] ^= bit
}
