package flow_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var (
	firstSeed    = flag.Uint64("seed", 0, "the seed of the first random project")
	projectCount = flag.Uint64("projects", 120, "how many random projects to follow")
)

// TestCachesChangeNothing follows random projects with and without the shortcuts that reuse or skip an evaluation.
// A field that is missing from a cache's key shows as a difference.
func TestCachesChangeNothing(t *testing.T) {
	kinds := map[string]bool{}
	for seed := *firstSeed; seed < *firstSeed+*projectCount; seed++ {
		archive := randomProject(seed)
		root := testtree.Write(t, archive)
		w, err := discover.Open(t.Context(), discover.Request{
			Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
			Release: &[]release.Release{release.Newest, release.V217}[seed%2],
		})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		cached := summarize(t, root, flow.NewFollower(w.Projects[0]), w.Projects[0], kinds)
		uncached := summarize(t, root, flow.NewFollower(w.Projects[0]).Uncached(), w.Projects[0], kinds)
		if diff := cmp.Diff(uncached, cached); diff != "" {
			t.Fatalf("seed %d (-uncached +cached):\n%s\n%s", seed, diff, archive)
		}
	}
	want := []string{"lookup", "join", "route"}
	for fault := flow.FailedCheck; fault <= flow.MissingFact; fault++ {
		want = append(want, fmt.Sprint("value fault ", fault))
	}
	for _, kind := range want {
		if !kinds[kind] {
			t.Errorf("no project has a %s, so the test proves nothing about it", kind)
		}
	}
}

// summarize returns all that the runs of a project come to, one fact a line, and notes the kinds of fact in kinds.
func summarize(t *testing.T, root string, f *flow.Follower, p *project.Project, kinds map[string]bool) []string {
	var facts []string
	search := f.NewValueSearch(func(*project.Inventory) []string { return []string{"elsewhere"} })
	for i, pair := range p.Pairs {
		run := f.Follow(t.Context(), *pair, flow.Options{})
		add := func(kind string, parts ...any) {
			kinds[kind] = true
			on, program := source.Rel(root, pair.Inventory.Name), source.Rel(root, pair.Program.Path)
			facts = append(facts, fmt.Sprintln(i, on, program, kind, parts))
		}
		names := func(hosts flow.Hosts) []string { return run.HostNames(slices.Collect(hosts.All())) }
		reach := func(r flow.Reach) any { return [][]string{names(r.Sure), names(r.Possible), names(r.Dormant)} }
		for n, play := range run.Plays {
			add("play", n, reach(play.Hosts), run.HostNames(play.Order(play.Hosts.Sure)))
			for _, route := range play.Routes(t.Context()) {
				for _, target := range route.Targets {
					add("route", n, route.Task.Span.Place(root), target)
				}
			}
		}
		for _, join := range run.Joins {
			add("join", join.Task.Span.Place(root), join.Group, reach(join.Hosts))
		}
		for _, failure := range run.Failures {
			add("lookup", failure.Span.Place(root), failure.Group, failure.Level)
		}
		for _, failure := range search.Failures(t.Context(), run) {
			var blamed []string
			for _, d := range failure.Blamed {
				blamed = append(blamed, d.Name)
			}
			for _, host := range names(failure.Hosts) {
				add(fmt.Sprint("value fault ", failure.Fault), failure.Step.Index, failure.At.Place(root), host, blamed)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(facts)))
}

// TestLookupsThatShortcutsMustNotSkip has small forms of faults that TestCachesChangeNothing can find.
func TestLookupsThatShortcutsMustNotSkip(t *testing.T) {
	const files = `-- hosts.ini --
[web]
w1 own=web
w2 own=gone
-- group_vars/all.yml --
wanted: web
own: web
members: "{{ groups.gone }}"
-- site.yml --
- hosts: web
  gather_facts: false
  `
	for _, play := range []string{
		`tasks: [debug: {msg: "{{ groups[own] }}"}]`,
		`tasks: [{debug: {msg: "{{ groups[a.g] }}"}, vars: {a: "{{ item }}"}, loop: [g: web, g: gone]}]`,
		`tasks: [{debug: {msg: "{{ groups[a.g] }}"}, vars: {a: "{{ b }}", b: {g: "{{ item }}"}}, loop: [web, gone]}]`,
		`tasks: [debug: {msg: "{{ hostvars.w1.members }}"}]`,
		`tasks: [{block: [ping: , set_fact: {wanted: gone}, ping: ], environment: {X: "{{ groups[wanted] }}"}}]`,
	} {
		failures := follow(t, files+play).run.Failures
		if len(failures) != 1 || failures[0].Group != "gone" || failures[0].Level != flow.Sure {
			t.Errorf("%s: got %d failures, want a sure one of the group gone", play, len(failures))
		}
	}
}
