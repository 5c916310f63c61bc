package graph

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

// addMissing adds the groups that the code uses, but that neither the inventory nor a run defines. Paths are relative
// to dir.
func (graph *Graph) addMissing(dir string, scope *names.Scope) {
	groups := graph.byName()
	missing := func(name string) *Group {
		isMade := func(run *flow.Run) bool {
			exists, _ := run.Group(name)
			_, isHost := run.HostID(name)
			return exists >= flow.Possible || isHost
		}
		isNew := groups[name] == nil && !slices.ContainsFunc(scope.Runs, isMade)
		if isNew && scope.Status(name).Status != names.Present {
			groups[name] = &Group{Name: name, Missing: true}
			graph.Missing = append(graph.Missing, groups[name])
		}
		return groups[name]
	}
	for _, run := range scope.Runs {
		for _, play := range run.Plays {
			for _, name := range play.Groups() {
				if g := missing(name); g != nil && g.Missing {
					g.Plays = withPlay(g.Plays, playOf(dir, run, play).withShareOf(g))
				}
			}
		}
	}
	for _, name := range scope.Code.Groups.Names {
		missing(name)
	}
}

// addStatuses copies each name's status from package names, so that the graph agrees with lint and plan.
func (graph *Graph) addStatuses(scope *names.Scope) {
	for _, g := range graph.everyGroup() {
		name := scope.Status(g.Name)
		g.Status, g.Why = name.Status, diag.MaskMessage(name.Why)
		g.Empty = g.Empty || g.Status == names.Empty && g.HostCount == 0
	}
}
