package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func runToCompare(t testing.TB, hosts, site string) *flow.Run {
	w, err := discover.Open(t.Context(), discover.Request{
		Tree:   source.NewTree(source.Disk{}),
		Dir:    testtree.Write(t, "-- hosts.ini --\n"+hosts+"\n-- site.yml --\n"+site+"\n"),
		Getenv: func(string) string { return "" }, Sources: []string{"hosts.ini"}, Playbooks: []string{"site.yml"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return flow.NewFollower(w.Projects[0]).Follow(t.Context(), *w.Projects[0].Pairs[0], flow.Options{})
}

func TestComparerGoesByNames(t *testing.T) {
	const web = "- {name: a, hosts: web}"
	const adds = "- {name: add, hosts: localhost, tasks: [add_host: {name: %s, groups: web}]}\n"
	const perhaps = "- {name: add, hosts: localhost, " +
		"tasks: [{add_host: {name: w2, groups: web}, when: result.changed}]}\n"
	for title, c := range map[string]struct {
		hosts, site [2]string
		want        []string
	}{
		"another order": {[2]string{"[web]\nw1\nw2\n[db]\nd1", "[db]\nd1\n[web]\nw2\nw1"}, [2]string{web, web}, nil},
		"one number, two hosts": {[2]string{"[web]\nw1\nw2", "[web]\nw1\nw3"}, [2]string{web, web},
			[]string{"a: +[w3] +?[] -[w2] -?[]"}},
		"declared or added": {[2]string{"[web]\nw1\nw2", "[web]\nw1"},
			[2]string{fmt.Sprintf(adds, "w1") + web, fmt.Sprintf(adds, "w2") + web}, nil},
		"two added hosts": {[2]string{"[web]\nw1", "[web]\nw1"},
			[2]string{fmt.Sprintf(adds, "x") + web, fmt.Sprintf(adds, "y") + web},
			[]string{"a: +[y] +?[] -[x] -?[]"}},
		"no longer sure": {[2]string{"[web]\nw1\nw2", "[web]\nw1"}, [2]string{perhaps + web, perhaps + web},
			[]string{"a: +[] +?[] -[] -?[w2]"}},
		"no counterpart": {[2]string{"[web]\nw1", "[web]\nw1"}, [2]string{web, "- {name: b, hosts: web}"},
			[]string{"b: +[w1] +?[] -[] -?[]", "a: +[] +?[] -[w1] -?[]"}},
	} {
		before, after := runToCompare(t, c.hosts[0], c.site[0]), runToCompare(t, c.hosts[1], c.site[1])
		var got []string
		pairs := flow.MatchPlays(before.Plays, after.Plays, func(p *flow.Play) string { return p.Play.Name })
		for _, change := range new(flow.Comparer).Changes(pairs) {
			play := change.After
			if play == nil {
				play = change.Before
			}
			names := func(run *flow.Run, hosts flow.Hosts) []string {
				return run.HostNames(slices.Collect(hosts.All()))
			}
			got = append(got, fmt.Sprintf("%s: +%v +?%v -%v -?%v", play.Play.Name, names(after, change.Gained.Sure),
				names(after, change.Gained.Unsure), names(before, change.Lost.Sure), names(before, change.Lost.Unsure)))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", title, diff)
		}
	}
}

func TestMatchPlaysTriesEachKeyOnWhatIsLeft(t *testing.T) {
	before := runToCompare(t, "x",
		"- {name: a, hosts: one}\n- {hosts: two}\n- {hosts: three}\n- {name: a, hosts: four}")
	after := runToCompare(t, "x", "- {hosts: three}\n- {name: a, hosts: two}\n- {hosts: five}")
	var got []string
	name, pattern := func(p *flow.Play) string { return p.Play.Name }, func(p *flow.Play) string {
		if p == nil {
			return ""
		}
		return p.Play.Pattern()
	}
	for _, pair := range flow.MatchPlays(before.Plays, after.Plays, name, pattern) {
		got = append(got, pattern(pair.Before)+">"+pattern(pair.After))
	}
	if got, want := strings.Join(got, " "), "three>three one>two >five two> four>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkCompareFleets(b *testing.B) {
	site := strings.Repeat("- {hosts: web}\n", 20)
	before, after := runToCompare(b, "[web]\nw[1:100000]", site), runToCompare(b, "[web]\nw[0:100000]", site)
	for b.Loop() {
		new(flow.Comparer).Changes(flow.MatchPlays(before.Plays, after.Plays, flow.ByPosition))
	}
}
