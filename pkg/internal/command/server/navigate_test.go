package server

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

const estate = `-- inventory/prod/hosts --
[web]
web[1:2]
[db]
db1
[shop:children]
web
-- inventory/prod/group_vars/web.yml --
port: 80
-- inventory/prod/host_vars/db1/main.yml --
port: 81
-- inventory/test/hosts --
[web]
t[01:40]
[db]
-- roles/app/defaults/main.yml --
port: 1
-- roles/app/tasks/main.yml --
- name: Open the port
  debug: msg="{{ port }} {{ item.port }} {{ hostvars['db1'].port }}"
  delegate_to: db1
  when: port > 1
-- site.yml --
- hosts: web
  vars: {port: 8080}
  roles: [app]
  tasks:
    - group_by: key=warmed
    - group_by: key=zone_{{ port }}
    - group_by: key=big
      when: ansible_memtotal_mb > 1
- hosts: warmed:db:!web1
- hosts: [big, zone_8080]
- hosts: we*
- hosts: nowhere
`

func (e *editor) places(method string, params object) []string {
	e.Helper()
	var found []location
	e.must(&found, "textDocument/"+method, params)
	return lists.Map(found, func(at location) string { return e.place(e.rel(at.URI), at.Range) })
}

const tasks = "roles/app/tasks/main.yml"

func TestDefinition(t *testing.T) {
	e := edit(t, estate)
	port := []string{"site.yml:2 port", "inventory/prod/host_vars/db1/main.yml:1 port",
		"inventory/prod/group_vars/web.yml:1 port", "roles/app/defaults/main.yml:1 port"}
	for _, c := range []struct {
		file, at string
		want     []string
	}{
		{"site.yml", "hosts: web‸", []string{"inventory/prod/hosts:1 web", "inventory/test/hosts:1 web"}},
		{"site.yml", "‸warmed:", []string{"site.yml:5 warmed"}},
		{"site.yml", "zone_80‸80", []string{"site.yml:6 zone_{{ port"}},
		{"site.yml", "!w‸eb1", []string{"inventory/prod/hosts:2 web[1:2]"}},
		{tasks, "to: d‸b1", []string{"inventory/prod/hosts:4 db1"}},
		{tasks, "{{ po‸rt", port},
		{tasks, "when: ‸port", port},
		{tasks, "].po‸rt", port},
		{"roles/app/defaults/main.yml", "po‸rt", port},
		{tasks, "item.po‸rt", []string{}},
		{tasks, "the po‸rt", []string{}},
	} {
		same(t, e.places("definition", e.at(c.file, c.at)), c.want)
	}
}

func TestReferences(t *testing.T) {
	e := edit(t, estate)
	at := e.at("inventory/test/hosts", "[w‸eb]")
	same(t, e.places("references", at), []string{"inventory/prod/group_vars/web.yml:1", "inventory/prod/hosts:6 web",
		"site.yml:1 web"})
	at = e.at(tasks, "to: d‸b1")
	at["context"] = object{"includeDeclaration": true}
	same(t, e.places("references", at), []string{"inventory/prod/host_vars/db1/main.yml:1",
		"inventory/prod/hosts:4 db1", tasks + ":2 db1", tasks + ":3 db1"})
}

func TestHover(t *testing.T) {
	e := edit(t, estate)
	for _, c := range []struct{ file, at, want string }{
		{"site.yml", "hosts: w‸eb", `group web
  inventory/prod: 2 hosts (web1, web2)
  inventory/test: 40 hosts (t[01:40])

comes from
  inventory/prod/hosts:1
  inventory/test/hosts:1`},
		{"site.yml", "w‸armed:", `group warmed
  inventory/prod: made by a run, with 2 hosts (web1, web2)
  inventory/test: made by a run, with 40 hosts (t[01:40])

comes from
  site.yml:5, at run time

the play gets
  inventory/prod: 2 hosts (web2, db1)
  inventory/test: 40 hosts (t[01:40])`},
		{"site.yml", "[b‸ig", `group big
  inventory/prod: made by a run, with maybe web1, web2
  inventory/test: made by a run, with maybe t[01:40]

comes from
  site.yml:7, at run time

the play gets
  inventory/prod: 2 hosts (web1, web2)
  inventory/test: 40 hosts (t[01:40])`},
		{"site.yml", "w‸e*", `the play gets
  inventory/prod: 2 hosts (web1, web2)
  inventory/test: 40 hosts (t[01:40])`},
		{"inventory/prod/hosts", "[d‸b]", `group db
  inventory/prod: 1 host (db1)
  inventory/test: empty

comes from
  inventory/prod/hosts:3
  inventory/test/hosts:3`},
		{tasks, "to: d‸b1", `host db1
  inventory/prod: in db
  inventory/test: missing: inventory/prod has it

comes from
  inventory/prod/hosts:4`},
		{tasks, "{{ po‸rt", `port in inventory/prod with site.yml
  8080 for 2 hosts (web1, web2), from site.yml:2

port in inventory/test with site.yml
  8080 for 40 hosts (t[01:40]), from site.yml:2

variable port, strongest first
  site.yml:2: play vars
  inventory/prod/host_vars/db1/main.yml:1: host
  inventory/prod/group_vars/web.yml:1: group web
  roles/app/defaults/main.yml:1: defaults of role app`},
		{"site.yml", "n‸owhere", `group nowhere
  inventory/prod: missing: nothing in the project defines it
  inventory/test: missing: nothing in the project defines it`},
		{tasks, "O‸pen", ``},
	} {
		var got hover
		e.must(&got, "textDocument/hover", e.at(c.file, c.at))
		same(t, got.Contents.Value, c.want)
	}
}
