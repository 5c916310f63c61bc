package flow_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestRunsShareOnlyWhatIsEqual(t *testing.T) {
	dir := testtree.Write(t, `-- ansible.cfg --
-- inventories/a/hosts.ini --
[web]
a1
[db]
a2
-- inventories/b/hosts.ini --
[web]
b1
[db]
b2
-- inventories/c/hosts.ini --
[web]
c1
c2
-- site.yml --
- hosts: web
  tasks: [debug: {msg: "{{ groups['db'] }}"}]
`)
	w, err := discover.Open(
		t.Context(),
		discover.Request{Tree: source.NewTree(source.Disk{}), Dir: dir, Getenv: func(string) string { return "" }},
	)
	if err != nil {
		t.Fatal(err)
	}
	runs := flow.NewFollower(w.Projects[0]).FollowAll(t.Context())
	var got [][]string
	for _, run := range runs {
		play := run.Plays[0]
		names := run.HostNames(play.Order(play.Hosts.Sure))
		for _, failure := range run.Failures {
			names = append(names, "no "+failure.Group)
		}
		got = append(got, names)
	}
	slices.SortFunc(got, slices.Compare)
	if diff := cmp.Diff([][]string{{"a1"}, {"b1"}, {"c1", "c2", "no db"}}, got); diff != "" {
		t.Fatal(diff)
	}
	if &runs[0].Plays[0].Terms[0] != &runs[1].Plays[0].Terms[0] {
		t.Error("two inventories of one layout each keep their own terms")
	}
}
