package server

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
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
		return a.locationsOf(lists.Map(a.origins(a.placesOf(q.ctx, name)), spanOf)), q.ctx.Err()
	}
	var definitions []flow.Definition
	if v, ok := a.variableAt(at); ok {
		definitions = a.rankDefinitions(v, a.valuesOf(q.ctx, v))
	}
	return a.locationsOf(lists.Map(definitions, flow.Definition.Span)), q.ctx.Err()
}

func (q *query) references(params referenceParams) ([]location, error) {
	a, at, err := q.spot(params.positionParams)
	if at.File == nil {
		return nil, err
	}
	name, ok := a.nameAt(q.ctx, at)
	if !ok {
		return q.variableReferences(a, at, params.Context.IncludeDeclaration)
	}
	places := a.placesOf(q.ctx, name)
	isOrigin := map[source.Span]bool{}
	for _, p := range a.origins(places) {
		isOrigin[p.Span] = true
	}
	places = lists.Keep(places, func(p rewrite.Place) bool {
		return isOrigin[p.Span] && params.Context.IncludeDeclaration || !isOrigin[p.Span] && p.Kind.Spells()
	})
	return a.locationsOf(lists.Map(places, spanOf)), q.ctx.Err()
}

func (q *query) variableReferences(a *analysis, at source.Span, withDefinitions bool) ([]location, error) {
	v, ok := a.variableAt(at)
	if !ok {
		return nil, nil
	}
	var spans []source.Span
	if withDefinitions {
		spans = lists.Map(a.rankDefinitions(v, a.valuesOf(q.ctx, v)), flow.Definition.Span)
	}
	return a.locationsOf(append(spans, a.readsOf(v)...)), q.ctx.Err()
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

// origins returns the places that create a name, those of the user's inventories first. A place that only lists it,
// or a task that may build the name from parts, counts only if there is no other.
func (a *analysis) origins(places []rewrite.Place) []rewrite.Place {
	found := lists.Keep(places, func(p rewrite.Place) bool { return p.Kind.Defines() && p.Kind != rewrite.ListedPlace })
	if len(found) == 0 {
		found = lists.Keep(places, func(p rewrite.Place) bool {
			isMade := p.Use != nil && (p.Use.Kind == playbook.Made || p.Use.Kind == playbook.HostMade)
			return p.Kind == rewrite.ListedPlace || p.Kind == rewrite.BuiltPlace && isMade
		})
	}
	return a.rankPlaces(found)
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
