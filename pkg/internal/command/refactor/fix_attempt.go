package refactor

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
)

// maxFollowUps is how often in a row a fix may uncover another that belongs with it.
const maxFollowUps = 4

// attempt is the project with some fixes made.
type attempt struct {
	*State
	fixed []diag.Finding
	// groups has the new name of each group that fixed renames in an inventory.
	groups map[string]string
	// corrected has both spellings of each name, if the attempt fixes only mismatches.
	corrected []string
	// edited counts the names that the fixes replace on each line.
	edited map[editedLine]int
	// wider have more than the request asks for, by the folder that they start in. They are loaded and checked lazily.
	wider map[string]*State
}

// editedLine is a name on a line of a file, which has its path from before any move.
type editedLine struct {
	path, name string
	line       int
}

func lineOf(s *State, at source.Span) editedLine {
	path := s.Plan.Origin(s.Workspace.Tree.Real(at.Path()))
	return editedLine{path, strings.TrimPrefix(at.Text(), "."), at.From().Line}
}

// try makes the fixes of some candidates, and then those that they call for, as when a group's vars file must follow
// it. It returns harms if a fix cannot be made.
func (f *fixer) try(start *attempt, candidates []*candidate) (*attempt, []harm) {
	t := &attempt{
		groups:    map[string]string{},
		edited:    map[editedLine]int{},
		corrected: correctedBy(findingsOf(candidates)),
	}
	plan := start.Plan.Next()
	var harms []harm
	for _, c := range candidates {
		if err := plan.Add(c.Fix); err != nil {
			harms = append(harms, harm{reason: err.Error(), isFatal: true, cause: c})
		}
		t.note(start.State, c)
	}
	if len(harms) > 0 {
		return nil, harms
	}
	if err := f.followUp(start, t, plan); err != nil {
		return nil, []harm{{reason: err.Error(), isFatal: true}}
	}
	had, has := tally(start.State), tally(t.State)
	for _, c := range candidates {
		if key := identify(start.State, c.Finding); has[key] >= had[key] {
			harms = append(harms, harm{reason: "the finding is still there after its fix", isFatal: true, cause: c})
		}
	}
	return t, harms
}

// followUp checks the project after a plan, and fixes the findings that are new, until there are no more.
func (f *fixer) followUp(start, t *attempt, plan *patch.Plan) (err error) {
	for followUps := 0; ; followUps++ {
		if t.State, err = f.unchanged.After(f.ctx, plan); err != nil {
			return err
		}
		wanted, err := f.wanted(t.State)
		if err != nil || followUps == maxFollowUps {
			return err
		}
		ready, _ := f.screen(t.State, t.NewSince(start.State, wanted, t.renamer()))
		if len(ready) == 0 {
			return nil
		}
		made := len(t.fixed)
		plan = plan.Next()
		for _, c := range ready {
			// A fix that gives the old name back would only undo the first.
			if old, new := namesOf(c.Finding); (new == "" || t.groups[new] != old) && plan.Add(c.Fix) == nil {
				t.note(t.State, c)
			}
		}
		if len(t.fixed) == made {
			return nil
		}
	}
}

// withFollowUps returns the first count of the fixed findings, each with the follow-up fixes of its name in its own
// fix. It leaves out a follow-up's edits to a file that had already changed.
func (t *attempt) withFollowUps(count int, start *State) []diag.Finding {
	findings, byName := slices.Clone(t.fixed[:count]), map[string][]int{}
	for i, f := range findings {
		byName[f.Name] = append(byName[f.Name], i)
	}
	tree := start.Workspace.Tree
	for _, later := range t.fixed[count:] {
		old, _ := namesOf(later)
		if len(byName[old]) != 1 {
			continue
		}
		f := &findings[byName[old][0]]
		f.Fix = &diag.Fix{
			Safe:  f.Fix.Safe,
			Edits: slices.Clip(f.Fix.Edits),
			Moves: slices.Concat(f.Fix.Moves, later.Fix.Moves),
		}
		for _, e := range later.Fix.Edits {
			if file, err := tree.Read(e.Span.Path()); err == nil && file.Text == e.Span.File.Text {
				f.Fix.Edits = append(f.Fix.Edits, diag.Edit{Span: file.Span(e.Span.Start, e.Span.End), Text: e.Text})
			}
		}
	}
	return findings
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

// note records a candidate of s as fixed.
func (t *attempt) note(s *State, c *candidate) {
	t.fixed = append(t.fixed, c.Finding)
	if len(c.renamed) > 0 {
		t.groups[c.Name] = c.Suggestion
	}
	for _, e := range c.Fix.Edits {
		t.edited[lineOf(s, e.Span)]++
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
	fixed := slices.SortedStableFunc(slices.Values(t.fixed),
		func(a, b diag.Finding) int { return len(b.Name) - len(a.Name) })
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
