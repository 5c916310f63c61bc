package server

import (
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// cluster has a side playbook that loads a role's defaults with include_vars, a sample and a Molecule scenario.
const cluster = `-- inventory/a-sample/hosts.ini --
[web]
-- inventory/a-sample/group_vars/web.yml --
port: 2
-- inventory/prod/hosts.ini --
[web]
web1
web2 port=82
web3
[db]
db1
[web:vars]
-- inventory/prod/group_vars/web.yml --
port: 80
db_password: hunter2
url: "http://web:{{ limit }}"
-- inventory/yaml/hosts.yml --
all:
  children:
    db:
      hosts:
        db9:
-- roles/app/defaults/main.yml --
port: 1
limit: 5
api_token: abcdef
unread: 1
-- roles/app/tasks/main.yml --
- debug: msg="{{ port }} {{ limit }} {{ api_token }} {{ db_password }} {{ url }}"
  register: result
- debug: msg="{{ result }} {{ item }} {{ inventory_hostname }} {{ hostvars['web1'].port }}"
  loop: "{{ range(wanted) }}"
-- roles/app/molecule/default/molecule.yml --
platforms:
  - {name: box, groups: [web]}
provisioner:
  inventory:
    host_vars:
      box: {port: 3}
-- roles/app/molecule/default/converge.yml --
- hosts: web
  roles: [app]
-- site.yml --
- hosts: web
  roles: [app]
-- report.yml --
- hosts: web
  tasks:
    - include_vars: roles/app/defaults/main.yml
`

func (e *editor) hoverText(file, at string) string {
	e.Helper()
	var got hover
	e.must(&got, "textDocument/hover", e.at(file, at))
	return got.Contents.Value
}

func TestHoverRanksAsTheMainPlaybookDoes(t *testing.T) {
	e := edit(t, cluster)
	want := `port in inventory/prod with site.yml
  80 for 2 hosts (web1, web3), from inventory/prod/group_vars/web.yml:1
  82 for 1 host (web2), from inventory/prod/hosts.ini:3

variable port, strongest first
  inventory/prod/hosts.ini:3: host
  inventory/prod/group_vars/web.yml:1: group web
  inventory/a-sample/group_vars/web.yml:1: group web
  roles/app/defaults/main.yml:1: defaults of role app`
	same(t, e.hoverText("inventory/prod/group_vars/web.yml", "po‸rt"), want)
	same(t, e.hoverText(tasks, "{{ po‸rt"), want+"\n  roles/app/molecule/default/molecule.yml:6: host")
}

func TestHoverMasksAndRenders(t *testing.T) {
	e := edit(t, cluster)
	const file = "inventory/prod/group_vars/web.yml"
	for at, want := range map[string]string{
		"db_‸password": `"***" for 3 hosts`,
		"u‸rl":         `"http://web:{{ limit }}" (renders as "http://web:5") for 3 hosts`,
	} {
		if got := e.hoverText(file, at); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("at %s, want %s and no secret in:\n%s", at, want, got)
		}
	}
}

func TestHoverWithoutInventory(t *testing.T) {
	e := edit(t, "-- site.yml --\n- hosts: web\n  vars: {port: 1}\n  tasks:\n    - debug: {var: port}\n")
	same(t, e.hoverText("site.yml", "w‸eb"), "")
	same(t, e.hoverText("site.yml", "var: p‸ort"),
		"port with site.yml\n  1 for any host, from site.yml:2\n\n"+
			"variable port, strongest first\n  site.yml:2: play vars")
}

func TestDefinitionsPutTheUsersInventoryFirst(t *testing.T) {
	e := edit(t, cluster)
	same(t, e.places("definition", e.at("site.yml", "w‸eb")), []string{
		"inventory/prod/hosts.ini:1 web", "inventory/a-sample/hosts.ini:1 web",
		"roles/app/molecule/default/molecule.yml:2 web",
	})
}

func TestReferencesOfVariable(t *testing.T) {
	e := edit(t, cluster)
	same(t, e.places("references", e.at("inventory/prod/group_vars/web.yml", "po‸rt")),
		[]string{tasks + ":1 port", tasks + ":3 port"})
	same(t, e.places("references", e.at(tasks, "wan‸ted")), []string{tasks + ":4 wanted"})
	at := e.at(tasks, "li‸mit")
	at["context"] = object{"includeDeclaration": true}
	same(t, e.places("references", at), []string{
		"roles/app/defaults/main.yml:2 limit", tasks + ":1 limit", "inventory/prod/group_vars/web.yml:3 limit",
	})
}

func TestCompletionOfVariables(t *testing.T) {
	offered := func(separator string) []string {
		return lists.Map([]string{
			`api_token% default "***" (role app)`, "db_password% no default", "limit% default 5 (role app)",
			"port% default 1 (role app)", "url% no default", "wanted% no default",
		}, func(line string) string { return strings.Replace(line, "%", separator, 1) })
	}
	const ini, yaml, vars = "inventory/prod/hosts.ini", "inventory/yaml/hosts.yml", "inventory/prod/host_vars/web1.yml"
	for _, c := range []struct {
		file, text string
		want       []string
	}{
		{vars, "limit: 1\r\npo‸\r\n", offered(": ")},
		{vars, "po‸: 1\n", offered("")},
		{vars, "limit: po‸\n", []string{}},
		{vars, "limit:\n  po‸\n", []string{}},
		{ini, "[web]\nweb1 limit='a b' po‸\n", offered("=")},
		{ini, "[web]\nweb1\n[web:vars]\n‸\n", offered("=")},
		{ini, "[web]\nweb1 # po‸\n", []string{}},
		{yaml, "all:\n  children:\n    web:\n      vars:\n        ‸\n      hosts:\n        w:\n", offered(": ")},
		{yaml, "web:\n  hosts:\n    w:\n      po‸:\n", offered("")},
	} {
		e := edit(t, cluster)
		var got completionList
		e.must(&got, "textDocument/completion", e.put(c.file, c.text))
		same(t, lists.Map(got.Items, func(item completionItem) string {
			return item.TextEdit.NewText + " " + item.Detail
		}), c.want)
	}
}
