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
	return s, inventory.LoadGenerated(t.Context(), s.Inventory,
		inventory.Options{Tree: tree, Config: config, Dir: root})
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
	if diff := cmp.Diff([]string{"ungrouped[two]", "leaders[one]", "voters[one]", "proxies[p1]"},
		groups(inv)); diff != "" || s.Problem != "" {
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
    links: {hosts: ../../prod/hosts, group_vars: ../../test/settings/}
-- prod/hosts --
[web]
w1
-- test/settings/web.yml --
place: linked
-- test/host_vars/w1.yml --
place: not linked
`)
	_, inv := load(t, root)
	if diff := cmp.Diff([]string{"ungrouped[]", "web[w1]"}, groups(inv)); diff != "" {
		t.Error(diff)
	}
	if vars := inv.Variables("").Of(0); len(vars) != 1 || vars[0].Value != "linked" {
		t.Errorf("w1 has %v", vars)
	}
}

func TestVariablesRankAsFilesBesideTheInventory(t *testing.T) {
	_, inv := load(t, testtree.Write(t, "-- "+settingsPath+` --
platforms: [{name: one, groups: [web]}]
provisioner:
  inventory:
    hosts:
      web: {vars: {port: inline}}
    group_vars:
      all: {port: file}
      made: {tier: file}
    host_vars:
      added: {own: file}
`))
	if vars := inv.Variables("").Of(0); len(vars) != 1 || vars[0].Value != "file" {
		t.Errorf("group_vars/all must beat a group's inline variable, but the host has %v", vars)
	}
	if layers := inv.GroupLayers("", []string{"made"}); layers[len(layers)-1].Group != "made" {
		t.Errorf("a group that a run makes has no variables among %v", layers)
	}
	if vars := inv.InlineVars(); len(vars) != 2 || vars[1].Value != "file" {
		t.Errorf("the rules for unread variables see %v", vars)
	}
	if layers := inv.AddedHostLayers("", "added"); len(layers) != 1 {
		t.Errorf("a host that a run adds has the layers %v", layers)
	}
}

func TestInterpolation(t *testing.T) {
	for written, want := range map[string]string{
		"${UNSET:-web}": "web", "${UNSET-web}": "web", "${TIER:-web}": "db", "a_$TIER": "a_db", "${EMPTY:-web}": "web",
		"a${EMPTY-web}": "a", "${UNSET:-$TIER}": "db", "${MOLECULE_SCENARIO_NAME}_a": "default_a", "a$$TIER": "a$TIER",
	} {
		s, inv := load(t, testtree.Write(t, "-- .env.yml --\nTIER: db\nEMPTY: ''\n-- "+settingsPath+" --\n"+
			"platforms: [{name: one, groups: ["+written+"]}]\n"+
			"provisioner: {inventory: {host_vars: {one: {v: "+written+"}}}}"))
		if vars := inv.Variables("").Of(0); inv.Group(want) == nil || len(vars) != 1 || vars[0].Value != want {
			t.Errorf("%s gives the groups %v and the variables %v; %s", written, groups(inv), vars, s.Problem)
		}
	}
}

// createLikeTheManual builds an inventory from the platforms, in the way that Molecule's container examples do.
const createLikeTheManual = `- hosts: localhost
  vars:
    made: {all: {children: {spare: {hosts: {}}}}}
  tasks:
    - vars:
        part: |
          machines:
            hosts:
              "{{ item.name }}": {ansible_connection: docker}
      set_fact: {made: "{{ made | combine(part | from_yaml, recursive=true) }}"}
      loop: "{{ molecule_yml.platforms }}"
    - ansible.builtin.copy:
        dest: "{{ molecule_ephemeral_directory }}/inventory/made.yml"
        content: "{{ made | to_yaml }}"
`

func TestInventoryThatCreateWrites(t *testing.T) {
	read := func(create string) (*Scenario, *inventory.Inventory, string) {
		root := testtree.Write(t, "-- "+settingsPath+" --\nplatforms: [{name: one}, {name: two}]\n"+
			"-- molecule/default/create.yml --\n- import_playbook: ../common/make.yml\n"+
			"-- molecule/common/make.yml --\n"+create)
		s, inv := load(t, root)
		return s, inv, root
	}
	s, inv, root := read(createLikeTheManual)
	if diff := cmp.Diff([]string{"ungrouped[]", "spare[]", "machines[one two]"}, groups(inv)); diff != "" ||
		s.Problem != "" {
		t.Fatal(s.Problem, diff)
	}
	if got := inv.Group("machines").Mentions[0].Span.Label(root); got != "molecule/common/make.yml:7:11" {
		t.Errorf("machines is at %s", got)
	}
	for old, unknown := range map[string]string{
		"machines:": `"{{ item.tier }}":`, "molecule_yml.platforms": "servers", "ansible_connection": "peers",
		"| to_yaml": "| combine(more) | to_yaml", "made.yml": "group_vars/all.yml", "builtin.copy": "builtin.template",
	} {
		if s, _, _ := read(strings.Replace(createLikeTheManual, old, unknown, 1)); !strings.Contains(s.Problem,
			"make.yml may add") {
			t.Errorf("with %s the problem is %q", unknown, s.Problem)
		}
	}
}

func TestProblems(t *testing.T) {
	const (
		create  = "platforms: [{name: a}]\n-- molecule/default/create.yml --\n"
		prepare = "platforms: [{name: a}]\n-- molecule/default/prepare.yml --\n"
		role    = "- roles: [up]\n-- molecule/default/roles/up/tasks/main.yml --\n"
	)
	for _, c := range []struct{ text, want string }{
		{"platforms: [{name: $HOST}]", "the name on line 1 is not known"},
		{"platforms: [{name: a, groups: ['${G}']}]", "the name on line 1 is not known"},
		{"platforms: [{name: a, node_groups: [b]}]", "up to the driver"},
		{"platforms: [{name: a, groups: b}]", "not a list"},
		{"platforms: [", "does not load"},
		{"driver: {name: default}", "no platforms"},
		{"provisioner: {inventory: {links: {hosts: gone}}}", "does not exist"},
		{"provisioner: {inventory: {hosts: {plugin: a.b.c}}}", "not known until"},
		{"provisioner: {ansible_args: [--inventory=$ELSEWHERE]}", "does not exist"},
		{"ansible: {cfg: {defaults: {force_valid_group_names: always}}}", "changes the names"},
		{create + "- import_playbook: a.b.create", "was not read"},
		{create + role + "- shell: gen >$MOLECULE_INVENTORY_FILE", "main.yml may add"},
		{create + "dest: '{{ molecule_ephemeral_directory }}/inventory/more.yml'", "create.yml may add"},
		{prepare + "path: '{{ inventory_dir }}/own.yml'", "prepare.yml may add"},
		{prepare + "shell: echo b >> $MOLECULE_INVENTORY_FILE", "prepare.yml may add"},
		{prepare + "- import_playbook: a.b.site", ""},
	} {
		s, _ := load(t, testtree.Write(t, "-- "+settingsPath+" --\n"+c.text))
		if !strings.Contains(s.Problem, c.want) || c.want == "" && s.Problem != "" {
			t.Errorf("%s: got %q, want %q", c.text, s.Problem, c.want)
		}
	}
}

func TestProjectOf(t *testing.T) {
	for path, want := range map[string]string{"/r/molecule/a/molecule.yml": "/r", "/r/molecule/a/b/molecule.yml": "/r",
		"/r/.github/workflows/molecule.yml": ""} {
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
		if s, inv := load(t, root); s.Problem == "" && len(s.Inventory.Members) > 0 && inv.HostCount() == 0 &&
			len(inv.Findings) == 0 {
			t.Error("platforms gave no host and no reason")
		}
	})
}
