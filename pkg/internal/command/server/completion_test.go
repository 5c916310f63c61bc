package server

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestSlots(t *testing.T) {
	const task = "- hosts: web\n  tasks:\n    - "
	// A want is what may stand there, and the text that a completion replaces.
	for _, c := range []struct{ file, text, want string }{
		{"site.yml", "- hosts: ‸", "groups hosts"},
		{"site.yml", "\ufeff---\r\n- name: a\r\n  hosts: db:&w‸eb.x:!y\r\n", "groups hosts web.x"},
		{"site.yml", "  - hosts: [db, 'w‸", "groups hosts w"},
		{"site.yml", "- hosts:\n  # why\n  - db\n  - w‸", "groups hosts w"},
		{"site.yml", "- hosts: >-\n    db,\n    ‸", "groups hosts"},
		{"site.yml", "- hosts: web\n  ‸", ""},
		{"site.yml", "- hosts: web\n- ‸", ""},
		{"site.yml", "- hosts:‸", ""},
		{"site.yml", "- hosts: web[‸", ""},
		{"site.yml", "- hosts: web # ‸", ""},
		{"site.yml", "- hosts: \"{{ ‸", ""},
		{"site.yml", "- hosts: web\n  vars:\n    hosts: ‸", ""},
		{"vars.yml", "hosts: ‸", ""},
		{"site.yml", task + "delegate_to: w‸", "hosts w"},
		{"site.yml", task + "delegate_to: \"{{ groups['‸'][0] }}\"", "groups"},
		{"site.yml", task + "debug: msg={{ groups.get(\"w‸", "groups w"},
		{"site.yml", task + "debug: msg={{ groups.w‸e.0 }}", "groups we"},
		{"site.yml", task + "debug: msg={{ groups[‸] }}", "groups '"},
		{"site.yml", task + "loop: '{{ groups[‸] }}'", `groups "`},
		{"site.yml", task + "debug: msg={{ groups[tie‸r] }}", ""},
		{"site.yml", task + "debug: msg={{ user.groups['‸", ""},
		{"site.yml", task + "name: Make the groups.‸", ""},
		{"site.yml", task + "debug: msg={{ hostvars['‸", "hosts"},
		{"site.yml", task + "when: \"'w‸' not in group_names\"", "groups w"},
		{"site.yml", task + "when:\n      - a and '‸' in groups", "groups"},
		{"site.yml", task + "when: \"'‸", "groups"},
		{"site.yml", task + "when: \"'‸' in groups['web']\"", "hosts"},
		{"site.yml", task + "when: a == '‸'", ""},
		{"site.yml", task + "when: \"'‸' in result.stdout\"", ""},
		{"site.yml", task + "when: inventory_hostname in ['a', '‸", "hosts"},
		{"site.yml", task + "when: group_names | intersect(['‸", "groups"},
		{"site.yml", task + "loop: \"{{ query('inventory_hostnames', 'db:!‸", "groups hosts"},
		{"site.yml", task + "ansible.builtin.add_host:\n        groups: db,‸", "groups"},
		{"site.yml", task + "group_by: key=a parents=‸", "groups"},
		{"site.yml", task + "user:\n        groups: ‸", ""},
		{"a.j2", "{% if '‸' %}", "groups"},
		{"a.j2", "{% for h in\n  groups.‸ %}", "groups"},
		{"hosts", "[a]\nx\n[b:children]\n# c\nw‸", "groups w"},
		{"hosts", "[w‸:vars]", "groups w"},
		{"hosts", "[a]\n‸", "hosts"},
		{"hosts", "[a]\nx ‸", ""},
		{"hosts", "[a:vars]\n‸", ""},
		{"ansible.cfg", "[defaults]\n‸", ""},
		{"hosts.toml", "[a]\nchildren = [\"b\", \"‸", "groups"},
		{"hosts.yml", "all:\n  children:\n    db:\n      hosts:\n        d1:\n    w‸", "groups w"},
		{"hosts.yml", "all:\n  hosts:\n    ‸", "hosts"},
		{"hosts.yml", "all:\n  children:\n    db:\n      ‸", ""},
	} {
		before, after, _ := strings.Cut(c.text, "‸")
		var got []string
		if s, ok := slotAt(source.NewFile(c.file, before+after), len(before)); ok {
			got = []string{map[bool]string{true: "groups"}[s.groups], map[bool]string{true: "hosts"}[s.hosts],
				s.name.Text(), s.quote}
		}
		if got := strings.Join(strings.Fields(strings.Join(got, " ")), " "); got != c.want {
			t.Errorf("%s: %q takes %q, want %q", c.file, c.text, got, c.want)
		}
	}
}

func (e *editor) completions(file, text string) (list completionList, labels string) {
	e.Helper()
	e.must(&list, "textDocument/completion", e.put(file, text))
	return list, strings.Join(lists.Map(list.Items, func(item completionItem) string { return item.Label }), " ")
}

func TestCompletion(t *testing.T) {
	const unsaved = "- hosts: web\n  tasks:\n    - add_host: name=spare groups=made-here\n" +
		"    - group_by: key=zone_{{ workers }}\n"
	for _, c := range []struct{ name, file, text, want string }{
		{"a pattern", "site.yml", site + "- hosts: we‸\n", "all db ungrouped warmed web db1 localhost web1 web2"},
		{"broken here", "site.yml", "- hosts: \"db:!‸\n  tasks: []\n" + unsaved,
			"all db made-here ungrouped web zone_4 db1 localhost spare web1 web2"},
		{"broken elsewhere", "site.yml", "- a: b: c\n- hosts: \"{{ groups['‸", "all db ungrouped warmed web"},
		{"an attribute", "site.yml", unsaved + "    - debug: msg={{ groups.‸ }}\n", "all db ungrouped web zone_4"},
		{"a new playbook", "new.yml", "- hosts: ‸", "all db ungrouped warmed web db1 localhost web1 web2"},
		{"children", "hosts", "[web]\nweb1\n[db]\ndb1\n[shop:children]\nwx‸\n", "all db shop ungrouped web"},
		{"no secret", "hosts", "[web]\nweb1\nansible_password=hunter2\n[db]\nd‸\n", "web1"},
		{"no slot", "site.yml", site + "- name: ‸", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, labels := edit(t, shop).completions(c.file, c.text)
			same(t, labels, c.want)
		})
	}
}

func TestCompletionInABrokenYAMLInventory(t *testing.T) {
	const groups = "all:\n  children:\n    web: {hosts: {web1: }}\n    shop:\n      children:\n        old:\n"
	_, labels := edit(t, "-- hosts.yml --\n-- site.yml --\n- hosts: web\n").completions("hosts.yml",
		groups+"        w‸\n    db: {hosts: {db1: }}\n")
	same(t, labels, "all db old shop ungrouped web")
}

func TestCompletionReplacesTheWholeName(t *testing.T) {
	e := edit(t, shop)
	list, _ := e.completions("site.yml", site+"- {name: 🚀, hosts: \"{{ groups['w‸x-y'] }}\"}")
	same(t, e.place("site.yml", list.Items[0].TextEdit.Range), "site.yml:7 wx-y")
}

func TestCompletionOnALargeFleet(t *testing.T) {
	e := edit(t, shop)
	e.put("hosts", "[web]\nweb[0000:4999]\n[db]\ndb1\n")
	list, _ := e.completions("site.yml", "- hosts: ‸")
	same(t, []any{len(list.Items), list.IsIncomplete, list.Items[0].Label}, []any{maxCompletions, true, "all"})
	_, labels := e.completions("site.yml", "- hosts: b4999‸")
	same(t, labels, "web4999")
}
