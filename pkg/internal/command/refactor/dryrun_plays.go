package refactor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// PlayChange is a play whose hosts differ on one inventory.
type PlayChange struct {
	Play *playbook.Play
	// Inventory is the inventory's name, or "" if there is none.
	Inventory string
	// Lost are the hosts that the play gets less surely or not at all, and Gained is the reverse.
	Lost, Gained []string
	// Dropped are those of Lost that the pattern does not take out with a term that it had before.
	Dropped []string
}

// Describe says what changes, with paths as seen from dir.
func (c PlayChange) Describe(dir string) string {
	var parts []string
	if len(c.Lost) > 0 {
		parts = append(parts, "loses "+diag.List(c.Lost))
	}
	if len(c.Gained) > 0 {
		parts = append(parts, "gains "+diag.List(c.Gained))
	}
	text := fmt.Sprintf("the play at %s %s", c.Play.Span.Place(dir), strings.Join(parts, ", and "))
	if c.Inventory != "" {
		text += " in " + source.Rel(dir, c.Inventory)
	}
	return text
}

// PlaysSince compares each run of before with the same run in s. One whose inventory or playbook is gone loses all its
// hosts.
func (s *State) PlaysSince(ctx context.Context, before *State) []PlayChange {
	type runKey struct{ inventory, playbook string }
	type playKey struct {
		path      string
		offset    int
		inventory string
	}
	keyOf := func(in *State, run *flow.Run) runKey {
		return runKey{in.Plan.Origin(run.Inventory.Name), in.Plan.Origin(run.Program.Path)}
	}
	// Mostly the runs are the same and in the same order. Those need no index, which would be large.
	same := 0
	for same < min(len(s.Runs), len(before.Runs)) && keyOf(s, s.Runs[same]) == keyOf(before, before.Runs[same]) {
		same++
	}
	later := map[runKey][]*flow.Run{}
	for _, run := range s.Runs[same:] {
		later[keyOf(s, run)] = append(later[keyOf(s, run)], run)
	}
	var changes []PlayChange
	var comparer flow.Comparer
	followers, seen := map[*project.Project]*flow.Follower{}, map[playKey]bool{}
	for i, run := range before.Runs {
		var then *flow.Run
		if i < same {
			then = s.Runs[i]
		} else if key := keyOf(before, run); len(later[key]) > 0 {
			then, later[key] = later[key][0], later[key][1:]
		} else {
			then = s.followAgain(ctx, followers, *run.Pair)
		}
		for _, change := range playChanges(&comparer, run, then) {
			at := change.Play.Span
			if key := (playKey{before.Workspace.Tree.Real(at.Path()), at.Start, change.Inventory}); !seen[key] {
				seen[key], changes = true, append(changes, change)
			}
		}
	}
	return changes
}

// followAgain follows a run that discovery no longer finds, because the names that paired it have changed. It returns
// nil if that cannot be done.
func (s *State) followAgain(
	ctx context.Context,
	followers map[*project.Project]*flow.Follower,
	pair project.Pair,
) *flow.Run {
	for _, p := range s.Workspace.Projects {
		i := slices.IndexFunc(p.Inventories,
			func(inv *project.Inventory) bool { return inv.Name == pair.Inventory.Name })
		if i < 0 || !s.Workspace.Tree.IsFile(pair.Program.Path) {
			continue
		}
		if followers[p] == nil {
			followers[p] = flow.NewFollower(p)
		}
		pair.Inventory, pair.Program = p.Inventories[i], s.Workspace.Program(pair.Program.Path)
		return followers[p].Follow(ctx, pair, flow.Options{})
	}
	return nil
}

func playChanges(comparer *flow.Comparer, before, after *flow.Run) []PlayChange {
	var later []*flow.Play
	if after != nil {
		later = after.Plays
	}
	// A fixed import adds plays, so they are not matched by position.
	pairs := flow.MatchPlays(before.Plays, later, func(p *flow.Play) string { return p.Play.Span.Path() })
	var changes []PlayChange
	for _, c := range comparer.Changes(pairs) {
		if c.Before == nil {
			continue
		}
		lost := c.Lost.All()
		change := PlayChange{Play: c.Before.Play, Inventory: before.Inventory.Name, Lost: sortedNames(before, lost)}
		if c.After != nil {
			change.Gained = sortedNames(after, c.Gained.All())
			lost = lost.Without(comparer.Renumber(excludedAsWritten(c.Before, c.After), after, before))
		}
		if change.Dropped = sortedNames(before, lost); len(change.Lost)+len(change.Gained) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

func excludedAsWritten(before, after *flow.Play) (hosts flow.Hosts) {
	for _, term := range after.Terms {
		if term.Op == pattern.Exclude &&
			slices.ContainsFunc(before.Terms, func(t flow.Term) bool { return t.Text == term.Text }) {
			hosts.AddAll(term.Hosts.Possible)
		}
	}
	return hosts
}

func sortedNames(run *flow.Run, hosts flow.Hosts) []string {
	return slices.Sorted(slices.Values(run.HostNames(slices.Collect(hosts.All()))))
}
