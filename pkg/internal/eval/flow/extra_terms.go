package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Names returns how surely a term names a group, even an empty one, or a host, before the first play and after the
// last.
// The error is that at which Ansible would stop.
func (r *Run) Names(term pattern.Term) (atStart, atEnd Level, err error) {
	start := r.state.fleet.start.selectTerm(term)
	return start.Names, r.state.selectTerm(term).Names, start.Err
}

// GivenTerm is a term of a play's pattern that an extra variable gives in full.
type GivenTerm struct {
	Term
	Play *Play
	Var  string
	// Written is the name in the variable's value.
	Written source.Span
}

// GivenTerms returns the terms that the plays get from -e, in running order.
func (r *Run) GivenTerms() []GivenTerm {
	if len(r.ExtraVars) == 0 {
		return nil
	}
	written := map[string][]GivenTerm{}
	for _, name := range slices.Sorted(maps.Keys(r.ExtraVars)) {
		for _, item := range r.ExtraVars[name].Data.Items() {
			if text, ok := item.Literal(); ok {
				for _, term := range pattern.Parse(text.Source) {
					written[term.Name] = append(
						written[term.Name],
						GivenTerm{Var: name, Written: text.SpanOf(term.NameStart, term.NameStart+len(term.Name))},
					)
				}
			}
		}
	}
	var given []GivenTerm
	for _, play := range r.Plays {
		for _, term := range play.Terms {
			sources := written[term.Name]
			if isOwn := term.Use != nil && term.Use.Name == term.Name &&
				!term.Use.Default; isOwn || term.Vague ||
				len(sources) == 0 {
				continue
			}
			// Several variables may hold the name, and the pattern may read the right one through another.
			isRead := func(g GivenTerm) bool { return readsVariable(play.Play, g.Var) }
			from := sources[max(slices.IndexFunc(sources, isRead), 0)]
			from.Term, from.Play = term, play
			given = append(given, from)
		}
	}
	return given
}

func readsVariable(play *playbook.Play, variable string) bool {
	return strings.Contains(play.Pattern(), variable)
}
