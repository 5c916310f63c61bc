package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Miss is a term from Ansible's command line that matches nothing that is known.
type Miss struct {
	Doubt Doubt
	// Suggestion is the group or host that looks most like it, or "".
	Suggestion string
	// Err is set if Ansible stops at the term.
	Err error
}

// Doubt says what may give a name although nothing shows that it does.
type Doubt uint8

const (
	NoDoubt Doubt = iota
	// RunMayMake is a task that makes groups of unknown names, or a part of the run that was not read.
	RunMayMake
	// SourceMayGive is a source of the inventory that was not read.
	SourceMayGive
)

// IsMistake tells whether the term surely matches nothing, or has a look-alike and only a task could excuse it.
func (m *Miss) IsMistake() bool {
	return m.Doubt == NoDoubt || m.Doubt == RunMayMake && m.Suggestion != ""
}

// Miss returns nil if a term names a group, even an empty one, or a host, at any time in the run.
func (r *Run) Miss(term pattern.Term) *Miss {
	atStart, atEnd := (&state{fleet: r.fleet}).selectTerm(term), r.state.selectTerm(term)
	if atStart.Names == Sure && atStart.Err == nil || atEnd.Err == nil && r.makes(term) {
		return nil
	}
	m := &Miss{Err: atStart.Err}
	switch {
	case atStart.Names > Never && m.Err == nil:
		m.Doubt = SourceMayGive
	case m.Err == nil && (atEnd.Names > Never || r.MakesUnknown() || len(r.Unread) > 0):
		m.Doubt = RunMayMake
	}
	if term.IsLiteral() && m.Err == nil {
		if alike := r.follower.project.GroupsLike(r.Inventory, term.Name); len(alike) > 0 {
			m.Suggestion = alike[0].Name
		} else {
			m.Suggestion, _ = similar.Closest(term.Name, slices.Concat(r.Inventory.GroupNames(), r.Made(), r.Inventory.HostNames()))
		}
	}
	return m
}

func (r *Run) makes(term pattern.Term) bool {
	fits := func(name string) bool { return name == term.Name || !term.IsRegex() && pattern.Glob(term.Name, name) }
	return inventory.IsLocalhost(term.Name) || slices.ContainsFunc(r.Made(), fits) || slices.ContainsFunc(r.AddedHosts(), fits)
}

// GivenTerm is a term of a play's pattern that comes, whole, out of an extra variable.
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
					written[term.Name] = append(written[term.Name], GivenTerm{Var: name, Written: text.SpanOf(term.NameStart, term.NameStart+len(term.Name))})
				}
			}
		}
	}
	var given []GivenTerm
	for _, play := range r.Plays {
		for _, term := range play.Terms {
			sources := written[term.Name]
			if isOwn := term.Use != nil && term.Use.Name == term.Name && !term.Use.Default; isOwn || term.Vague || len(sources) == 0 {
				continue
			}
			// Several variables may hold the name, and the pattern may read the right one through another.
			from := sources[max(slices.IndexFunc(sources, func(g GivenTerm) bool { return reads(play.Play, g.Var) }), 0)]
			from.Term, from.Play = term, play
			given = append(given, from)
		}
	}
	return given
}

func reads(play *playbook.Play, variable string) bool {
	return strings.Contains(play.Pattern(), variable)
}
