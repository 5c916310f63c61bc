package refactor

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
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
	// unchanged is the check of first.
	unchanged *State
	// isShared is set once another project of the repository is known to run with files that a fix is about.
	isShared bool
}

// Fix works out the fixes for what a check of w found, in rounds until none is left. It writes nothing.
func Fix(ctx context.Context, w *discover.Workspace, outcome *check.Outcome, options FixOptions) (*Fixed, error) {
	f := &fixer{FixOptions: options, ctx: ctx, first: w}
	rounds, err := f.run(outcome)
	if err != nil {
		return nil, err
	}
	last, result, renamed := rounds[len(rounds)-1], new(Fixed), map[string]string{}
	for _, r := range rounds[:len(rounds)-1] {
		result.Findings = append(result.Findings, r.best.fixed...)
		maps.Copy(renamed, r.best.groups)
	}
	now := last.start.State
	guesses, err := f.screenGuesses(now)
	if err != nil {
		return nil, err
	}
	notFixed := func(v verdict) diag.Finding { return v.explained("not fixed: ") }
	result.Plan, result.Held, result.Left = now.Plan, lists.Map(last.held, notFixed), f.left(now, renamed)
	result.Remaining = withFixes(now.Outcome, append(lists.Map(guesses, asReported), result.Held...))
	return result, ctx.Err()
}

// Judge returns outcome with each fix as Fix would treat it. A fix stays safe only if Fix would make it, and a fix that
// no flag would make is removed. Every report and the editor show this verdict. It does no work if nothing has a fix.
func Judge(
	ctx context.Context,
	w *discover.Workspace,
	outcome *check.Outcome,
	options FixOptions,
) (*check.Outcome, error) {
	if !slices.ContainsFunc(outcome.Findings, func(f diag.Finding) bool { return f.Fix != nil }) {
		return outcome, nil
	}
	options.Unsafe = false
	f := &fixer{FixOptions: options, ctx: ctx, first: w}
	rounds, err := f.run(outcome)
	if err != nil {
		return nil, err
	}
	first := rounds[0]
	judged, err := f.screenGuesses(first.start.State)
	if err != nil {
		return nil, err
	}
	fixedLater := map[diag.Identity]bool{}
	for i := 1; i < len(rounds)-1; i++ {
		for _, finding := range rounds[i].best.fixed {
			fixedLater[identify(rounds[i].start.State, finding)] = true
		}
	}
	for _, held := range first.held {
		// The edits of a fix that needs others before it must not be applied alone, so none are offered.
		if fixedLater[identify(first.start.State, held.Finding)] {
			held.Fix, held.reason = nil, "it needs the other fixes first, and --fix makes them all"
		}
		judged = append(judged, held)
	}
	changed := lists.Map(judged, asReported)
	if first.best != nil {
		changed = append(changed, first.best.withFollowUps(len(first.accepted), first.start.State)...)
	}
	return withFixes(outcome, changed), ctx.Err()
}

// asReported returns a finding for the report of a check that nobody asked to fix anything.
func asReported(v verdict) diag.Finding {
	switch {
	case v.isOutside:
		return v.Finding
	case v.Fix == nil:
		return v.explained("no fix: ")
	}
	return v.explained("no safe fix: ")
}

// run returns the rounds. Each starts from the best attempt of the one before, and the last one fixes nothing.
func (f *fixer) run(outcome *check.Outcome) (rounds []*round, err error) {
	f.unchanged = Unchanged(f.first, outcome)
	now := &attempt{State: f.unchanged}
	for now != nil {
		r := &round{fixer: f, start: now}
		if len(rounds) < maxRounds {
			wanted, err := f.wanted(now.State)
			if err != nil {
				return nil, err
			}
			r.run(wanted)
		}
		if err := f.ctx.Err(); err != nil {
			return nil, err
		}
		rounds, now = append(rounds, r), r.best
	}
	return rounds, nil
}

// fixable returns the findings that are reported and have a fix.
func (f *fixer) fixable(s *State) ([]diag.Finding, error) {
	reported := *s.Outcome
	if f.Narrow != nil {
		reported = *f.Narrow(s.Outcome)
	}
	if _, err := reported.Accept(f.Baseline); err != nil {
		return nil, err
	}
	return lists.Keep(reported.AtLeast(f.Lowest), func(finding diag.Finding) bool { return finding.Fix != nil }), nil
}

// wanted returns the fixable findings whose kind of fix is allowed.
func (f *fixer) wanted(s *State) ([]diag.Finding, error) {
	findings, err := f.fixable(s)
	return lists.Keep(findings, func(finding diag.Finding) bool { return finding.Fix.Safe || f.Unsafe }), err
}

// screenGuesses returns the findings whose fix needs --unsafe-fixes, with that fix as the flag would make it.
func (f *fixer) screenGuesses(s *State) ([]verdict, error) {
	findings, err := f.fixable(s)
	if err != nil || f.Unsafe {
		return nil, err
	}
	unsafe := *f
	unsafe.Unsafe = true
	ready, held := unsafe.screen(s, lists.Keep(findings, func(finding diag.Finding) bool { return !finding.Fix.Safe }))
	return append(held, lists.Map(ready, func(c *candidate) verdict { return verdict{Finding: c.Finding} })...), nil
}

// withFixes returns a copy of outcome whose findings have the fixes and details of their counterparts in changed.
func withFixes(outcome *check.Outcome, changed []diag.Finding) *check.Outcome {
	type key struct {
		span                       source.Span
		rule, message, inventories string
	}
	keyOf := func(f diag.Finding) key { return key{f.Span, f.Rule, f.Message, strings.Join(f.Inventories, "\n")} }
	byKey := map[key]diag.Finding{}
	for _, f := range changed {
		byKey[keyOf(f)] = f
	}
	result := *outcome
	result.Findings = lists.Map(outcome.Findings, func(f diag.Finding) diag.Finding {
		if other, ok := byKey[keyOf(f)]; ok {
			f.Fix, f.Details = other.Fix, other.Details
		}
		return f
	})
	return &result
}

// Outside returns a file that a fix changes and that lies under none of the paths given for w, or "".
func Outside(w *discover.Workspace, change *diag.Fix) string {
	if len(w.Given) == 0 {
		return ""
	}
	for _, at := range placesOf(change) {
		path := w.Tree.Real(at.Path())
		if at.IsName() {
			path = filepath.Join(w.Tree.Real(filepath.Dir(at.Path())), filepath.Base(at.Path()))
		}
		if !slices.ContainsFunc(w.Given, func(given string) bool { return source.Within(w.Tree.Real(given), path) }) {
			return path
		}
	}
	return ""
}

// placesOf returns what a fix edits and moves.
func placesOf(fix *diag.Fix) []source.Span {
	return append(
		lists.Map(fix.Edits, func(e diag.Edit) source.Span { return e.Span }),
		lists.Map(fix.Moves, func(m diag.Move) source.Span { return source.NameOf(m.From) })...)
}
