package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/discover"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// maxFollowUps is how often in a row a fix may uncover another that belongs with it.
const maxFollowUps = 4

// trial is the project with some fixes made.
type trial struct {
	*state
	fixed []diag.Finding
	// whole is a check of the whole project, made on first need where the request is for a part.
	whole *state
}

// try makes the fixes of findings, and then those that they call for, as when a group's vars file must follow it.
func (f *fixer) try(start *trial, findings []diag.Finding) (*trial, error) {
	t, plan := &trial{fixed: slices.Clone(findings)}, start.plan.Next()
	for _, finding := range findings {
		if err := plan.Add(finding.Fix); err != nil {
			return nil, err
		}
	}
	for followUps := 0; ; followUps++ {
		var err error
		if t.state, err = examine(f.ctx, f.first.Request, plan, source.NewTree(plan.FS())); err != nil {
			return nil, err
		}
		wanted, err := f.wanted(t.state)
		if err != nil {
			return nil, err
		}
		made := len(t.fixed)
		plan = plan.Next()
		for _, finding := range t.newSince(start.state, wanted, t.renamed) {
			if followUps < maxFollowUps && Outside(t.workspace, finding.Fix) == "" && plan.Add(finding.Fix) == nil {
				t.fixed = append(t.fixed, finding)
			}
		}
		if len(t.fixed) == made {
			break
		}
	}
	had, has := start.tally(), t.tally()
	for _, finding := range findings {
		if key := start.identify(finding); has[key] >= had[key] {
			return nil, errors.New("the finding is still there after its fix")
		}
	}
	return t, nil
}

func (s *state) identify(f diag.Finding) diag.Identity {
	return diag.Identity{Rule: f.Rule, File: s.plan.Origin(f.Span.Path()), Name: f.Name}
}

func (s *state) tally() map[diag.Identity]int {
	counts := map[diag.Identity]int{}
	for _, f := range s.Findings {
		counts[s.identify(f)]++
	}
	return counts
}

// renamed returns the name that the fixes give to the subject of another rule's finding, or "".
func (t *trial) renamed(f diag.Finding) string {
	for _, fixed := range t.fixed {
		if fixed.Name != "" && fixed.Rule != f.Rule && strings.Contains(f.Name, fixed.Name) {
			return strings.ReplaceAll(f.Name, fixed.Name, fixed.Suggestion)
		}
	}
	return ""
}

// harm says what is worse after t than at start, in what was asked for or in the rest of the project, or returns "".
func (f *fixer) harm(start, t *trial) string {
	if harm := f.harmBetween(start.state, t.state, t); harm != "" || len(f.first.Given) == 0 && f.first.Request.Snapshot == nil {
		return harm
	}
	switch before, err := f.whole(start); {
	case errors.Is(err, discover.ErrNothingToCheck):
		return ""
	case err != nil:
		return "the rest of the project cannot be checked: " + err.Error()
	default:
		after, err := f.whole(t)
		if err != nil {
			return "the project would no longer load: " + err.Error()
		}
		return f.harmBetween(before, after, t)
	}
}

func (f *fixer) whole(t *trial) (*state, error) {
	if t.whole != nil {
		return t.whole, nil
	}
	request := discover.Request{Dir: f.first.Root, Getenv: f.first.Getenv, RuleNames: f.first.Request.RuleNames}
	whole, err := examine(f.ctx, request, t.plan, t.workspace.Tree)
	if err == nil {
		t.whole = whole
	}
	return whole, err
}

func (f *fixer) harmBetween(before, after *state, t *trial) string {
	if fresh := after.newSince(before, after.AtLeast(diag.Warning), t.renamed); len(fresh) > 0 {
		worst := slices.MaxFunc(fresh, func(a, b diag.Finding) int { return int(a.Severity) - int(b.Severity) })
		return fmt.Sprintf("it would bring a new %s at %s: %s", worst.Severity, worst.Span.Place(f.first.Dir), worst.Message)
	}
	if unread := after.unreadSince(before); len(unread) > 0 {
		return fmt.Sprintf("with it, %s no longer reads %s", source.Rel(f.first.Dir, unread[0].inventory), source.Rel(f.first.Dir, unread[0].entry))
	}
	for _, change := range after.playsSince(before) {
		// A host that joins a group is meant to leave the plays that exclude it, and a bridge is meant to fall idle.
		change.Gained, change.Lost = nil, change.dropped
		if len(change.Lost) > 0 && !change.Play.IsBridge() {
			return "with it, " + change.Describe(f.first.Dir)
		}
	}
	return ""
}
