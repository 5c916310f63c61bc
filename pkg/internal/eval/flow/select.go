package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Term is one term of a play's pattern, and what it selects.
type Term struct {
	pattern.Term
	// Use is the term as written, or nil if it comes out of a variable.
	Use  *playbook.Use
	Span source.Span
	// Vague is set when part of the name is not known. Name then has a star there.
	Vague bool
	// Wild is set when only a group of unknown name could be meant.
	Wild bool
	selection
}

type selection struct {
	Hosts Reach
	// Names says how surely the term names a group or a host, even an empty group.
	Names Level
	Err   error
}

func (p *Play) selectHosts() {
	for _, text := range p.renderPattern() {
		for _, term := range pattern.ParseAs(p.release(), text) {
			p.Terms = append(p.Terms, p.term(term))
		}
	}
	for _, term := range p.Terms {
		if p.Err == nil {
			p.Err = term.Err
		}
	}
	if len(p.Terms) == 0 || p.Err != nil {
		return
	}
	p.Hosts = p.start.combine(p.Terms)
	if limit := p.run.Limit; limit != nil {
		p.Hosts = p.Hosts.and(p.start.match(limit))
	}
}

// renderPattern returns the items of the play's hosts, with their templates filled in.
func (p *Play) renderPattern() (texts []string) {
	if literal, ok := p.Play.Hosts.Literal(); ok {
		return []string{literal.Source}
	}
	e := p.newEvaluation(nil)
	for _, item := range p.Play.Hosts.Items() {
		texts = append(texts, scope{evaluation: e, play: p}.renderNames(item, Sure)...)
	}
	if e.jinja.Steps <= 0 {
		p.run.exhaust(p.Play.Hosts.Span())
	}
	return texts
}

func (p *Play) term(parsed pattern.Term) Term {
	term := Term{Term: parsed, Span: p.Play.Hosts.Span(), Vague: strings.Contains(parsed.Text, unknownPart)}
	if term.Vague {
		term.Term = pattern.ParseAs(p.release(), globOf(parsed.Text))[0]
	}
	written := slices.IndexFunc(p.Play.Terms, func(use *playbook.Use) bool {
		return use.Term.Op == term.Op &&
			(use.Name == term.Name || use.Family != "" && pattern.Glob(use.Family, term.Name))
	})
	if written >= 0 {
		term.Use, term.Span = p.Play.Terms[written], p.Play.Terms[written].Span
	}
	term.selection = p.start.selectTerm(term.Term)
	if term.Vague {
		term.Hosts, term.Names, term.Err = term.Hosts.atMost(Possible), min(term.Names, Possible), nil
	}
	if term.Names == Never && p.start.wild.Best() != Never {
		term.Wild, term.Hosts = true, p.start.wild
	}
	return term
}

func (s *state) match(terms []pattern.Term) Reach {
	selected := make([]Term, len(terms))
	for i, term := range terms {
		selected[i] = Term{Term: term, selection: s.selectTerm(term)}
	}
	return s.combine(selected)
}

// combine applies the operators as order_patterns sorts them: unions, then intersections, then exclusions.
func (s *state) combine(terms []Term) Reach {
	var hosts Reach
	hasUnion := false
	for _, term := range terms {
		if term.Op == pattern.Union {
			hasUnion = true
			hosts.add(term.Hosts)
		}
	}
	if !hasUnion {
		hosts = s.named(inventory.All).hosts
	}
	for _, term := range terms {
		switch term.Op {
		case pattern.Intersect:
			hosts = hosts.and(term.Hosts)
		case pattern.Exclude:
			hosts = hosts.without(term.Hosts)
		}
	}
	return hosts
}

func (s *state) selectTerm(term pattern.Term) selection {
	if s.history == nil && !s.fleet.uncached {
		return s.fleet.selections.Get(term.Text, func() selection { return s.selectUncached(term) })
	}
	return s.selectUncached(term)
}

func (s *state) selectUncached(term pattern.Term) selection {
	whole := term
	whole.Subscript = nil
	selected := s.selectWhole(whole)
	if term.Subscript == nil {
		return selected
	}
	if !selected.Hosts.Sure.Equal(selected.Hosts.Possible) { // Any of them may hold the place.
		selected.Hosts = selected.Hosts.atMost(Possible)
		return selected
	}
	hosts, _, err := term.Select(view{s, Sure})
	dormant := selected.Hosts.Dormant.Without(selected.Hosts.Sure)
	selected.Hosts, selected.Err = reachOf(bitset.Of(hosts...), Sure).or(reachOf(dormant, Dormant)), err
	return selected
}

func (s *state) selectWhole(term pattern.Term) selection {
	_, isHost := s.anyHostID(term.Name)
	if term.IsLiteral() && !isHost {
		g := s.group(term.Name)
		if _, mayBeHost := s.fleet.MayAddHost(term.Name); mayBeHost && g.exists == Never {
			return selection{Hosts: anyone, Names: Possible}
		}
		return selection{Hosts: g.hosts, Names: g.exists}
	}
	var selected selection
	for level := Sure; level > Never; level-- {
		hosts, matched, err := term.Select(view{s, level})
		selected.Hosts, selected.Err = selected.Hosts.or(reachOf(bitset.Of(hosts...), level)), err
		if matched {
			selected.Names = max(selected.Names, level)
		}
		if s.history == nil {
			break
		}
	}
	if len(s.added) > 0 {
		selected.Hosts = selected.Hosts.and(s.everyone())
	}
	if term.IsLiteral() {
		return selected
	}
	for _, f := range s.families {
		if mayOverlap(term.Name, f.glob) {
			selected.Hosts, selected.Names = selected.Hosts.or(f.hosts), max(selected.Names, f.hosts.Best())
		}
	}
	if s.refreshed || s.fleet.Open || s.fleet.Sample && selected.Names > Never {
		selected.Hosts, selected.Names = selected.Hosts.or(anyone), max(selected.Names, Possible)
	}
	return selected
}

// mayOverlap reports whether one name could fit both globs, judging by their prefixes and suffixes.
func mayOverlap(a, b string) bool {
	const special = "*?[~"
	head := func(glob string) string { return glob[:strings.IndexAny(glob+"*", special)] }
	tail := func(glob string) string { return glob[strings.LastIndexAny(glob, special+"]")+1:] }
	return (strings.HasPrefix(head(a), head(b)) || strings.HasPrefix(head(b), head(a))) &&
		(strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a)))
}
