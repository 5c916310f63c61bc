package rewrite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/check"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/discover"
	"github.com/invcheck/invcheck/pkg/internal/patch"
	"github.com/invcheck/invcheck/pkg/internal/respell"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Renamed is a rename that is ready to be written, and what it does to the project.
type Renamed struct {
	*respell.Renaming
	Plan *patch.Plan
	// Runs counts the pairs of an inventory and a playbook that were followed before and after.
	Runs  int
	Plays []PlayChange
	Vars  []VarChange
	// Findings are the warnings and errors that are new, and Unchecked is what can no longer be checked.
	Findings  []diag.Finding
	Unchecked []diag.Unchecked
}

// Rename works out a rename in w, and follows every run before and after it. It writes nothing.
func Rename(ctx context.Context, w *discover.Workspace, request respell.Request) (*Renamed, error) {
	renaming, err := respell.Group(ctx, w, request)
	if err != nil {
		return nil, err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return nil, err
	}
	before := unchanged(w, outcome)
	plan := before.plan.Next()
	if err := plan.Add(&renaming.Fix); err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	after, err := examine(ctx, w.Request, plan, source.NewTree(plan.FS()))
	if err != nil {
		return nil, fmt.Errorf("the project would no longer load: %w; nothing was changed", err)
	}
	// A finding's name may be a whole pattern or a file's name.
	renamed := func(f diag.Finding) string { return strings.ReplaceAll(f.Name, request.Old, request.New) }
	return &Renamed{
		Renaming: renaming, Plan: plan, Runs: len(before.Runs),
		Plays:     after.playsSince(before),
		Vars:      after.varsSince(before, request.Old, request.New),
		Findings:  after.newSince(before, after.AtLeast(diag.Warning), renamed),
		Unchecked: after.uncheckedSince(before),
	}, nil
}

// uncheckedSince returns what is unchecked in the files that have more of it than before, as when a role is no longer found.
func (s *state) uncheckedSince(before *state) []diag.Unchecked {
	excess := map[string]int{}
	for _, u := range s.Unchecked {
		excess[s.plan.Origin(u.Path)]++
	}
	for _, u := range before.Unchecked {
		excess[u.Path]--
	}
	return slices.DeleteFunc(slices.Clone(s.Unchecked), func(u diag.Unchecked) bool {
		return excess[s.plan.Origin(u.Path)] <= 0 || slices.Contains(before.Unchecked, u)
	})
}

// Keeps tells whether every run does the same as before, as far as can be seen.
func (r *Renamed) Keeps() bool {
	isError := func(f diag.Finding) bool { return f.Severity == diag.Error }
	return len(r.Plays)+len(r.Vars)+len(r.Unchecked) == 0 && !slices.ContainsFunc(r.Findings, isError)
}
