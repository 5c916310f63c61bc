package change

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Inventory is one version of an inventory, with its project.
type Inventory struct {
	*project.Inventory
	Project *project.Project
}

// InventoryPair is an inventory before and after the change. One of the two is nil if the change adds or removes it.
type InventoryPair struct{ Before, After *Inventory }

// IsInUse reports whether inv is an inventory of real hosts, and no example, template, test data or Molecule scenario.
func IsInUse(inv *project.Inventory) bool {
	return inv.Evidence != diag.Inactive && inv.Generated == nil
}

// isInUseIn is IsInUse, except that the examples of a project that has nothing else count too, since users copy them.
func isInUseIn(p *project.Project, inv *project.Inventory) bool {
	return IsInUse(inv) || inv.Generated == nil && !slices.ContainsFunc(p.Inventories, IsInUse)
}

func (v *Version) inventories() (all []*Inventory) {
	for _, p := range v.Projects {
		for _, inv := range p.Inventories {
			all = append(all, &Inventory{inv, p})
		}
	}
	return all
}

// pairInventories pairs the inventories that have the same name, and then those that were renamed or rewritten.
func (c *Comparison) pairInventories() []InventoryPair {
	before, after := c.Before.inventories(), c.After.inventories()
	if len(c.request.Sources) > 0 && len(before) == 1 && len(after) == 1 {
		return []InventoryPair{{before[0], after[0]}}
	}
	pairs := lists.Map(after, func(inv *Inventory) InventoryPair { return InventoryPair{After: inv} })
	taken := map[*Inventory]bool{}
	// match gives each single inventory the old one with which it shares the most keys.
	match := func(oldKeys, newKeys func(*Inventory) []string) {
		owners := map[string][]*Inventory{}
		for _, inv := range lists.Keep(before, func(inv *Inventory) bool { return !taken[inv] }) {
			for _, key := range oldKeys(inv) {
				owners[key] = append(owners[key], inv)
			}
		}
		for i := range pairs {
			pair := &pairs[i]
			if pair.Before != nil || len(owners) == 0 {
				continue
			}
			shared := map[*Inventory]int{}
			for _, key := range newKeys(pair.After) {
				for _, old := range owners[key] {
					if shared[old]++; !taken[old] && shared[old] > shared[pair.Before] {
						pair.Before = old
					}
				}
			}
			taken[pair.Before] = true
		}
	}
	name := func(inv *Inventory) []string { return []string{inv.Name} }
	files := func(inv *Inventory) []string { return inv.Files }
	hosts := func(inv *Inventory) []string { return inv.HostNames() }
	match(name, name)
	match(files, func(inv *Inventory) []string { return lists.Map(inv.Files, c.Origin) })
	match(hosts, hosts)
	for _, inv := range before {
		if !taken[inv] {
			pairs = append(pairs, InventoryPair{Before: inv})
		}
	}
	return pairs
}

// hasHistory reports whether git knows what the inventory was before the change.
func (c *Comparison) hasHistory(inv *project.Inventory) bool {
	isLive := inv.Snapshot != nil && inv.Snapshot == c.request.Snapshot ||
		inv.RunScripts && slices.ContainsFunc(inv.Files, c.After.Tree.IsExecutable)
	return !isLive && !slices.ContainsFunc(inv.Files, c.lacksHistory)
}

func (c *Comparison) lacksHistory(path string) bool {
	return path != "" && !c.Past.HasHistory(c.After.Tree.Real(path))
}
