//go:build unix

package patch

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func (p project) randomFix(r *rapid.T) *diag.Fix {
	names := slices.Sorted(maps.Keys(testtree.Describe(p.tree.FS(), p.root)))
	name := rapid.SampledFrom(append(names, "prod/group_vars/old", "out/vars.yml")).Draw(r, "path")
	if p.tree.IsFile(p.path(name)) && rapid.Bool().Draw(r, "edit") {
		size := len(p.file(name).Text)
		start := rapid.IntRange(0, size).Draw(r, "start")
		end := rapid.IntRange(start, size).Draw(r, "end")
		return p.edit(name, start, end, rapid.StringMatching(`[aé\r\n]{0,3}`).Draw(r, "text"))
	}
	dir := rapid.OneOf(rapid.Just(filepath.Dir(name)), rapid.SampledFrom(names)).Draw(r, "folder")
	newName := rapid.SampledFrom([]string{"new", "old", "Old", "hosts", "nowhere"}).Draw(r, "name")
	return p.move(name, filepath.Join(dir, newName))
}

func (p project) randomPlan(r *rapid.T) *Plan {
	plan := p.plan()
	for range rapid.IntRange(1, 4).Draw(r, "rounds") {
		seen := p.after(plan)
		plan = plan.Next()
		for range rapid.IntRange(1, 6).Draw(r, "fixes") {
			_ = plan.Add(seen.randomFix(r)) // Many are refused, which must do no harm.
		}
	}
	return plan
}

func checkProperty(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

func TestFSShowsWhatApplyWrites(t *testing.T) {
	edits, moves := 0, 0
	checkProperty(t, func(r *rapid.T) {
		p := newProject(t)
		before, plan := p.onDisk(), p.randomPlan(r)
		edits, moves = edits+len(plan.Edited()), moves+len(plan.Moves())
		promised := p.seenIn(plan.FS())
		if diff := cmp.Diff(before, p.onDisk()); diff != "" {
			r.Fatalf("planning wrote:\n%s", diff)
		}
		if err := apply(plan); err != nil {
			r.Fatal(err)
		}
		got := p.onDisk()
		if diff := cmp.Diff(promised, got); diff != "" {
			r.Fatal(diff)
		}
		if len(got) != len(before) || got["outside/vars.yml"] != before["outside/vars.yml"] {
			r.Fatalf("something is lost, or changed outside:\n%s", cmp.Diff(before, got))
		}
	})
	if edits < 50 || moves < 50 {
		t.Errorf("only %d edits and %d moves were accepted", edits, moves)
	}
}
