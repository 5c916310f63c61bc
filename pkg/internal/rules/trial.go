package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

// trial is what comes of following an inventory's runs again with one of its groups renamed.
type trial struct {
	// changes are the runs that go differently, the most telling first.
	changes []*change
	// bridged are the runs that themselves move hosts from the old name to the new one.
	bridged []*flow.Run
	// mended are the names that a run misses only without the fix.
	mended []string
}

// change is how one run differs once the group is renamed.
type change struct {
	run   *flow.Run
	plays []*flow.Play
	// gained and lost are the hosts that those plays would gain and lose, and groups the terms that would gain them.
	gained, lost flow.Hosts
	groups       []string
	// failures are the lookups that would stop failing.
	failures []*flow.Failure
}

// maxTrials limits the mismatches of one inventory whose consequence is worked out, as each follows all its runs again.
const maxTrials = 50

func (c *cluster) tryRename(old, name string) *trial {
	t := &trial{}
	if len(c.mismatches) >= maxTrials {
		return t
	}
	options := flow.Options{Rename: similar.Rename{Old: old, New: name}}
	for _, ch := range memo.Parallel(c.runs, func(run *flow.Run) *change {
		return compareRuns(run, c.pass.follower.Follow(c.pass.ctx, run.Pair, options))
	}) {
		_, before := ch.run.Group(old)
		_, after := ch.run.Group(name)
		joinsNewName := func(j *flow.Join) bool { return j.Group == name }
		if after.Possible.Overlaps(before.Possible) && slices.ContainsFunc(ch.run.Joins, joinsNewName) {
			t.bridged = append(t.bridged, ch.run)
		}
		if len(ch.plays)+len(ch.failures) > 0 {
			t.changes = append(t.changes, ch)
		}
		t.mended = append(t.mended, ch.groups...)
		for _, failure := range ch.failures {
			t.mended = append(t.mended, failure.Group)
		}
	}
	depth := func(ch *change) int { return len(filepath.Dir(ch.run.Program.Path)) }
	slices.SortStableFunc(t.changes, func(a, b *change) int {
		return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(len(b.plays), len(a.plays)))
	})
	return t
}

func compareRuns(before, after *flow.Run) *change {
	ch := &change{run: before}
	extra := func(more, fewer flow.Reach) flow.Hosts {
		return more.Sure.Without(fewer.Sure).Or(more.Possible.Without(fewer.Possible))
	}
	for i, play := range before.Plays[:min(len(before.Plays), len(after.Plays))] {
		fixed := after.Plays[i]
		gained, lost := extra(fixed.Hosts, play.Hosts), extra(play.Hosts, fixed.Hosts)
		if play.Play.IsBridge() || gained.Empty() && lost.Empty() {
			continue
		}
		ch.plays, ch.gained, ch.lost = append(ch.plays, play), ch.gained.Or(gained), ch.lost.Or(lost)
		for _, term := range fixed.Terms {
			if exists, _ := fixed.Group(term.Name); exists == flow.Never { // A host, or a glob.
				continue
			}
			gains := term.Hosts.Sure.Overlaps(gained)
			mayGain := term.Hosts.Possible.Has(flow.Anyone) && gained.Has(flow.Anyone)
			if gains && !slices.Contains(ch.groups, term.Name) || mayGain && len(ch.groups) == 0 {
				ch.groups = append(ch.groups, term.Name)
			}
		}
	}
	ch.failures = lists.Keep(before.Failures, func(f *flow.Failure) bool {
		isSame := func(still *flow.Failure) bool { return still.Span == f.Span && still.Group == f.Group }
		return f.Level > flow.Dormant && !slices.ContainsFunc(after.Failures, isSame)
	})
	return ch
}

// isCovered tells whether bridges make up for the old name. Helper playbooks in folders of their own may do without one.
func (t *trial) isCovered() bool {
	return len(t.bridged) > 0 && !slices.ContainsFunc(t.changes, func(ch *change) bool {
		return ch.run.Evidence == diag.Named || slices.ContainsFunc(t.bridged, func(run *flow.Run) bool {
			return filepath.Dir(run.Program.Path) == filepath.Dir(ch.run.Program.Path)
		})
	})
}

// consequence says in words what the old name does to the run.
func (ch *change) consequence(p *pass) []string {
	var said []string
	plays := fmt.Sprintf("%s of %s", diag.Count(len(ch.plays), "play"), p.rel(ch.run.Program.Path))
	if !ch.gained.Empty() && len(ch.groups) > 0 {
		hosts, n := hostList(ch.run, slices.Collect(ch.gained.All()))
		said = lines("%s never %s %s, so %s %s %s", hosts, diag.Agree(n, "joins", "join"), diag.List(ch.groups),
			plays, diag.Agree(len(ch.plays), "skips", "skip"), diag.Agree(n, "it", "them"))
	} else if len(ch.plays) > 0 {
		hosts, _ := hostList(ch.run, slices.Collect(ch.lost.Or(ch.gained).All()))
		said = lines("%s would treat %s differently under the right name", plays, hosts)
	}
	if n := len(ch.failures); n > 0 {
		groups := slices.Compact(slices.Sorted(slices.Values(lists.Map(ch.failures, func(f *flow.Failure) string { return f.Group }))))
		said = append(said, fmt.Sprintf("%s of %s %s in %s", diag.Count(n, "lookup"), diag.List(groups),
			diag.Agree(n, "fails", "fail"), p.rel(ch.run.Program.Path)))
	}
	return said
}

func (ch *change) places() []diag.Related {
	var places []diag.Related
	for _, play := range ch.plays {
		places = append(places, playPlace(play.Play))
	}
	for _, failure := range ch.failures {
		places = append(places, diag.Related{Span: failure.Span})
	}
	return places
}
