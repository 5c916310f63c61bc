package refactor

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// candidate is a finding whose fix may be tried.
type candidate struct {
	diag.Finding
	// renamed are the inventories in which the fix gives the group Name another name.
	renamed []*project.Inventory
	// mustChange are the other places that name that group. The fix is complete only if further fixes change them.
	mustChange []source.Span
	// doubts are the reasons why the fix may do harm.
	doubts []diag.Related
}

// spreads reports whether other places must follow the fix, as they need not if it only corrects a use of a name.
func (c *candidate) spreads() bool { return len(c.renamed)+len(c.Fix.Moves) > 0 }

func findingsOf(candidates []*candidate) []diag.Finding {
	return lists.Map(candidates, func(c *candidate) diag.Finding { return c.Finding })
}

// screen makes the checks that need no dry run. It extends each fix to the commands and paths that must follow it.
func (f *fixer) screen(s *State, findings []diag.Finding) (ready []*candidate, held []verdict) {
	if len(findings) == 0 {
		return nil, nil
	}
	// A group's rename wins over a fix in the other direction, even if it is not among findings or is not safe.
	rivals := lists.Keep(s.Findings, func(other diag.Finding) bool { return other.Fix != nil })
	declared, renames := declaringInventories(s, slices.Concat(findings, rivals)), map[[2]string]bool{}
	for _, other := range rivals {
		if len(renamedIn(declared, other)) > 0 {
			renames[[2]string{other.Name, other.Suggestion}] = true
		}
	}
	for _, finding := range findings {
		ready = append(ready, &candidate{Finding: finding, renamed: renamedIn(declared, finding)})
	}
	// sift holds back the candidates for which refuse gives a reason, with the fix that is left on offer.
	sift := func(refuse func(c *candidate) (offer *diag.Fix, reason string)) {
		ready = slices.DeleteFunc(ready, func(c *candidate) bool {
			offer, reason := refuse(c)
			if reason != "" {
				held = append(held, holdBack(c.Finding, offer, reason))
			}
			return reason != ""
		})
	}
	sift(func(c *candidate) (*diag.Fix, string) {
		for _, at := range placesOf(c.Fix) {
			if reason := rewrite.ReadOnly(s.Workspace, at); reason != "" {
				return nil, fmt.Sprintf("it would change %s, which is %s", source.Rel(f.first.Dir, at.Path()), reason)
			}
		}
		if old, new := namesOf(c.Finding); len(c.renamed) == 0 && renames[[2]string{new, old}] {
			return nil, fmt.Sprintf("another fix renames the group %q to %q", new, old)
		}
		return nil, ""
	})
	// A fix outside the given paths is not worth a search, and the search may take another there.
	staysInside := func(c *candidate) bool {
		path := Outside(s.Workspace, c.Fix)
		if path != "" {
			v := holdBack(c.Finding, unsafe(c.Fix), fmt.Sprintf(
				"it would change %s, which is outside the given paths", source.Rel(f.first.Dir, path)))
			v.isOutside = true
			held = append(held, v)
		}
		return path == ""
	}
	ready = lists.Keep(ready, staysInside)
	f.followNames(s, ready)
	gitChanges := f.gitChanges(s, ready)
	sift(func(c *candidate) (*diag.Fix, string) {
		for _, m := range c.Fix.Moves {
			if message := gitChanges[s.Plan.Origin(realEntry(s, m.From))]; message != "" {
				return nil, message
			}
		}
		if len(c.doubts) > 0 && !f.Unsafe {
			return unsafe(c.Fix), fmt.Sprintf("at %s, %s", c.doubts[0].Span.Place(f.first.Dir), c.doubts[0].Message)
		}
		return nil, ""
	})
	ready = lists.Keep(ready, staysInside)
	return ready, held
}

// realEntry resolves the links in the folders of a path.
func realEntry(s *State, path string) string {
	return filepath.Join(s.Workspace.Tree.Real(filepath.Dir(path)), filepath.Base(path))
}

// gitChanges returns, by the path that moves, what the candidates' moves would change in how git treats a file.
func (f *fixer) gitChanges(s *State, candidates []*candidate) map[string]string {
	moving := lists.Keep(candidates, func(c *candidate) bool { return len(c.Fix.Moves) > 0 })
	if len(moving) == 0 {
		return nil
	}
	messages := map[string]string{}
	for len(moving) > 0 {
		// Fixes that exclude each other need a plan each. One that fits no plan is refused in its dry run.
		plan, count := s.Plan.Next(), len(moving)
		moving = slices.DeleteFunc(moving, func(c *candidate) bool { return plan.Add(c.Fix) == nil })
		if len(moving) == count {
			break
		}
		for _, change := range slices.Backward(plan.GitChanges(f.ctx)) {
			messages[change.Moved] = change.Message
		}
	}
	return messages
}

// verdict is a finding with the fix that is on offer for it, if any.
type verdict struct {
	diag.Finding
	// reason says why the fix is held back. It is empty if it is not.
	reason    string
	isOutside bool
}

func holdBack(f diag.Finding, offer *diag.Fix, reason string) verdict {
	f.Fix = offer
	return verdict{Finding: f, reason: reason}
}

// explained returns the finding with the reason as its last detail.
func (v verdict) explained(lead string) diag.Finding {
	if v.reason != "" {
		v.Details = append(slices.Clip(v.Details), lead+v.reason)
	}
	return v.Finding
}

func unsafe(fix *diag.Fix) *diag.Fix { return &diag.Fix{Edits: fix.Edits, Moves: fix.Moves} }
