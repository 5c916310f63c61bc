package server

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// inventoryKind orders inventories by how much they matter to the person who is editing.
type inventoryKind uint8

const (
	usersInventory inventoryKind = iota
	// otherInventory is a sample, a test's data or the like.
	otherInventory
	scenarioInventory
)

func kindOf(inv *project.Inventory) inventoryKind {
	switch {
	case inv.Generated != nil:
		return scenarioInventory
	case inv.Sample || inv.InactiveKind != "" || inv.Evidence == diag.Inactive || inv.IsPlaceholder():
		return otherInventory
	}
	return usersInventory
}

func compareInventories(a, b *project.Inventory) int {
	return cmp.Or(cmp.Compare(kindOf(a), kindOf(b)), cmp.Compare(b.Evidence, a.Evidence))
}

// scopesOf returns the inventories of the projects around a file, the user's first.
func (a *analysis) scopesOf(path string) []*names.Scope {
	var scopes []*names.Scope
	for _, p := range a.projectsOf(path) {
		scopes = append(scopes, p.Scopes...)
	}
	slices.SortStableFunc(scopes, func(x, y *names.Scope) int { return compareInventories(x.Inventory, y.Inventory) })
	return scopes
}

func (a *analysis) isInScenario(path string) bool { return molecule.IsInScenario(a.root, path) }

// kindOfFile returns the kind of the inventory that a file belongs to. Other code counts as the user's.
func (a *analysis) kindOfFile(path string) inventoryKind {
	if a.isInScenario(path) {
		return scenarioInventory
	}
	var kinds []inventoryKind
	for _, p := range a.projectsOf(path) {
		for _, inv := range p.Inventories {
			if inv.Owns(path) {
				kinds = append(kinds, kindOf(inv))
			}
		}
	}
	if len(kinds) == 0 {
		return usersInventory
	}
	return slices.Min(kinds)
}

// rankPlaces puts the places in the user's inventories first, then those in code, in other inventories and in
// Molecule scenarios. Within each kind, what is checked comes first.
func (a *analysis) rankPlaces(places []rewrite.Place) []rewrite.Place {
	rank := func(p rewrite.Place) []int {
		kind, inCode, unreached := a.kindOfFile(p.Span.Path()), 1, 0
		if p.Inventory != nil {
			kind, inCode = max(kind, kindOf(p.Inventory)), 0
		}
		if p.Unreached {
			kind, unreached = max(kind, otherInventory), 1
		}
		return []int{int(kind), unreached, inCode}
	}
	return sortedBy(places, rank)
}

// sortedBy returns the items in the order of their ranks, each of which it computes once. It is stable.
func sortedBy[T any](items []T, rank func(T) []int) []T {
	type ranked struct {
		item T
		rank []int
	}
	all := lists.Map(items, func(item T) ranked { return ranked{item, rank(item)} })
	slices.SortStableFunc(all, func(x, y ranked) int { return slices.Compare(x.rank, y.rank) })
	return lists.Map(all, func(r ranked) T { return r.item })
}
