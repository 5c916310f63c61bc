package refactor

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// maxRounds ends fixing where fixes keep leading to more of them.
const maxRounds = 50

// FixOptions say which findings to fix.
type FixOptions struct {
	// Unsafe allows guesses, and fixes that do harm elsewhere.
	Unsafe bool
	Lowest diag.Severity
	// Baseline is as for check.Outcome.Accept.
	Baseline string
	// Narrow, if set, returns a copy of a check with only the findings that may be fixed, as lint --since needs.
	Narrow func(*check.Outcome) *check.Outcome
}

// Fixed is a set of fixes that is ready to be written.
type Fixed struct {
	Plan *patch.Plan
	// Findings are those that the plan removes.
	Findings []diag.Finding
	// Held are the findings whose fix was refused, each with the reason as its last detail.
	Held []diag.Finding
	// Remaining is a check of the project after the plan. It has the Held findings too.
	Remaining *check.Outcome
	// Left is what keeps the old name of a group that the plan renames.
	Left rewrite.Left
}

// fixer fixes one workspace.
type fixer struct {
	FixOptions
	ctx   context.Context
	first *discover.Workspace
}

// Fix works out the fixes for what a check of w found, in rounds until none is left. It writes nothing.
func Fix(ctx context.Context, w *discover.Workspace, outcome *check.Outcome, options FixOptions) (*Fixed, error) {
	f := &fixer{FixOptions: options, ctx: ctx, first: w}
	now, result := &attempt{State: Unchanged(w, outcome)}, new(Fixed)
	renamed := map[string]string{}
	for range maxRounds {
		wanted, err := f.wanted(now.State)
		if err != nil {
			return nil, err
		}
		r := &round{fixer: f, start: now}
		r.run(wanted)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.best == nil {
			result.Held = r.held
			break
		}
		now, result.Findings = r.best, append(result.Findings, r.best.fixed...)
		maps.Copy(renamed, now.groups)
	}
	remaining := *now.Outcome
	remaining.Findings = slices.Clone(now.Findings)
	for _, held := range result.Held {
		if i, ok := slices.BinarySearchFunc(remaining.Findings, held, diag.Compare); ok {
			remaining.Findings[i] = held
		}
	}
	result.Plan, result.Remaining, result.Left = now.Plan, &remaining, f.left(now.State, renamed)
	return result, ctx.Err()
}

// wanted returns the findings that are reported, and have a fix of a kind that is allowed.
func (f *fixer) wanted(s *State) ([]diag.Finding, error) {
	reported := *s.Outcome
	if f.Narrow != nil {
		reported = *f.Narrow(s.Outcome)
	}
	if _, err := reported.Accept(f.Baseline); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(reported.AtLeast(f.Lowest), func(finding diag.Finding) bool {
		return finding.Fix == nil || !finding.Fix.Safe && !f.Unsafe
	}), nil
}

// Outside returns a file that a fix changes and that lies under none of the paths given for w, or "".
func Outside(w *discover.Workspace, change *diag.Fix) string {
	if len(w.Given) == 0 {
		return ""
	}
	var touched []string
	for _, e := range change.Edits {
		touched = append(touched, w.Tree.Real(e.Span.Path()))
	}
	for _, m := range change.Moves {
		touched = append(touched, filepath.Join(w.Tree.Real(filepath.Dir(m.From)), filepath.Base(m.From)))
	}
	for _, path := range touched {
		if !slices.ContainsFunc(w.Given, func(given string) bool { return source.Within(w.Tree.Real(given), path) }) {
			return path
		}
	}
	return ""
}
