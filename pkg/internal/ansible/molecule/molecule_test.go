package molecule

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

const settingsPath = "molecule/default/molecule.yml"

func load(t *testing.T, root string) (*Scenario, *inventory.Inventory) {
	tree := source.NewTree(source.Disk{})
	s := Read(tree, root, filepath.Join(root, settingsPath))
	config, err := ansiblecfg.Load(release.Newest, tree, root, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return s, inventory.LoadGenerated(t.Context(), s.Inventory, inventory.Options{Tree: tree, Config: config, Dir: root})
}

func groups(inv *inventory.Inventory) []string {
	var lines []string
	for _, g := range inv.Groups()[1:] {
		var hosts []string
		ids, _ := inv.GroupHosts(g.Name)
		for _, h := range ids {
			hosts = append(hosts, inv.HostName(h))
		}
		lines = append(lines, fmt.Sprint(g.Name, hosts))
	}
	return lines
}

const whole = `platforms:
  - name: ${FIRST:-one}
    groups: [leaders]
    children: [voters]
  - name: two
provisioner:
  playbooks: {verify: "${MOLECULE_PROJECT_DIRECTORY}/checks.yml"}
  ansible_args: [--limit, leaders]
  inventory:
    hosts:
      proxies: {hosts: {p1: }}
    group_vars:
      ghosts: {a: 1}
scenario:
  test_sequence: [converge, side_effect reboot.yml]
`

func TestScenarioIsAnInventoryAndItsPlaybooks(t *testing.T) {
	root := testtree.Write(t, "-- "+settingsPath+" --\n"+whole+`-- .config/molecule/config.yml --
provisioner:
  playbooks: {converge: ../common.yml, verify: ../overridden.yml}
-- molecule/common.yml --
-- molecule/overridden.yml --
-- molecule/default/prepare.yml --
-- molecule/default/reboot.yml --
-- molecule/default/unused.yml --
-- checks.yml --
`)
	s, inv := load(t, root)
	if diff := cmp.Diff([]string{"ungrouped[two]", "leaders[one]", "voters[one]", "proxies[p1]"}, groups(inv)); diff != "" || s.Problem != "" {
		t.Error(s.Problem, diff)
	}
	want := []string{"molecule/default/prepare.yml", "molecule/common.yml", "checks.yml", "molecule/default/reboot.yml"}
	if diff := cmp.Diff(want, source.RelAll(root, s.Playbooks)); diff != "" {
		t.Error(diff)
	}
	if got := inv.Group("voters").Mentions[0].Span.Label(root); got != settingsPath+":4:16" {
		t.Errorf("voters is at %s", got)
	}
	if got := s.Args.Limit.Span().Label(root); got != settingsPath+":8:27" {
		t.Errorf("the limit is at %s", got)
	}
}

func TestLinksReplaceTheWrittenInventory(t *testing.T) {
	root := testtree.Write(t, "-- "+settingsPath+` --
provisioner:
  inventory:
    hosts: {lost: {hosts: {a: }}}
    links: {hosts: ../../prod/hosts, group_vars: ../../test/group_vars/}
-- prod/hosts --
[web]
w1
`)
	_, inv := load(t, root)
	if diff := cmp.Diff([]string{"ungrouped[]", "web[w1]", "test"}, append(groups(inv), source.RelAll(root, inv.VarsDirs)...)); diff != "" {
		t.Error(diff)
	}
}

func TestProblems(t *testing.T) {
	for text, want := range map[string]string{
		"platforms: [{name: $HOST}]":                            "the name on line 1 is not known",
		"platforms: [{name: a, groups: ['${G}']}]":              "the name on line 1 is not known",
		"platforms: [{name: a, node_groups: [b]}]":              "up to the driver",
		"platforms: [{name: a, groups: b}]":                     "not a list",
		"platforms: [":                                          "does not load",
		"driver: {name: default}":                               "no platforms",
		"provisioner: {inventory: {links: {hosts: gone}}}":      "is not there",
		"provisioner: {inventory: {hosts: {plugin: a.b.c}}}":    "not known until",
		"provisioner: {ansible_args: [--inventory=$ELSEWHERE]}": "is not there",
		"platforms: [{name: a}]\n-- molecule/default/prepare.yml --\nshell: echo b >> $MOLECULE_INVENTORY_FILE":                    "prepare.yml may add",
		"platforms: [{name: a}]\n-- molecule/default/create.yml --\ndest: '{{ molecule_ephemeral_directory }}/inventory/more.yml'": "create.yml may add",
	} {
		if s, _ := load(t, testtree.Write(t, "-- "+settingsPath+" --\n"+text)); !strings.Contains(s.Problem, want) {
			t.Errorf("%s: got %q, want %q", text, s.Problem, want)
		}
	}
}

func TestProjectOf(t *testing.T) {
	for path, want := range map[string]string{"/r/molecule/a/molecule.yml": "/r", "/r/molecule/a/b/molecule.yml": "/r", "/r/.github/workflows/molecule.yml": ""} {
		if got := projectOf(filepath.FromSlash(path)); got != filepath.FromSlash(want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(whole)
	root := testtree.Write(f, "-- "+settingsPath+" --\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "links") {
			t.Skip("a link could lead anywhere on the machine")
		}
		if err := os.WriteFile(filepath.Join(root, settingsPath), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if s, inv := load(t, root); s.Problem == "" && len(s.Inventory.Members) > 0 && inv.HostCount() == 0 && len(inv.Findings) == 0 {
			t.Error("platforms gave no host and no reason")
		}
	})
}
