package server

import (
	"context"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// definition gives where a group or a host comes from, or where a variable is set.
func (q *query) definition(params positionParams) ([]location, error) {
	a, at, err := q.spot(params)
	if at.File == nil {
		return nil, err
	}
	if name, ok := a.nameAt(q.ctx, at); ok {
		return a.locationsOf(lists.Map(origins(a.placesOf(q.ctx, name)), spanOf)), q.ctx.Err()
	}
	_, definitions := a.variableAt(at)
	return a.locationsOf(lists.Map(definitions, flow.Definition.Span)), nil
}

func (q *query) references(params referenceParams) ([]location, error) {
	a, at, err := q.spot(params.positionParams)
	if at.File == nil {
		return nil, err
	}
	name, ok := a.nameAt(q.ctx, at)
	if !ok {
		return nil, nil
	}
	places := a.placesOf(q.ctx, name)
	isOrigin := map[source.Span]bool{}
	for _, p := range origins(places) {
		isOrigin[p.Span] = true
	}
	places = lists.Keep(places, func(p rewrite.Place) bool {
		return isOrigin[p.Span] && params.Context.IncludeDeclaration || !isOrigin[p.Span] && p.Kind.Spells()
	})
	return a.locationsOf(lists.Map(places, spanOf)), q.ctx.Err()
}

func spanOf(p rewrite.Place) source.Span { return p.Span }

func (a *analysis) nameAt(ctx context.Context, at source.Span) (rewrite.Place, bool) {
	return rewrite.At(ctx, a.workspace, at.Path(), at.Start)
}

// placesOf returns the places where a name stands for the same thing as it does at one of them.
func (a *analysis) placesOf(ctx context.Context, name rewrite.Place) []rewrite.Place {
	return lists.Keep(rewrite.Search(ctx, a.workspace, name.Name).Of(name.Name), func(p rewrite.Place) bool {
		return p.Span.File != nil && (p.Group && name.Group || p.Host && name.Host)
	})
}

// origins returns the places that bring a name into being, those that are checked first. A mere listing, or a task
// that may build the name from parts, counts only if nothing else does.
func origins(places []rewrite.Place) []rewrite.Place {
	found := lists.Keep(places, func(p rewrite.Place) bool { return p.Kind.Defines() && p.Kind != rewrite.ListedPlace })
	if len(found) == 0 {
		found = lists.Keep(places, func(p rewrite.Place) bool {
			return p.Kind == rewrite.ListedPlace || p.Kind == rewrite.BuiltPlace && p.Use != nil && (p.Use.Kind == playbook.Made || p.Use.Kind == playbook.HostMade)
		})
	}
	return slices.Concat(lists.Keep(found, func(p rewrite.Place) bool { return !p.Unreached }), lists.Keep(found, func(p rewrite.Place) bool { return p.Unreached }))
}

// locationsOf keeps the order, and gives each place once however many links lead to it.
func (a *analysis) locationsOf(spans []source.Span) []location {
	locations, seen := []location{}, map[location]bool{}
	for _, span := range spans {
		if span.File == nil {
			continue
		}
		if at := a.locationOf(span); !seen[at] {
			seen[at], locations = true, append(locations, at)
		}
	}
	return locations
}

var (
	wordBefore = memo.Regexp(`\w*$`)
	wordAfter  = memo.Regexp(`^\w*`)
	// attributeBefore ends with the dot of a key inside some value. One after hostvars[...] leads to a variable.
	attributeBefore = memo.Regexp(`(hostvars(?:\[.*\]|\.\w+))?\.$`)
)

// variableAt returns the variable that is read or set at a place, and its definitions, strongest first.
func (a *analysis) variableAt(at source.Span) (name source.Span, definitions []flow.Definition) {
	file, number := at.File, at.From().Line
	line := file.Line(number)
	name = file.Span(at.Start-len(wordBefore().FindString(file.Text[line.Start:at.Start])), at.Start+len(wordAfter().FindString(file.Text[at.Start:])))
	c := cursor{file: file, line: number, before: strings.TrimPrefix(file.Text[line.Start:name.Start], source.BOM)}
	if attribute := attributeBefore().FindStringSubmatch(c.before); name.Text() == "" || attribute != nil && attribute[1] == "" {
		return name, nil
	}
	for _, p := range a.projectsOf(file.Path) {
		definitions = append(definitions, p.Follower.Definitions(name.Text())...)
	}
	definitions = lists.Keep(definitions, func(d flow.Definition) bool { return !d.Unreadable })
	isSetHere := func(d flow.Definition) bool {
		return d.Span().Start == name.Start && a.isSameFile(d.Span().Path(), file.Path)
	}
	if !c.isInJinja() && !c.isCondition() && !slices.ContainsFunc(definitions, isSetHere) {
		return name, nil
	}
	return name, definitions
}
