package rewrite

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

const refused = "refused"

func open(t *testing.T, archive string) *project.Project {
	t.Helper()
	return resolve(t, archive)
}

func resolve(t *testing.T, archive string) *project.Project {
	t.Helper()
	root := testtree.Write(t, "-- ansible.cfg --\n"+archive)
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
	})
	if err != nil {
		t.Fatal(err)
	}
	return w.Projects[0]
}

// after returns the project as a fix leaves it.
func after(t *testing.T, p *project.Project, change *diag.Fix) source.FS {
	t.Helper()
	plan := patch.NewPlan(source.NewTree(source.Disk{}), p.Dir)
	if err := plan.Add(change); err != nil {
		t.Fatal(err)
	}
	return plan.FS()
}

func textAfter(t *testing.T, p *project.Project, change *diag.Fix, name string) string {
	t.Helper()
	if change == nil {
		return refused
	}
	text, err := after(t, p, change).ReadFile(filepath.Join(p.Dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(text), "\n")
}

func TestRenameEditsEachFormat(t *testing.T) {
	for name, c := range map[string]struct{ file, text, new, want string }{
		"INI": {
			"hosts.ini", "[a-b] # a-b\na-b-1\n[top:children]\na-b\n[a-b:vars]\nx=a-b", "a_b",
			"[a_b] # a-b\na-b-1\n[top:children]\na_b\n[a_b:vars]\nx=a-b",
		},
		"INI with an empty twin": {"hosts.ini", "[a-b]\nh\n[a_b]", "a_b", "[a_b]\nh\n[a_b]"},
		"INI under its twin":     {"hosts.ini", "[a-b]\nh\n[a_b:children]\na-b", "a_b", refused},
		"YAML": {
			"hosts.yml", "all:\n  children:\n    'a-b':\n      hosts: {h: }\n    top: {children: {a-b: }}", "a_b",
			"all:\n  children:\n    'a_b':\n      hosts: {h: }\n    top: {children: {a_b: }}",
		},
		"YAML with an empty twin": {
			"hosts.yml", "all:\n  children:\n    a-b:\n      hosts:\n        h:\n    a_b:\n      hosts: {}\n" +
				"    top:\n      children:\n        a-b:\n        a_b:", "a_b",
			"all:\n  children:\n    a_b:\n      hosts:\n        h:\n    top:\n      children:\n        a_b:",
		},
		"YAML with an empty twin first": {
			"hosts.yml", "a_b:\na-b:\n  hosts:\n    h:", "a_b", "a_b:\n  hosts:\n    h:",
		},
		"YAML whose twin has a comment": {"hosts.yml", "a-b:\n  hosts:\n    h:\na_b: # keep", "a_b", refused},
		"YAML whose twin has variables": {
			"hosts.yml", "a-b:\n  hosts:\n    h:\na_b:\n  vars:\n    x: 1", "a_b", refused,
		},
		"YAML whose twin merges another": {
			"hosts.yml", "e: &e\n  hosts:\n    g:\na-b:\n  hosts:\n    h:\na_b:\n  <<: *e", "a_b", refused,
		},
		"YAML with the key twice": {
			"hosts.yml", "a-b:\n  hosts:\n    g:\na-b:\n  hosts:\n    h:", "a_b", refused,
		},
		"a name that YAML reads as true": {"hosts.yml", "a-b:\n  hosts:\n    h:", "on", refused},
		"JSON": {
			"hosts.json", `{"all": {"children": {"a-b": {"hosts": {"h": null}}}}}`, "a_b",
			`{"all": {"children": {"a_b": {"hosts": {"h": null}}}}}`,
		},
		"TOML": {
			"hosts.toml", "[a-b.hosts]\nh = {}\n[a-b.vars]\nx = 1\n[top]\nchildren = ['a-b']", "a.b",
			"[\"a.b\".hosts]\nh = {}\n[\"a.b\".vars]\nx = 1\n[top]\nchildren = ['a.b']",
		},
		"TOML with accents": {"hosts.toml", "[a-b.hosts]\nh = {}", "é", "[\"é\".hosts]\nh = {}"},
		"TOML with a twin":  {"hosts.toml", "[a-b.hosts]\nh = {}\n[a_b.hosts]", "a_b", refused},
	} {
		t.Run(name, func(t *testing.T) {
			p := resolve(t, "-- inventory/"+c.file+" --\n"+c.text+"\n")
			got := textAfter(t, p, InventoriesOf(p).Rename(p.Inventories[0], "a-b", c.new).Fix, "inventory/"+c.file)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRenameTakesItsOwnVariablesAlong(t *testing.T) {
	const archive = `
-- inventory/prod/hosts.ini --
[NAME]
h peer="{{ groups['NAME'][0] }}"
-- inventory/prod/group_vars/NAME/main.yml --
target: NAME
label: a-b
-- inventory/prod/host_vars/h.yml --
peers: "{{ groups['NAME'] }}"
-- inventory/test/hosts.ini --
[a-b]
h
-- inventory/test/group_vars/a-b.yml --
-- site.yml --
- hosts: a-b
  tasks:
    - debug: {msg: "{{ groups[target] }}"}
`
	p := resolve(t, strings.ReplaceAll(archive, "NAME", "a-b"))
	want := open(t, strings.ReplaceAll(archive, "NAME", "a_b"))
	got := after(t, p, InventoriesOf(p).Rename(p.Inventories[0], "a-b", "a_b").Fix)
	if diff := cmp.Diff(testtree.Describe(source.Disk{}, want.Dir), testtree.Describe(got, p.Dir)); diff != "" {
		t.Error(diff)
	}
}

func usesOf(p *project.Project, name string) (uses []*playbook.Use) {
	for _, file := range p.Files {
		uses = append(uses, p.Index.Uses(file)...)
	}
	return slices.DeleteFunc(uses, func(use *playbook.Use) bool { return use.Name != name })
}

func TestInCodeQuotesToSuitTheYAML(t *testing.T) {
	const head = "- hosts: all\n  tasks:\n  - "
	for _, c := range []struct{ task, new, want string }{
		{`debug: {msg: "{{ groups.old }}"}`, "new", `debug: {msg: "{{ groups.new }}"}`},
		{`debug: {msg: "{{ groups.old[0] }}"}`, "a-b", `debug: {msg: "{{ groups['a-b'][0] }}"}`},
		{`debug: {msg: '{{ groups.old }}'}`, "a-b", `debug: {msg: '{{ groups["a-b"] }}'}`},
		{`debug: {msg: '{{ groups[''old''] }}'}`, "a-b", `debug: {msg: '{{ groups[''a-b''] }}'}`},
		{`debug: {msg: "{{ groups.old }}"}`, "items", `debug: {msg: "{{ groups['items'] }}"}`},
		{`debug: {msg: "{{ hostvars.old.x }}"}`, "h.example", `debug: {msg: "{{ hostvars['h.example'].x }}"}`},
		{"ping:\n    when: groups.old is defined", "1st", "ping:\n    when: groups['1st'] is defined"},
		{"shell: |\n      echo {{ groups.old }}", "a-b", "shell: |\n      echo {{ groups['a-b'] }}"},
		{"ping:\n    when: [groups.old is defined]", "a-b", refused},
		{`group_by: {key: "o{{ 'ld' }}"}`, "new", refused},
		{`debug: {msg: "{{ groups['old'] }}"}`, "it's", refused},
	} {
		p := open(t, "-- site.yml --\n"+head+c.task+"\n")
		got := strings.TrimPrefix(textAfter(t, p, InCode(usesOf(p, "old"), c.new).Fix, "site.yml"), head)
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.task, got, c.want)
		}
	}
}

func TestInCodeQuotesToSuitAnINIValue(t *testing.T) {
	for line, want := range map[string]string{
		`h x="{{ groups.old }}"`:            `h x="{{ groups['a-b'] }}"`,
		`h x='{{ groups.old }}'`:            `h x='{{ groups["a-b"] }}'`,
		`h x={{groups.old}}`:                refused,
		"h\n[g:vars]\nx = {{ groups.old }}": "h\n[g:vars]\nx = {{ groups['a-b'] }}",
	} {
		p := open(t, "-- inventory/hosts --\n[g]\n"+line+"\n")
		got := strings.TrimPrefix(textAfter(t, p, InCode(usesOf(p, "old"), "a-b").Fix, "inventory/hosts"), "[g]\n")
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestVarsEntryKeepsTheExtensionAndSparesATakenName(t *testing.T) {
	p := open(t, "-- hosts --\n[g]\nh\n-- group_vars/old.yaml --\n-- group_vars/taken/main.yml --\n")
	path := filepath.Join(p.Dir, "group_vars", "old.yaml")
	want := &diag.Fix{Moves: []diag.Move{{From: path, To: filepath.Join(p.Dir, "group_vars", "new.yaml")}}}
	if diff := cmp.Diff(want, VarsEntry(p, path, "old", "new").Fix); diff != "" {
		t.Error(diff)
	}
	if got := VarsEntry(p, path, "old", "taken").Fix; got != nil {
		t.Errorf("got %v for a name that is taken", got.Moves)
	}
}
