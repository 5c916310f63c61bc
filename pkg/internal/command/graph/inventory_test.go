package graph

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func load(t *testing.T, archive string) *Graph {
	t.Helper()
	root, tree := testtree.Write(t, archive), source.NewTree(source.Disk{})
	config, err := ansiblecfg.Load(release.Newest, tree, root, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return fromInventory(
		root,
		"inventory",
		inventory.Load(t.Context(), []string{root}, inventory.Options{Tree: tree, Config: config, Dir: root}),
	)
}

func TestFromInventoryCountsEachHostOnceAndKeepsNoVariable(t *testing.T) {
	graph := load(t, `
-- hosts --
[all]
stray
web1 ansible_password=hunter2
[web]
web[1:3]
[db]
db1
web1
[app]
lb1
db1
[app:children]
web
db
[app:vars]
token=hunter2
[prod:children]
app
db
[cache]
`)
	wantSame(t, `all (6 hosts)
├── ungrouped (1 host): stray
├── prod (5 hosts)
│   ├── app (5 hosts): lb1, db1
│   │   ├── web (3 hosts): web[1:3]
│   │   └── db (2 hosts): db1, web1
│   └── db (2 hosts, see above)
└── cache (empty)
`, render(t, "tree", graph))
	for _, format := range Formats {
		if out := render(t, format, graph); strings.Contains(out, "hunter2") {
			t.Errorf("%s shows a variable", format)
		}
	}
}

func TestAGroupOfAnOpenInventoryIsNotCalledEmpty(t *testing.T) {
	graph := load(t, "-- hosts --\n[tag_web]\n-- prod.aws_ec2.yml --\nplugin: amazon.aws.aws_ec2\n")
	wantSame(t, "all (no known hosts)\n└── tag_web (no known hosts)\n", render(t, "tree", graph))
}

func TestEveryGroupOfARefusedCycleIsDrawn(t *testing.T) {
	for _, hosts := range []string{"[a:children]\nb\n[b:children]\na\n[b]\nh1\n", "[a:children]\nall\n[b]\nh1\n"} {
		graph := load(t, "-- hosts --\n"+hosts)
		out := render(t, "tree", graph)
		for _, g := range graph.Groups {
			if !strings.Contains(out, g.Name+" (") {
				t.Errorf("%q: %s is missing from\n%s", hosts, g.Name, out)
			}
		}
	}
}
