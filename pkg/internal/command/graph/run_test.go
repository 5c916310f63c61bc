package graph

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

const site = `
-- hosts --
[web]
web1
web2
[db]
db1
[old_db]
web10
[cache]
[prod:children]
web
db
[db:children]
old_db
-- site.yml --
- name: Sort
  hosts: prod
  tasks:
    - group_by: {key: canaries}
      when: inventory_hostname == 'web1'
    - group_by: {key: big}
      when: ansible_facts.memtotal_mb > 4096
    - add_host: {name: fresh, groups: db}
- {name: Patch, hosts: "all:!db"}
- {name: Deploy, hosts: "web:!canaries"}
- {name: Warm, hosts: cache}
- {name: Balance, hosts: balancers}
- {name: Tune, hosts: big}
`

// halfTranslated has playbooks that give a group its right name, but do not count it into the cluster.
const halfTranslated = `
-- hosts --
[control]
c1
[work-nodes]
w1
-- site.yml --
- name: Sort
  hosts: all
  tasks:
    - group_by: {key: cluster}
      when: "'control' in group_names or 'work_nodes' in group_names"
    - group_by: {key: work_nodes}
      when: "'work-nodes' in group_names"
- name: Install
  hosts: cluster
`

// checked returns the graph of a project whose inventory is the file hosts.
func checked(t *testing.T, archive string, playbooks ...string) *Graph {
	t.Helper()
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: testtree.Write(t, archive), Getenv: func(string) string { return "" },
		Sources: []string{"hosts"}, Playbooks: playbooks,
	})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := check.Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	p := w.Projects[0]
	return New(
		t.Context(),
		Request{
			Workspace: w,
			Project:   p,
			Inventory: p.Inventories[0],
			Outcome:   outcome,
			WithRuns:  playbooks != nil,
			Format:    "html",
		},
	)
}

func decoded(t *testing.T, graph *Graph) (got jsonGraph) {
	t.Helper()
	if err := json.Unmarshal([]byte(render(t, "json", graph)), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestJSONSaysWhichOfAGroupsHostsEachPlayGets(t *testing.T) {
	got := map[string][]string{}
	for _, g := range decoded(t, checked(t, site, "site.yml")).Groups {
		got[g.Name] = lists.Map(append(g.Plays, g.InheritedPlays...), func(p Play) string {
			return strings.TrimSpace(fmt.Sprint(p.Pattern, " ", p.Gets, " ", p.Through))
		})
	}
	wantSame(t, map[string][]string{
		"all":      {"all:!db some"},
		"prod":     {"prod some", "all:!db some all"}, // The host that Sort adds comes too late for it.
		"web":      {"web:!canaries some", "all:!db all all", "prod all prod"},
		"db":       {"all:!db none", "prod some prod"},
		"old_db":   {"all:!db none all", "prod all prod"},
		"cache":    {"cache none", "all:!db none all"},
		"canaries": {"web:!canaries none", "all:!db all all"},
		"big":      {"big maybe", "all:!db maybe all"},
	}, got)
}

func TestEveryFindingIsKept(t *testing.T) {
	graph := checked(t, site, "site.yml")
	got := decoded(t, graph)
	wantSame(
		t,
		[]string{"balancers unmatched-pattern"},
		lists.Map(got.Findings, func(f *Finding) string { return f.Name + " " + f.Rule }),
	)
	wantSame(
		t,
		[]string{"balancers Balance"},
		lists.Map(got.Missing, func(m jsonMissing) string { return m.Name + " " + m.Plays[0].Name }),
	)
	wantSame(t, 1, strings.Count(render(t, "tree", graph), "[unmatched-pattern]"))
}

func TestJSONGivesEachNamesStatus(t *testing.T) {
	graph := decoded(t, checked(t, `
-- hosts --
[web]
w1
[cache]
[load-balancers]
lb1
# [canary]
-- site.yml --
- hosts: web:cache:canary:load_balancers:w1:localhost
  tasks:
    - group_by: {key: front}
    - debug: {msg: "{{ groups.get('queue', []) }}"}
`, "site.yml"))
	got := map[string]string{}
	for _, g := range graph.Groups {
		got[g.Name] = g.Status
	}
	for _, g := range graph.Missing {
		got["no "+g.Name] = g.Status
	}
	wantSame(t, map[string]string{
		"all": "present", "web": "present", "cache": "empty", "load-balancers": "misspelt", "front": "made",
		"no canary": "optional", "no load_balancers": "misspelt", "no queue": "nowhere",
	}, got)
}

const manyDashes = "-- hosts --\n[a-1]\nh\n[a-2]\nh\n[a-3]\nh\n[a-4]\nh\n"

func TestTreeFoldsAFloodThatJSONKeeps(t *testing.T) {
	graph := checked(t, manyDashes)
	tree := render(t, "tree", graph)
	wantSame(
		t,
		[]int{1, 1, 4},
		[]int{
			strings.Count(tree, "warning: "),
			strings.Count(tree, "not shown: 3 more warnings"),
			len(decoded(t, graph).Findings),
		},
	)
}

func TestAMistakeInThePlaybookStandsBesideTheGroupThatWasMeant(t *testing.T) {
	graph := checked(t, "-- hosts --\n[web_servers]\nw1\n-- site.yml --\n- hosts: web-servers\n", "site.yml")
	wantSame(t, `all (1 host)
└── web_servers (1 host, mismatched): w1
      site.yml:1: error: group "web-servers" should be "web_servers" [group-mismatch]
`, render(t, "tree", graph))
}
