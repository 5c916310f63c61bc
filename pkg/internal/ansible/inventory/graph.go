package inventory

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// GroupHosts returns a group's hosts and then its descendants', level by level, each once.
// Callers must not change the slice.
func (inv *Inventory) GroupHosts(name string) ([]HostID, bool) {
	g := inv.groupByName[name]
	if g == nil {
		return nil, false
	}
	return inv.hostsOf(g), true
}

func (inv *Inventory) hostsOf(g *Group) []HostID {
	if len(g.Children) == 0 {
		return g.hosts
	}
	g.gather.Do(func() {
		if len(g.hosts) == 0 && len(g.Children) == 1 { // Keeps a long chain of groups linear.
			g.allHosts = inv.hostsOf(g.Children[0])
			return
		}
		var seen bitset.Set[HostID]
		for _, each := range reach([]*Group{g}, children) {
			for _, h := range each.hosts {
				if !seen.Has(h) {
					seen.Add(h)
					g.allHosts = append(g.allHosts, h)
				}
			}
		}
	})
	return g.allHosts
}

// HostGroups returns every group that h is in, directly or through children, nearest first.
func (inv *Inventory) HostGroups(h HostID) []*Group {
	groups := reach(inv.DirectGroups(h), parents)
	if inv.leftUngrouped.Has(h) { // Ansible's remove_group drops it even if a child of it still holds the host.
		groups = slices.DeleteFunc(groups, func(g *Group) bool { return g.Name == Ungrouped })
	}
	return groups
}

func children(g *Group) []*Group { return g.Children }
func parents(g *Group) []*Group  { return g.Parents }

// reach appends to groups, breadth first, every group that can be reached through next.
func reach(groups []*Group, next func(*Group) []*Group) []*Group {
	var seen bitset.Set[int32]
	for _, g := range groups {
		seen.Add(g.index)
	}
	for i := 0; i < len(groups); i++ {
		for _, g := range next(groups[i]) {
			if !seen.Has(g.index) {
				seen.Add(g.index)
				groups = append(groups, g)
			}
		}
	}
	return groups
}

// IsDescendant reports whether g is top or one of its descendants. It searches from both ends in turn, so a long chain
// is fast whichever end the file starts with.
func IsDescendant(g, top *Group) bool {
	if len(g.Parents) == 0 || len(top.Children) == 0 {
		return g == top
	}
	up, down := newSearch(g, parents), newSearch(top, children)
	for up.step() && down.step() {
		if up.from[top] != nil || down.from[g] != nil {
			return true
		}
	}
	return up.from[top] != nil || down.from[g] != nil
}

// search is a breadth-first walk that takes one edge at a time, and remembers where it came from.
type search struct {
	next  func(*Group) []*Group
	queue []*Group
	edge  int
	from  map[*Group]*Group
}

func newSearch(start *Group, next func(*Group) []*Group) *search {
	return &search{next: next, queue: []*Group{start}, from: map[*Group]*Group{start: start}}
}

// step follows one more edge. It returns false when there is none left.
func (s *search) step() bool {
	for ; len(s.queue) > 0; s.queue, s.edge = s.queue[1:], 0 {
		if edges := s.next(s.queue[0]); s.edge < len(edges) {
			if g := edges[s.edge]; s.from[g] == nil {
				s.from[g] = s.queue[0]
				s.queue = append(s.queue, g)
			}
			s.edge++
			return true
		}
	}
	return false
}

// someHosts returns up to two hosts of g and its descendants, without collecting them all.
func someHosts(g *Group) []HostID {
	var hosts []HostID
	for down := newSearch(g, children); ; {
		for _, h := range down.queue[len(down.queue)-1].hosts {
			if len(hosts) == 1 && hosts[0] != h {
				return append(hosts, h)
			}
			hosts = append(hosts[:0], h)
		}
		if !down.step() {
			return hosts
		}
	}
}
