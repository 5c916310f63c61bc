package graph

import (
	"math/big"
	"math/bits"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// fromInventory returns the graph of an inventory, with "all" first. It omits "ungrouped" if that is empty and no
// source names it. Paths are relative to dir.
func fromInventory(dir, title string, inv *inventory.Inventory) *Graph {
	graph := &Graph{Title: title, hosts: inv.HostNames()}
	drawn := map[*inventory.Group]*Group{}
	counter := hostCounter{}
	for _, g := range inv.Groups() {
		group := &Group{Name: g.Name, Place: report.PlaceOf(dir, g.Place()), HostCount: counter.count(g)}
		if g.Name == inventory.Ungrouped && group.HostCount == 0 && len(g.Mentions) == 0 {
			continue
		}
		group.Empty = group.HostCount == 0 && !inv.Open
		if g.Name == inventory.All { // Each of its hosts shows under another group.
			group.HostCount = inv.HostCount()
		} else {
			group.Hosts = lists.Map(g.Direct(), inv.HostName)
		}
		drawn[g] = group
		graph.Groups = append(graph.Groups, group)
	}
	for g, group := range drawn {
		for _, child := range g.Children {
			if drawn[child] != nil {
				group.Children = append(group.Children, drawn[child])
			}
		}
	}
	return graph
}

// hostCounter stores each parent's hosts as a bit set. Lists would grow with the square of the depth.
type hostCounter map[*inventory.Group]*big.Int

func (c hostCounter) count(g *inventory.Group) int {
	if len(g.Children) == 0 {
		return len(g.Direct())
	}
	count := 0
	for _, word := range c.hosts(g).Bits() {
		count += bits.OnesCount(uint(word))
	}
	return count
}

func (c hostCounter) hosts(g *inventory.Group) *big.Int {
	if c[g] != nil {
		return c[g]
	}
	set := new(big.Int)
	c[g] = set
	add := func(g *inventory.Group) {
		for _, h := range g.Direct() {
			set.SetBit(set, int(h), 1)
		}
	}
	add(g)
	for _, child := range g.Children {
		if len(child.Children) == 0 {
			add(child)
		} else {
			set.Or(set, c.hosts(child))
		}
	}
	return set
}
