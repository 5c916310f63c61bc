package names

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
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

// Candidates returns at most so many unused groups that a missing name may stand for, the likeliest first: its counterpart,
// or else those that share a word with it, or else any. Of these, the likelier starts with more of the name's letters.
// Where some must be left out, so are all that have neither a word nor the first letters in common with it.
func (s *Scope) Candidates(name string, most int) []*inventory.Group {
	if g := s.Counterpart(name); g != nil {
		return []*inventory.Group{g}
	}
	pool := s.unusedLike(name)
	sharesWord := pool != nil
	if !sharesWord {
		pool = s.unusedByWord()[""]
	}
	// The names with the longest common start lie around the place where this one would sort.
	i, _ := slices.BinarySearchFunc(pool, name, func(g *inventory.Group, name string) int { return strings.Compare(g.Name, name) })
	near := slices.Clone(pool[max(i-most, 0):min(i+most, len(pool))])
	if !sharesWord && len(pool) > most {
		near = slices.DeleteFunc(near, func(g *inventory.Group) bool { return commonStart(g.Name, name) < firstLetters })
	}
	slices.SortStableFunc(near, func(a, b *inventory.Group) int { return commonStart(b.Name, name) - commonStart(a.Name, name) })
	return near[:min(len(near), most)]
}

const firstLetters = 3

func commonStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// unusedLike returns the groups that no code uses and that share the rarest word of name. Callers must not change the slice.
func (s *Scope) unusedLike(name string) []*inventory.Group {
	var rarest []*inventory.Group
	for _, word := range similar.Words(name) {
		if sharing := s.unusedByWord()[word]; len(sharing) > 0 && (rarest == nil || len(sharing) < len(rarest)) {
			rarest = sharing
		}
	}
	return rarest
}

// indexUnused gives each word the unused groups that have it, and "" all of them, by name.
func (s *Scope) indexUnused() map[string][]*inventory.Group {
	all := slices.SortedFunc(slices.Values(s.UnusedGroups()), func(a, b *inventory.Group) int { return strings.Compare(a.Name, b.Name) })
	byWord := map[string][]*inventory.Group{"": all}
	for _, g := range all {
		for _, word := range lists.Unique(similar.Words(g.Name)) {
			byWord[word] = append(byWord[word], g)
		}
	}
	return byWord
}
