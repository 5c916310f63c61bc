package names

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// DryRun is the result of a dry run: following an inventory's runs again with one of its groups renamed.
type DryRun struct {
	// Changes are the runs that the wrong name harms, the main playbook first.
	Changes []*Change
	// CompatibilityRuns are the runs with a compatibility play that adds the hosts of the old group to the new one.
	CompatibilityRuns []*flow.Run

	// fixed holds the missing names that the rename would fix.
	fixed    []string
	declared source.Span
}

// Change is how one run differs once the group is renamed.
type Change struct {
	Run   *flow.Run
	Plays []*flow.Play
	// Gained are the hosts that those plays would gain through Groups. Excluded are the hosts that they would exclude.
	Gained, Excluded flow.Hosts
	Groups           []string
	// Failures are the lookups that would stop failing.
	Failures []*flow.Failure
}

func (s *Scope) dryRunRename(old, name string) *DryRun {
	p := s.project
	t := &DryRun{declared: s.Group(old).Place()}
	if len(s.Mismatches) >= convention.MaxDryRuns {
		return t
	}
	options := flow.Options{Rename: similar.Rename{Old: old, New: name}}
	rerun := func(run *flow.Run) *Change { return changeOf(run, p.Follower.Follow(p.ctx, *run.Pair, options), old) }
	for _, ch := range memo.Parallel(s.Runs, rerun) {
		_, before := ch.Run.Group(old)
		_, after := ch.Run.Group(name)
		joinsNewGroup := func(j *flow.Join) bool { return j.Group == name }
		if after.Possible.Overlaps(before.Possible) && slices.ContainsFunc(ch.Run.Joins, joinsNewGroup) {
			t.CompatibilityRuns = append(t.CompatibilityRuns, ch.Run)
		}
		if len(ch.Plays)+len(ch.Failures) > 0 {
			t.Changes = append(t.Changes, ch)
		}
		t.fixed = append(t.fixed, ch.Groups...)
		for _, failure := range ch.Failures {
			t.fixed = append(t.fixed, failure.Group)
		}
	}
	depth := func(ch *Change) int { return len(filepath.Dir(ch.Run.Program.Path)) }
	slices.SortStableFunc(t.Changes, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(len(b.Plays), len(a.Plays)))
	})
	return t
}

// changeOf returns the harm that renaming old would fix. It ignores plays that already exclude the old
// name.
func changeOf(before, after *flow.Run, old string) *Change {
	ch := &Change{Run: before, Failures: flow.FixedFailures(before, after)}
	var comparer flow.Comparer
	for _, change := range comparer.Changes(flow.MatchPlays(before.Plays, after.Plays, flow.ByPosition)) {
		if change.Before == nil || change.After == nil || change.Before.Play.IsCompatibilityPlay() {
			continue
		}
		gained, spared := comparer.Renumber(change.Gained.All(), after, before), flow.Hosts{}
		for _, term := range change.After.Terms {
			if term.Op == pattern.Exclude {
				spared = spared.Or(change.Lost.All().And(comparer.Renumber(term.Hosts.Possible, after, before)))
			}
		}
		isForOld := slices.ContainsFunc(change.Before.Terms, func(term flow.Term) bool {
			return term.Name == old && term.Op == pattern.Exclude
		})
		if gained.Empty() && spared.Empty() || isForOld {
			continue
		}
		ch.Plays = append(ch.Plays, change.Before)
		ch.Gained, ch.Excluded = ch.Gained.Or(gained), ch.Excluded.Or(spared)
		ch.addGroups(change.After, change.Gained.All())
	}
	return ch
}

// addGroups notes the groups through which a play gains hosts.
func (ch *Change) addGroups(play *flow.Play, gained flow.Hosts) {
	for _, term := range play.Terms {
		if exists, _ := play.Group(term.Name); exists == flow.Never { // A host, or a glob.
			continue
		}
		gains := term.Hosts.Sure.Overlaps(gained)
		mayGain := term.Hosts.Possible.Has(flow.Anyone) && gained.Has(flow.Anyone)
		if gains && !slices.Contains(ch.Groups, term.Name) || mayGain && len(ch.Groups) == 0 {
			ch.Groups = append(ch.Groups, term.Name)
		}
	}
}

// IsCovered reports whether compatibility plays make the old name harmless. Helper playbooks in other folders need not
// have one.
func (t *DryRun) IsCovered() bool {
	return len(t.CompatibilityRuns) > 0 && !slices.ContainsFunc(t.Changes, func(ch *Change) bool {
		return ch.Run.IsExplicit() || slices.ContainsFunc(t.CompatibilityRuns, func(run *flow.Run) bool {
			return filepath.Dir(run.Program.Path) == filepath.Dir(ch.Run.Program.Path)
		})
	})
}
