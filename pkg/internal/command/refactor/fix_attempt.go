package refactor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// maxFollowUps is how often in a row a fix may uncover another that belongs with it.
const maxFollowUps = 4

// attempt is the project with some fixes made.
type attempt struct {
	*State
	fixed []diag.Finding
	// groups has the new name of each group that fixed renames in an inventory.
	groups map[string]string
	// corrected has both spellings of each name, if the attempt sets out to mend mismatches and nothing else.
	corrected []string
	// whole is a check of the whole project, made on first need where the request is for a part.
	whole *State
}

// try makes the fixes of findings, and then those that they call for, as when a group's vars file must follow it.
func (f *fixer) try(start *attempt, findings []diag.Finding) (*attempt, error) {
	t, plan := &attempt{groups: map[string]string{}, corrected: correctedBy(findings)}, start.Plan.Next()
	for _, finding := range findings {
		if err := plan.Add(finding.Fix); err != nil {
			return nil, err
		}
		t.note(start.State, finding)
	}
	for followUps := 0; ; followUps++ {
		var err error
		if t.State, err = Examine(f.ctx, f.first.Request, plan, source.NewTree(plan.FS())); err != nil {
			return nil, err
		}
		wanted, err := f.wanted(t.State)
		if err != nil {
			return nil, err
		}
		made := len(t.fixed)
		plan = plan.Next()
		ready, _ := f.followGroups(t.State, t.NewSince(start.State, wanted, t.renamer()))
		for _, finding := range ready {
			if followUps < maxFollowUps && Outside(t.Workspace, finding.Fix) == "" && plan.Add(finding.Fix) == nil {
				t.note(t.State, finding)
			}
		}
		if len(t.fixed) == made {
			break
		}
	}
	had, has := tally(start.State), tally(t.State)
	for _, finding := range findings {
		if key := identify(start.State, finding); has[key] >= had[key] {
			return nil, errors.New("the finding is still there after its fix")
		}
	}
	return t, nil
}

// correctedBy returns both names of each of findings, or nil unless all are mismatches.
func correctedBy(findings []diag.Finding) (names []string) {
	for _, f := range findings {
		if !f.IsMismatch() {
			return nil
		}
		names = append(names, f.Name, f.Suggestion)
	}
	return names
}

// note records a finding of s as fixed.
func (t *attempt) note(s *State, finding diag.Finding) {
	t.fixed = append(t.fixed, finding)
	if len(renamedIn(s, finding)) > 0 {
		t.groups[finding.Name] = finding.Suggestion
	}
}

func identify(s *State, f diag.Finding) diag.Identity {
	return diag.Identity{Rule: f.Rule, File: s.Plan.Origin(f.Span.Path()), Name: f.Name}
}

func tally(s *State) map[diag.Identity]int {
	counts := map[diag.Identity]int{}
	for _, f := range s.Findings {
		counts[identify(s, f)]++
	}
	return counts
}

// renamer returns a function for the name that the fixes so far give to the subject of another rule's finding, or "".
// The subject may be a pattern or a file's name, of which the fixed name is only a part.
func (t *attempt) renamer() func(diag.Finding) string {
	// The longest goes first, so that a fix of web does not take the place of one of web-db.
	fixed := slices.SortedStableFunc(slices.Values(t.fixed), func(a, b diag.Finding) int { return len(b.Name) - len(a.Name) })
	var byRule memo.Map[string, *strings.Replacer]
	return func(f diag.Finding) string {
		name := byRule.Get(f.Rule, func() *strings.Replacer {
			var pairs []string
			for _, other := range fixed {
				if other.Name != "" && other.Rule != f.Rule {
					pairs = append(pairs, other.Name, other.Suggestion)
				}
			}
			return strings.NewReplacer(pairs...)
		}).Replace(f.Name)
		if name == f.Name {
			return ""
		}
		return name
	}
}

// harm says what is worse after t than at start, in what was asked for or in the rest of the project, or returns "".
func (f *fixer) harm(start, t *attempt) string {
	if harm := f.harmBetween(start.State, t.State, t); harm != "" || len(f.first.Given) == 0 && f.first.Request.Snapshot == nil {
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

func (f *fixer) whole(t *attempt) (*State, error) {
	if t.whole != nil {
		return t.whole, nil
	}
	request := discover.Request{Dir: f.first.Root, Getenv: f.first.Getenv, RuleNames: f.first.Request.RuleNames, Release: f.first.Request.Release}
	whole, err := Examine(f.ctx, request, t.Plan, t.Workspace.Tree)
	if err == nil {
		t.whole = whole
	}
	return whole, err
}

func (f *fixer) harmBetween(before, after *State, t *attempt) string {
	fresh := after.NewSince(before, after.AtLeast(diag.Warning), t.renamer())
	if len(t.corrected) > 0 {
		fresh = after.CausedSince(before, fresh, t.corrected)
	}
	if len(fresh) > 0 {
		worst := slices.MaxFunc(fresh, func(a, b diag.Finding) int { return int(a.Severity) - int(b.Severity) })
		return fmt.Sprintf("it would bring a new %s at %s: %s", worst.Severity, worst.Span.Place(f.first.Dir), worst.Message)
	}
	if unread := after.UnreadSince(before); len(unread) > 0 {
		return fmt.Sprintf("with it, %s no longer reads %s", source.Rel(f.first.Dir, unread[0].Inventory), source.Rel(f.first.Dir, unread[0].Entry))
	}
	for _, change := range after.PlaysSince(f.ctx, before) {
		// A host that joins a group is meant to leave the plays that exclude it, and a bridge is meant to fall idle.
		change.Gained, change.Lost = nil, change.Dropped
		if len(change.Lost) > 0 && !change.Play.IsBridge() {
			return "with it, " + change.Describe(f.first.Dir)
		}
	}
	if changes := after.VarsSince(before, t.groups); len(changes) > 0 {
		certain := certainAmong(after, t.fixed)
		if i := slices.IndexFunc(changes, func(c VarChange) bool { return !certain.explains(c) }); i >= 0 {
			return "with it, " + changes[i].Describe(f.first.Dir)
		}
	}
	return ""
}
