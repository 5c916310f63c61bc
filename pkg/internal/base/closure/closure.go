// Package closure finds all that the nodes of a graph lead to, such as the variables that a play reads through others.
// It visits each node once, however many start from it or pass through it.
package closure

import (
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// Node has some items of its own, and leads to other nodes by their keys.
type Node[K, Item comparable] struct {
	Items []Item
	Next  []K
}

// Graph expands its nodes as they are reached. It may have cycles, and is safe for concurrent use.
type Graph[K, Item comparable] struct {
	expand func(K) Node[K, Item]
	items  numbering[Item]
	visits map[K]*visit
	// open are the visits that are not complete, in order.
	open []*visit
}

// numbering gives each item an ID. Its lock also guards the graph.
type numbering[Item comparable] struct {
	sync.RWMutex
	ids  map[Item]int32
	byID []Item
}

// visit is the state of a node in Tarjan's search for strongly connected components.
type visit struct {
	items bitset.Set[int32]
	// lowest is the first position in Graph.open that the node leads to, or complete.
	lowest int
}

const complete = -1

// New returns a graph that calls expand once for each key. expand must not use the graph.
func New[K, Item comparable](expand func(K) Node[K, Item]) *Graph[K, Item] {
	return &Graph[K, Item]{expand: expand, items: numbering[Item]{ids: map[Item]int32{}}, visits: map[K]*visit{}}
}

// Of returns the items of start and of all the nodes that it leads to.
func (g *Graph[K, Item]) Of(start Node[K, Item]) Set[Item] {
	g.items.Lock()
	defer g.items.Unlock()
	var v visit
	g.gather(&v, start)
	return Set[Item]{&g.items, v.items}
}

// Where returns the wanted ones among the items that have been reached so far.
func (g *Graph[K, Item]) Where(wanted func(Item) bool) Set[Item] {
	g.items.RLock()
	defer g.items.RUnlock()
	found := Set[Item]{numbering: &g.items}
	for id, item := range g.items.byID {
		if wanted(item) {
			found.ids.Add(int32(id))
		}
	}
	return found
}

func (g *Graph[K, Item]) gather(v *visit, node Node[K, Item]) {
	for _, key := range node.Next {
		if next := g.visit(key); next.lowest == complete {
			v.items.AddAll(next.items)
		} else {
			v.lowest = min(v.lowest, next.lowest)
		}
	}
	for _, item := range node.Items {
		id, isKnown := g.items.ids[item]
		if !isKnown {
			id = int32(len(g.items.byID))
			g.items.ids[item], g.items.byID = id, append(g.items.byID, item)
		}
		v.items.Add(id)
	}
}

func (g *Graph[K, Item]) visit(key K) *visit {
	if v := g.visits[key]; v != nil {
		return v
	}
	position := len(g.open)
	v := &visit{lowest: position}
	g.visits[key], g.open = v, append(g.open, v)
	if g.gather(v, g.expand(key)); v.lowest < position {
		return v
	}
	cycle := g.open[position:]
	for _, member := range cycle[1:] {
		v.items.AddAll(member.items)
	}
	for _, member := range cycle {
		member.items, member.lowest = v.items, complete
	}
	g.open = g.open[:position]
	return v
}

// Set is some items of one graph.
type Set[Item comparable] struct {
	numbering *numbering[Item]
	ids       bitset.Set[int32]
}

// IsEmpty reports whether the set has no items.
func (s Set[Item]) IsEmpty() bool { return s.ids.Empty() }

// Has reports whether item is in the set.
func (s Set[Item]) Has(item Item) bool {
	if s.IsEmpty() {
		return false
	}
	s.numbering.RLock()
	defer s.numbering.RUnlock()
	id, isKnown := s.numbering.ids[item]
	return isKnown && s.ids.Has(id)
}

// And returns the items that are also in other.
func (s Set[Item]) And(other Set[Item]) Set[Item] {
	return Set[Item]{s.numbering, s.ids.And(other.ids)}
}

// Items returns the items, in no particular order.
func (s Set[Item]) Items() (items []Item) {
	if s.IsEmpty() {
		return nil
	}
	s.numbering.RLock()
	defer s.numbering.RUnlock()
	for id := range s.ids.All() {
		items = append(items, s.numbering.byID[id])
	}
	return items
}
