package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/convention"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

// Counterpart returns the group that this inventory has where another has name, or nil. The two inventories must differ
// in nothing else, and no code may use the group: that is how a rename looks that one of them missed.
func (s *Scope) Counterpart(name string) *inventory.Group {
	return s.counterparts.Get(name, func() *inventory.Group {
		if s.Has(name) || s.Open || s.Template || s.Generated != nil {
			return nil
		}
		for _, other := range s.project.AllInventories() {
			if other.Group(name) == nil || len(other.Groups()) != len(s.Groups()) {
				continue
			}
			own := lists.Keep(s.Groups(), func(g *inventory.Group) bool { return other.Group(g.Name) == nil })
			isCommon := func(g *inventory.Group) bool {
				return g.Place().File != nil && g.Name != inventory.All && other.Group(g.Name) != nil
			}
			isElsewhere := func(inv *project.Inventory) bool { return inv != s.Inventory }
			if len(own) == 1 && slices.Contains(s.UnusedGroups(), own[0]) && holder(s.project.Project, own[0].Name, isElsewhere) == nil &&
				convention.AreCopies(len(lists.Keep(s.Groups(), isCommon))) {
				return own[0]
			}
		}
		return nil
	})
}

// UnusedLike returns the groups that no code uses and that share the rarest word of name. Callers must not change the slice.
func (s *Scope) UnusedLike(name string) []*inventory.Group {
	var rarest []*inventory.Group
	for _, word := range similar.Words(name) {
		if sharing := s.unusedByWord()[word]; len(sharing) > 0 && (rarest == nil || len(sharing) < len(rarest)) {
			rarest = sharing
		}
	}
	return rarest
}

func (s *Scope) indexUnused() map[string][]*inventory.Group {
	byWord := map[string][]*inventory.Group{}
	for _, g := range s.UnusedGroups() {
		for _, word := range slices.Compact(slices.Sorted(slices.Values(similar.Words(g.Name)))) {
			byWord[word] = append(byWord[word], g)
		}
	}
	return byWord
}
