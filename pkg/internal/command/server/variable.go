package server

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
)

var (
	wordBefore = memo.Regexp(`\w*$`)
	wordAfter  = memo.Regexp(`^\w*`)
	// attributeBefore ends with the dot of a key inside some value. One after hostvars[...] leads to a variable.
	attributeBefore = memo.Regexp(`(hostvars(?:\[.*\]|\.\w+))?\.$`)
)

// variable is a variable that is read or set at the cursor.
type variable struct {
	// span is its name at the cursor.
	span source.Span
	// definitions are those for any host and playbook, in no useful order.
	definitions []flow.Definition
}

func (v variable) name() string { return v.span.Text() }

// variableAt returns the variable that is read or set at a place.
func (a *analysis) variableAt(at source.Span) (v variable, ok bool) {
	file, number := at.File, at.From().Line
	line := file.Line(number)
	start := at.Start - len(wordBefore().FindString(file.Text[line.Start:at.Start]))
	v.span = file.Span(start, at.Start+len(wordAfter().FindString(file.Text[at.Start:])))
	c := cursor{file: file, line: number, before: strings.TrimPrefix(file.Text[line.Start:start], source.BOM)}
	attribute := attributeBefore().FindStringSubmatch(c.before)
	if v.name() == "" || attribute != nil && attribute[1] == "" {
		return v, false
	}
	for _, p := range a.projectsOf(file.Path) {
		v.definitions = append(v.definitions, p.Follower.Definitions(v.name())...)
	}
	v.definitions = lists.Keep(v.definitions, func(d flow.Definition) bool { return !d.Unreadable })
	isHere := func(span source.Span) bool { return span.Start == start && a.isSameFile(span.Path(), file.Path) }
	isSetHere := slices.ContainsFunc(v.definitions, func(d flow.Definition) bool { return isHere(d.Span()) })
	isReadHere := len(v.definitions) > 0 && (c.isInJinja() || c.isCondition()) ||
		slices.ContainsFunc(a.readsOf(v), isHere)
	return v, isSetHere || isReadHere
}

// readsOf returns the places that read a variable.
func (a *analysis) readsOf(v variable) []source.Span {
	var spans []source.Span
	for _, p := range a.projectsOf(v.span.Path()) {
		for _, read := range reads.Of(p.Project).Places(v.name()) {
			spans = append(spans, read.Span)
		}
	}
	return sortedBy(spans, func(span source.Span) []int { return []int{int(a.kindOfFile(span.Path()))} })
}

// placeKey is the same for one place in a file, however many links lead to the file.
type placeKey struct {
	path  string
	start int
}

func (a *analysis) keyOf(d flow.Definition) placeKey {
	return placeKey{a.tree.Real(d.Span().Path()), d.Span().Start}
}

// rankDefinitions orders the definitions of a variable as the runs in values see them, strongest first. A file that
// only another playbook loads does not get the precedence that it has there. Molecule scenarios come last.
func (a *analysis) rankDefinitions(v variable, values []inventoryValues) []flow.Definition {
	seen := map[placeKey]flow.Definition{}
	for _, inventory := range values {
		for _, d := range inventory.seen {
			if other, ok := seen[a.keyOf(d)]; !ok || d.Origin > other.Origin {
				seen[a.keyOf(d)] = d
			}
		}
	}
	var definitions []flow.Definition
	isListed := map[placeKey]bool{}
	for _, d := range v.definitions {
		if key := a.keyOf(d); !isListed[key] {
			if asSeen, ok := seen[key]; ok {
				d = asSeen
			}
			isListed[key], definitions = true, append(definitions, d)
		}
	}
	return sortedBy(definitions, func(d flow.Definition) []int {
		_, isSeen := seen[a.keyOf(d)]
		kind, tier := a.kindOfFile(d.Span().Path()), 0
		switch {
		case kind == scenarioInventory && a.kindOfFile(v.span.Path()) != scenarioInventory:
			tier = 2
		case len(seen) > 0 && !isSeen && d.Origin > flow.OfHost && a.keyOf(d).path != a.tree.Real(v.span.Path()):
			tier = 1
		}
		if d.Origin == flow.OfGroup || d.Origin == flow.OfHost { // A sample's host does not outrank the user's group.
			isShown := slices.ContainsFunc(values, func(shown inventoryValues) bool {
				return shown.run.Inventory.Owns(d.Span().Path())
			})
			return []int{tier, -int(flow.OfHost), int(kind), firstIf(isSeen || isShown), -int(d.Origin)}
		}
		return []int{tier, -int(d.Origin)}
	})
}
