// Package refactor serves lint --fix and rename. It checks each change in a dry run before anything is written.
package refactor

import (
	"context"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// State is a check of the project as a plan would leave it.
type State struct {
	Plan      *patch.Plan
	Workspace *discover.Workspace
	*check.Outcome
}

// Unchanged returns the state of w under an empty patch.
func Unchanged(w *discover.Workspace, outcome *check.Outcome) *State {
	return &State{patch.NewPlan(w.Tree, w.Root), w, outcome}
}

// After checks the project as a later plan would leave it.
func (s *State) After(ctx context.Context, plan *patch.Plan) (*State, error) {
	after, err := load(ctx, s.Workspace.Request, plan, s.Workspace.Tree.Version(plan.FS()))
	if err != nil {
		return nil, err
	}
	return after, after.check(ctx, s)
}

// check gives a loaded state its Outcome, unless it has one. It reuses what it can of before, which may be nil.
func (s *State) check(ctx context.Context, before *State) (err error) {
	if s.Outcome == nil {
		s.Outcome, err = check.Rerun(ctx, s.Workspace, s.staysClean(before))
	}
	return err
}

// load opens what a request asks for in tree, which holds the project after plan.
func load(ctx context.Context, request discover.Request, plan *patch.Plan, tree *source.Tree) (*State, error) {
	follow := func(paths []string) []string {
		paths = slices.Clone(paths)
		for i, path := range paths {
			if abs := source.Abs(request.Dir, path); plan.Destination(abs) != abs {
				paths[i] = plan.Destination(abs)
			}
		}
		return paths
	}
	request.Tree = tree
	request.Paths, request.Sources = follow(request.Paths), follow(request.Sources)
	request.Playbooks = follow(request.Playbooks)
	w, err := discover.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	return &State{Plan: plan, Workspace: w}, nil
}

// findingKey identifies a finding across renames and moves.
type findingKey struct{ rule, name, file string }

func (s *State) keyOf(f diag.Finding) findingKey {
	if f.Name == "" {
		return findingKey{rule: f.Rule, file: s.Plan.Origin(f.Span.Path())}
	}
	return findingKey{rule: f.Rule, name: f.Name}
}

// NewSince returns those of findings that before lacks, has for fewer inventories, or has at a lower severity.
// A finding of before also stands for its like under the name that renamed gives it, if that is not "".
func (s *State) NewSince(before *State, findings []diag.Finding, renamed func(diag.Finding) string) []diag.Finding {
	known := map[findingKey][]diag.Finding{}
	for _, f := range before.Findings {
		t := before.keyOf(f)
		known[t] = append(known[t], f)
		if t.name = renamed(f); t.name != "" {
			known[t] = append(known[t], f)
		}
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool {
		anywhere, inventories := false, map[string]bool{}
		for _, old := range known[s.keyOf(f)] {
			if old.Severity < f.Severity {
				continue
			}
			anywhere = anywhere || len(old.Inventories) == 0 || len(f.Inventories) == 0
			for _, name := range old.Inventories {
				inventories[before.Plan.Origin(name)] = true
			}
		}
		isNewThere := func(name string) bool { return !inventories[s.Plan.Origin(name)] }
		return anywhere || len(inventories) > 0 && !slices.ContainsFunc(f.Inventories, isNewThere)
	})
}

// UncheckedSince returns what is unchecked in the files that have more of it than before, as when a role is no longer
// found.
func (s *State) UncheckedSince(before *State) []diag.Unchecked {
	// A path through a link, or one that an edit has changed, still means the same file.
	type item struct {
		path string
		kind diag.UncheckedKind
	}
	itemOf := func(in *State, u diag.Unchecked) item {
		return item{in.Plan.Origin(in.Workspace.Tree.Real(u.Path)), u.Kind}
	}
	excess, known := map[item]int{}, map[diag.Unchecked]bool{}
	for _, u := range s.Unchecked {
		excess[itemOf(s, u)]++
	}
	for _, u := range before.Unchecked {
		excess[itemOf(before, u)]--
		known[u] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Unchecked), func(u diag.Unchecked) bool {
		return excess[itemOf(s, u)] <= 0 || known[u]
	})
}
