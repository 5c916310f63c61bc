package refactor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// renamedIn returns the inventories in which a finding's fix gives the group f.Name another name.
func renamedIn(s *State, f diag.Finding) (inventories []*project.Inventory) {
	if f.Suggestion == "" {
		return nil
	}
	edited := map[source.Span]bool{}
	for _, e := range f.Fix.Edits {
		edited[e.Span] = true
	}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			isRenamed := func(place rewrite.Place) bool {
				return place.Group && place.Kind == rewrite.DeclaredPlace && edited[place.Span]
			}
			if slices.ContainsFunc(rewrite.InSources(inv, f.Name), isRenamed) {
				inventories = append(inventories, inv)
			}
		}
	}
	return inventories
}

// followGroups extends each fix that renames a group to the commands that name it.
// It holds back those for which something else depends on the old name, or may.
func (f *fixer) followGroups(s *State, findings []diag.Finding) (ready, held []diag.Finding) {
	var wanted []string
	own, all := make([][]*project.Inventory, len(findings)), map[string][]*project.Inventory{}
	for i, finding := range findings {
		if own[i] = renamedIn(s, finding); len(own[i]) > 0 {
			wanted, all[finding.Name] = append(wanted, finding.Name, finding.Suggestion), append(all[finding.Name], own[i]...)
		}
	}
	if len(wanted) == 0 {
		return findings, nil
	}
	found := rewrite.Search(f.ctx, s.Workspace, wanted...)
	for i, finding := range findings {
		if len(own[i]) == 0 {
			ready = append(ready, finding)
			continue
		}
		change := rewrite.Change{Fix: diag.Fix{Safe: finding.Fix.Safe, Edits: slices.Clip(finding.Fix.Edits), Moves: finding.Fix.Moves}}
		change.Add(commandsFor(s, found, finding.Name, own[i], all[finding.Name]), finding.Suggestion)
		doubts := slices.Concat(change.Blocked, rewrite.Doubts(s.Workspace, bearingOn(own[i]), found, finding.Name, finding.Suggestion))
		for _, inv := range own[i] {
			doubts = append(doubts, rewrite.Suppliers(inv, found, finding.Name)...)
		}
		if finding.Fix = &change.Fix; len(doubts) == 0 || f.Unsafe {
			ready = append(ready, finding)
		} else {
			held = append(held, holdBack(finding, unsafe(finding.Fix), fmt.Sprintf("at %s, %s", doubts[0].Span.Place(f.first.Dir), doubts[0].Message)))
		}
	}
	return ready, held
}

// bearingOn leaves out the commands for other inventories, a group that the run makes anyway,
// and a play's glob, of which following the run tells more.
func bearingOn(inventories []*project.Inventory) func(rewrite.Place) bool {
	return func(place rewrite.Place) bool {
		if use := place.Use; use != nil && (use.Kind == playbook.Made || place.Kind == rewrite.MatchPlace && use.Play != nil) {
			return false
		}
		return place.Group && (place.RunsOn == nil || slices.Contains(inventories, place.RunsOn))
	}
}

// commandsFor returns the places of a group in the commands that run on own. A command whose inventory cannot be told counts
// once no inventory is left with the name, as all those of renamed lose it.
func commandsFor(s *State, found *rewrite.Found, group string, own, renamed []*project.Inventory) []rewrite.Place {
	stays := slices.ContainsFunc(found.Of(group), func(place rewrite.Place) bool {
		inv := place.Inventory
		return place.Kind == rewrite.MadePlace || inv != nil && inv.Evidence > diag.Aside && !slices.Contains(renamed, inv)
	})
	isOurs := func(place rewrite.Place) bool {
		return place.RunsOn == nil && !stays || place.RunsOn != nil && slices.Contains(renamed, place.RunsOn)
	}
	commands := lists.Keep(found.Of(group), func(place rewrite.Place) bool { return place.Kind == rewrite.CommandPlace && place.Group })
	return lists.Keep(commands, func(place rewrite.Place) bool {
		// One word may serve several commands, through a variable or a template of jobs.
		servesOthers := slices.ContainsFunc(commands, func(other rewrite.Place) bool { return other.Span == place.Span && !isOurs(other) })
		return !servesOthers && bearingOn(own)(place) && !rewrite.IsOutside(s.Workspace, place.Span)
	})
}

// left returns what keeps the old names of the groups that were renamed.
func (f *fixer) left(s *State, renamed map[string]string) rewrite.Left {
	if len(renamed) == 0 {
		return rewrite.Left{}
	}
	var wanted []string
	for old, new := range renamed {
		wanted = append(wanted, old, new)
	}
	found := rewrite.Search(f.ctx, s.Workspace, wanted...)
	var blocked []diag.Related
	var words []rewrite.Word
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		isDefined := slices.ContainsFunc(found.Of(old), func(place rewrite.Place) bool {
			return place.Kind.Defines() && place.Inventory != nil && place.Inventory.Evidence > diag.Aside
		})
		for _, place := range found.Of(old) {
			if place.Kind == rewrite.CommandPlace && place.Group && (place.RunsOn == nil || !place.RunsOn.Has(old)) {
				blocked = append(blocked, diag.Related{Span: place.Span, Message: fmt.Sprintf("this command still names %q", old)})
			}
		}
		if !isDefined {
			blocked = append(blocked, rewrite.Doubts(s.Workspace, bearingOn(nil), found, old, renamed[old])...)
		}
		words = append(words, lists.Keep(found.WordsOf(old), func(w rewrite.Word) bool { return !w.InProse || s.Workspace.Covers(w.Span.Path()) })...)
	}
	return rewrite.NewLeft(s.Workspace, found, blocked, words)
}
