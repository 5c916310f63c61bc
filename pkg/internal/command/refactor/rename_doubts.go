package refactor

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
)

// unreadSources returns the sources that were not run, and from which the group must come, or may well.
func (r *renamer) unreadSources() (sources []diag.Related) {
	for _, inv := range r.found.Inventories {
		sources = append(sources, rewrite.Suppliers(inv, r.found, r.Old)...)
	}
	// --everywhere changes a name that a plugin's settings spell out.
	return slices.DeleteFunc(sources, func(s diag.Related) bool {
		return slices.ContainsFunc(r.Edits, func(e diag.Edit) bool { return e.Span == s.Span })
	})
}

// newMatches returns the patterns that would take in the group only under its new name.
func (r *renamer) newMatches() (matches []diag.Related) {
	for _, place := range r.found.Of(r.New) {
		matchesOld := func(p rewrite.Place) bool { return p.Kind == rewrite.MatchPlace && p.Span == place.Span }
		if place.Kind == rewrite.MatchPlace && !slices.ContainsFunc(r.places, matchesOld) {
			matches = append(matches, diag.Related{Span: place.Span, Message: fmt.Sprintf("this pattern matches %q and not %q", r.New, r.Old)})
		}
	}
	return matches
}
