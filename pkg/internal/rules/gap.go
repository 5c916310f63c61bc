package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// gap is a name that an inventory's runs miss, with no look-alike to explain it.
type gap struct {
	name string
	// lookups fail on the missing group, shortfalls on one with too few hosts, and terms match nothing. Each has its gravest first.
	lookups, shortfalls []failedLookup
	terms               []idleTerm
}

type failedLookup struct {
	*flow.Failure
	run      *flow.Run
	severity diag.Severity
}

type idleTerm struct {
	flow.Term
	play *flow.Play
	run  *flow.Run
	verdict
}

// verdict is a severity with its reason, if that needs saying.
type verdict struct {
	severity diag.Severity
	reason   string
}

func (c *cluster) findGaps() {
	byName := map[string]*gap{}
	gapFor := func(name string) *gap {
		if byName[name] == nil {
			byName[name] = &gap{name: name}
			c.gaps = append(c.gaps, byName[name])
		}
		return byName[name]
	}
	isOurs := func(name, path string) bool {
		return !c.explained[name] && !c.pass.workspace.Settings.Excluded(path) && !c.mayHaveLost(name)
	}
	for _, run := range c.runs {
		for _, failure := range run.Failures {
			if !isOurs(failure.Group, failure.Span.Path()) {
				continue
			}
			g, lookup := gapFor(failure.Group), failedLookup{failure, run, c.judgeLookup(run, failure)}
			if failure.MinHosts > 0 {
				g.shortfalls = append(g.shortfalls, lookup)
			} else {
				g.lookups = append(g.lookups, lookup)
			}
		}
		for _, play := range run.Plays {
			for _, term := range play.Terms {
				if isUnmatched(play, term) && isOurs(term.Name, term.Span.Path()) {
					g := gapFor(term.Name)
					g.terms = append(g.terms, idleTerm{term, play, run, c.judgeTerm(run, play, term)})
				}
			}
		}
	}
	for _, g := range c.gaps {
		g.sort()
	}
}

// mayHaveLost tells whether a name is written in a source of which, as is reported, Ansible drops a part.
func (c *cluster) mayHaveLost(name string) bool {
	return slices.ContainsFunc(c.errors, func(f diag.Finding) bool {
		return (f.Rule == inventory.RuleMisplacedKey || f.Rule == inventory.RuleDuplicateKey) && strings.Contains(f.Span.File.Text, " "+name+":")
	})
}

func (g *gap) sort() {
	byGravity := func(a, b failedLookup) int {
		if a.severity != b.severity {
			return int(b.severity) - int(a.severity)
		}
		return int(b.Level) - int(a.Level)
	}
	slices.SortStableFunc(g.lookups, byGravity)
	slices.SortStableFunc(g.shortfalls, byGravity)
	slices.SortStableFunc(g.terms, func(a, b idleTerm) int { return int(b.severity) - int(a.severity) })
}

// isUnmatched tells whether a well-formed term of a play that does real work names nothing.
func isUnmatched(play *flow.Play, term flow.Term) bool {
	if term.Names != flow.Never || play.Play.IsBridge() {
		return false
	}
	return term.Err == nil && !lacksBraces(play.Play) && misreading(term.Term) == nil
}

// breaksLookups tells whether the gap is reported for its lookups, and not for its terms.
func (g *gap) breaksLookups() bool {
	if len(g.lookups) == 0 || len(g.terms) == 0 {
		return len(g.lookups) > 0
	}
	first := g.lookups[0]
	return first.severity > diag.Note && (first.Level > flow.Dormant || g.terms[0].severity == diag.Note)
}

// warnsOf tells whether a finding about the inventory's runs already says that a name is missing or empty.
func (c *cluster) warnsOf(name string) bool {
	isGrave := func(lookups []failedLookup) bool { return len(lookups) > 0 && lookups[0].severity > diag.Note }
	return slices.ContainsFunc(c.gaps, func(g *gap) bool {
		hasGraveTerm := len(g.terms) > 0 && g.terms[0].severity > diag.Note
		return g.name == name && (hasGraveTerm || isGrave(g.lookups) || isGrave(g.shortfalls))
	})
}

// placesOf returns the terms that a gap leaves idle and, if a lookup fails, all that could.
func (c *cluster) placesOf(g *gap) []diag.Related {
	var places []diag.Related
	for _, term := range g.terms {
		places = append(places, diag.Related{Span: term.Span, Message: playPlace(term.play.Play).Message})
	}
	if len(g.lookups) > 0 {
		places = append(places, placesOf(lists.Keep(c.code.groups.of[g.name], isBareLookup))...)
	}
	return places
}

// hint adds the variables that wait for a missing name, and a group that may be it under another name:
// one that shares a word with it, and that nothing uses.
func (c *cluster) hint(f *diag.Finding) {
	if f.Severity == diag.Note {
		return
	}
	for _, path := range c.varsFor(f.Name) {
		f.Related = append(f.Related, diag.Related{Span: source.NameOf(path), Message: "which is never loaded either"})
	}
	var candidates []*inventory.Group
	for _, word := range words(f.Name) {
		sharing := c.unusedByWord()[word]
		candidates = append(candidates, sharing[:min(len(sharing), 2)]...)
	}
	if candidates = slices.Compact(candidates); len(candidates) == 1 {
		hint := diag.Related{Span: candidates[0].Place(), Message: fmt.Sprintf("no code uses group %s; is it the one that is meant?", candidates[0].Name)}
		f.Related = slices.Insert(f.Related, 0, hint)
	}
}

// indexUnused returns, by each word of their names, the top-level groups that no code uses.
func (c *cluster) indexUnused() map[string][]*inventory.Group {
	byWord := map[string][]*inventory.Group{}
	for _, g := range c.Groups() {
		isUnused, isTopLevel := c.pass.code.groups.of[g.Name] == nil, len(g.Parents) <= 1
		isFilled := len(g.Direct())+len(g.Children) > 0 || c.Sample
		if isUnused && isTopLevel && isFilled && g.Place().File != nil {
			for _, word := range words(g.Name) {
				byWord[word] = append(byWord[word], g)
			}
		}
	}
	return byWord
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// fitsSomeName tells whether a glob fits a group or a host of any of the project's inventories.
func (p *pass) fitsSomeName(glob string) bool {
	for _, inv := range slices.Concat(p.Inventories, p.Siblings()) {
		if _, matched, _ := (pattern.Term{Text: glob, Name: glob}).Select(inv); matched {
			return true
		}
	}
	return false
}
