package refactor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
)

const config = "-- ansible.cfg --\n[defaults]\ninventory = hosts\n"

func renameIn(t *testing.T, root, old, new string) (*refactor.Renamed, error) {
	t.Helper()
	request := refactor.RenameRequest{Subject: rewrite.Subject{Old: old, New: new}}
	return refactor.Rename(t.Context(), open(t, root), request)
}

// withTask returns a playbook with one task, whose lines are separated by "; ", and then more files.
func withTask(task string, files ...string) string {
	parts := []string{"-- site.yml --\n- hosts: all\n  tasks:\n  - " + strings.ReplaceAll(task, "; ", "\n    ")}
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		parts = append(parts, "-- "+name+" --\n"+text)
	}
	return strings.Join(parts, "\n") + "\n"
}

// checkLeft renames in each project, and compares the first place that is left to check, or "" if all is proved.
func checkLeft(t *testing.T, inventory, old, new string, cases map[string]string) {
	for archive, want := range cases {
		root := testtree.Write(t, config+"-- hosts --\n"+inventory+archive)
		renamed, err := renameIn(t, root, old, new)
		must(t, err)
		got, why := "", ""
		if len(renamed.Blocked) > 0 {
			got, why = renamed.Blocked[0].Span.Place(root), renamed.Blocked[0].Message
		}
		if got != want || renamed.IsProved() != (want == "") {
			t.Errorf("%s\nleft %q (%s), want %q; proved: %v", archive, got, why, want, renamed.IsProved())
		}
	}
}

func TestAGroupsRenameIsCompleteOnlyIfNothingDependsOnTheName(t *testing.T) {
	const task, next, vars = "site.yml:3", "site.yml:4", "group_vars/all.yml"
	checkLeft(t, "[web]\nw1\n[db]\nd1\n", "web", "front", map[string]string{
		// The old name, where it may be the group.
		withTask(`ping:; when: group_names[0] != 'web'`):                                       next,
		withTask(`ping:; when: ansible_limit == 'web'`):                                        next,
		withTask(`copy: content="{{ groups | dict2items | selectattr('key', 'eq', x) }}"`):     task,
		withTask(`ping:; when: hostvars.values() | map(attribute='group_names') | first == x`): next,
		withTask(`shell: ansible web -m ping`):                                                 task,
		withTask(`copy: {dest: /tmp/i, content: "[web]"}`):                                     task,
		withTask(`awx.awx.job_launch: {limit: web}`):                                           task,
		withTask(`copy: content="{{ x | select | map('extract', groups) }}"`,
			vars+`=x: ["{{ a | d('web') | trim }}"]`): vars + ":1",
		withTask(`copy: content="{{ groups[t[env]] }}"`, vars+"=t: {prod: web}"):    vars + ":1",
		withTask(`copy: content="{{ groups[lookup('vars', n)] }}"`, vars+"=t: web"): vars + ":1",
		withTask(`group_by: key="{{ tier }}"; when: tier != 'web'`):                 next,
		withTask(`ping:`,
			"run.sh=for g in db web; do ansible-playbook site.yml -l \"!$g\"; done"): "run.sh:1",
		withTask(`ping:`, "run.sh=ansible-playbook site.yml -l \"$(cat list.txt)\"",
			"list.txt=web"): "list.txt:1",
		withTask(`ping:`, "Makefile=web:\n\tansible-playbook site.yml -l $@"):     "Makefile:1",
		withTask(`ping:`, "filter_plugins/f.py=def f(g): return g['web']"):        "filter_plugins/f.py:1",
		withTask(`ping:`, "awx/jobs.yml=- {name: Deploy, limit: web}"):            "awx/jobs.yml:1",
		withTask(`import_playbook: x`, "up.yml=- import_playbook: acme.infra.up"): "up.yml:1",

		// A value that is the group and something else too.
		withTask(`copy: content="{{ groups[t] }} {{ ports[t] }}"`, vars+"=t: web"):  vars + ":1",
		withTask(`copy: content="{{ groups[item] }}" dest={{ item }}; loop: [web]`): next,

		// Names as data.
		withTask(`include_vars: "{{ item }}.yml"; loop: "{{ group_names }}"`):              next,
		withTask(`debug: msg="{{ ports[group_names | first] }}"`):                          task,
		withTask(`copy: content="{% for g in groups %}{{ g }}{% endfor %}"`):               task,
		withTask(`copy: content="{{ hostvars[h].group_names | join }}"`):                   task,
		withTask(`copy: content="{{ group_names | reject('match', 'db') | first }}"`):      task,
		withTask(`copy: content="{{ group_names | intersect(['web', 'db']) | first }}"`):   task,
		withTask(`copy: content="{{ hostvars | json_query('*.group_names') }}"`):           task,
		withTask(`template: src=a.j2`, "templates/a.j2=\n{{ groups.keys() | join(',') }}"): "templates/a.j2:2",

		withTask(`ping:; when: hostvars[h].group_names | select('match', 'we') | list`): next,
		withTask(`ping:`, "c.yml=plugin: constructed\ngroups:\n  x: group_names[0] is match('w')",
			"run.sh=ansible-playbook -i hosts -i c.yml site.yml"): "c.yml:3",

		// Files that are found by the name, and tasks that work on the inventory.
		withTask(`ping:`, "group_vars/web.sops.yml=a: 1"):                                 "group_vars/web.sops.yml",
		withTask(`ping:`, "tests/test_a.py=testinfra_hosts = ['ansible://web']"):          "tests/test_a.py:1",
		withTask(`ini_file: {path: hosts, section: web}`):                                 task,
		withTask(`include_vars: {dir: group_vars, files_matching: web}`):                  task,
		withTask(`copy: content="{{ lookup('ini', 'a', section='web', file='hosts') }}"`): task,
		withTask(`include_vars: "group_vars/{{ t }}.yml"; when: t > x`, vars+"=t: web"):   vars + ":1",
		withTask(`lineinfile: {path: /etc/hosts, line: web}`):                             "",
		withTask(`ping:`, "group_vars/web.yml.bak=a: 1"):                                  "",

		// Values that are declared, and the names of roles.
		withTask(`debug: {var: "groups[t]"}`) + "  vars_prompt: [{name: t, default: web}]\n":                 next,
		withTask(`debug: {var: "groups[t]"}`) + "  vars_prompt: [{name: u, default: web}]\n":                 "",
		withTask(`import_role: {name: web}`, "roles/web/tasks/main.yml=- debug: {var: 'groups[role_name]'}"): task,
		withTask(`import_role: {name: r}`, "roles/r/tasks/main.yml=- debug: {var: 'groups[t]'}",
			"roles/r/meta/argument_specs.yml=argument_specs: {main: {options: {t: {choices: [web]}}}}",
		): "roles/r/meta/argument_specs.yml:1",

		// Look-alikes that are fine.
		withTask(`ping:`, ".github/workflows/a.yml=jobs:\n  web:\n    steps: []\n  b:\n    needs: [web]"): "",
		withTask(`service: {name: web}; tags: [web]; notify: web # web`):                                  "",
		withTask(`include_role: {name: web}`, "roles/web/tasks/main.yml=- name: web\n  ping:"):            "",
		withTask(`user: name="{{ u }}" group=web; when: env == 'web'`, vars+"=u: web"):                    "",
		withTask(`copy: content="{{ groups[t] }} {{ app }}"`, vars+"=t: web\napp: web"):                   "",
		withTask(`debug: msg="{{ t }} has {{ groups[t] }}"`, vars+"=t: web"):                              "",
		withTask(`debug: var=x; when: group_names | length > 1 and 'web' in group_names`):                 "",
		withTask(`debug: msg="{{ group_names | join(',') }}"`):                                            "",
		withTask(`copy: content="{{ groups[item] }}"; loop: "{{ group_names }}"`):                         "",
		withTask(`copy: content="{{ group_names | select('match', 'env_') | first }}"`):                   "",
		withTask(`copy: content="{{ item.groups | join }} {{ groups.values() | flatten }}"`):              "",
		withTask(`template: src=a.j2`, "templates/a.j2={# web #}upstream web { {{ a }} }"):                "",
		withTask(`ping:`, "Makefile=web:\n\tansible-playbook web.yml -t web # web"):                       "",
		withTask(`ping:`, "compose.yml=services: {web: {image: x}}", "app.js=web()", "README.md=web"):     "",
		withTask(`ping:`, "chart/Chart.yaml=name: x", "chart/values.yaml=web: {hosts: {a: }}"):            "",
	})
}

func TestAHostsRenameIsCompleteOnlyIfNothingDependsOnTheName(t *testing.T) {
	const task, next, vars = "site.yml:3", "site.yml:4", "group_vars/all.yml"
	checkLeft(t, "[app]\napp1 ansible_host=192.0.2.1\napp10\n", "app1", "core1", map[string]string{
		withTask(`ping:; when: "'app' in inventory_hostname"`):                                      next,
		withTask(`ping:; when: inventory_hostname is match('app')`):                                 next,
		withTask(`copy: content={{ inventory_hostname[-1] }}`):                                      task,
		withTask(`ping:; delegate_to: "app{{ n }}"`):                                                next,
		withTask(`copy: content="{{ ids[inventory_hostname] }}"`, vars+"=ids: {app1: 1}"):           "",
		withTask(`copy: content="{{ ids[env][inventory_hostname] }}"`, vars+"=ids: {a: {app1: 1}}"): vars + ":1",
		withTask(`copy: content="{{ groups.app | sort | first }}"`):                                 task,
		withTask(`copy: content="{{ groups.app | select('match', 'app') }}"`):                       task,
		withTask(`copy: src="{{ inventory_hostname }}.pem"`, "files/app1.pem=x"):                    "files/app1.pem",
		withTask(`uri: url={{ lead }}; delegate_to: "{{ lead }}"`, vars+"=lead: app1"):              vars + ":1",
		withTask(`ping:`, "in.sh=ssh app1"):                                                         "in.sh:1",

		withTask(`hostname: name={{ inventory_hostname }}`, "files/app10.pem=x"):   "",
		withTask(`ping:; when: inventory_hostname.endswith('1')`):                  "",
		withTask(`ping:; when: inventory_hostname in ['app1', 'app10']`):           "",
		withTask(`ping:; delegate_to: "{{ lead }}"`, vars+"=lead: app1"):           "",
		withTask(`copy: content={{ hostvars.app1.a }}`, "host_vars/app1.yml=a: 1"): "",
		withTask(`ping:`, "run.sh=ansible-playbook site.yml --limit 'app:!app1'"):  "",
	})
}

func TestARenamedHostStaysReachable(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\nh1 x=1\n[b]\nh1\n[all]\nh1":    "[a]\nn1 ansible_host=h1 x=1\n[b]\nn1\n[all]\nn1",
		"[a]\r\nh1:2222\r":                   "[a]\r\nn1:2222 ansible_host=h1\r",
		"[a]\nh1 ansible_host=h1":            "[a]\nn1 ansible_host=h1",
		"[a]\nh1 ansible_connection=local":   "[a]\nn1 ansible_connection=local",
		"a:\n  hosts:\n    h1: # c\n    h2:": "a:\n  hosts:\n    n1: # c\n      ansible_host: h1\n    h2:",
		"a:\n hosts:\n  h1:\n     x: 1":      "a:\n hosts:\n  n1:\n     ansible_host: h1\n     x: 1",
		"a: {hosts: {h1: , h2: }}":           "a: {hosts: {n1: {ansible_host: h1} , h2: }}",
		"a: {hosts: {h1: {x: 1}}}":           "a: {hosts: {n1: {ansible_host: h1, x: 1}}}",
		`{"a": {"hosts": {"h1": null}}}`:     "needs an ansible_host",
		"[a]\nh[1:3]":                        "is part of the range h[1:3]",
		"[a]\nh1\nh[1:3]":                    "would still have the host",
		"[a]\nh1\n[a:vars]\nansible_host={{ inventory_hostname }}.example.com": "is made from its name",
	} {
		root := testtree.Write(t, config+"-- hosts --\n"+text+"\n"+withTask("ping:"))
		renamed, err := renameIn(t, root, "h1", "n1")
		if err != nil {
			if strings.Contains(want, "n1") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\ngot %v, want %q", text, err, want)
			}
			continue
		}
		_, err = renamed.Plan.Apply(patch.Writer{})
		must(t, err)
		got, err := os.ReadFile(filepath.Join(root, "hosts"))
		must(t, err)
		if diff := cmp.Diff(want+"\n", string(got)); diff != "" || !renamed.IsProved() {
			t.Errorf("%s\nproved: %v; left %v\n%s", text, renamed.IsProved(), renamed.Blocked, diff)
		}
	}
}

func TestOthersFilesAreNeverWritten(t *testing.T) {
	const uses = `=- ping:` + "\n" + `  when: "'web' in group_names"`
	for archive, want := range map[string]string{
		withTask("ping:", "group_vars/web/.git/HEAD=", "group_vars/web/a.yml=a: 1"): "in another repository",
		withTask("import_role: {name: r}", "roles/r/tasks/main.yml"+uses,
			"roles/r/meta/.galaxy_install_info="): "in an installed role",
		withTask("import_tasks: up/t.yml", "up/t.yml"+uses,
			"up/.git=gitdir: ../.git/modules/up"): "in a submodule",
		withTask("ping:", "up/site.yml=- hosts: web", "up/.git/HEAD="):                         "in another repository",
		withTask("ping:", "up/site.yml=- hosts: web", "up/hosts=[web]\nu1", "up/.git/HEAD="):   "",
		withTask("ping:", "roles/r/tasks/main.yml"+uses, "roles/r/meta/.galaxy_install_info="): "",
	} {
		root := testtree.Write(t, config+"-- hosts --\n[web]\nw1\n"+archive)
		renamed, err := renameIn(t, root, "web", "front")
		switch {
		case want != "" && (err == nil || !strings.Contains(err.Error(), want)), want == "" && err != nil:
			t.Errorf("%s\ngot %v, want %q", archive, err, want)
		case want == "" && (!renamed.IsProved() ||
			!cmp.Equal(source.RelAll(root, renamed.Plan.Edited()), []string{"hosts"})):
			t.Errorf("%s\nedited %v, and left %v", archive, renamed.Plan.Edited(), renamed.Blocked)
		}
	}
}

func TestARoleInAToolsFolderStopsARename(t *testing.T) {
	root := testtree.Write(t, config+"roles_path = .ansible/roles\n-- hosts --\n[web]\nw1\n"+
		withTask(`import_role: {name: r}`, ".ansible/roles/r/tasks/main.yml=- debug: msg={{ groups.web }}"))
	if _, err := renameIn(t, root, "web", "front"); err == nil || !strings.Contains(err.Error(), ".ansible/roles/r") {
		t.Errorf("got %v, want a refusal that names the role", err)
	}
}

func TestARenameIsIncompleteIfATextFitsTheNameWithoutHoldingIt(t *testing.T) {
	const entry = "group_vars/web_eu/vault.yml=a: 1"
	checkLeft(t, "[web_eu]\nw1\n", "web_eu", "front", map[string]string{
		withTask(`ping:`, entry, "edit.sh=ansible-vault edit group_vars/web_*/vault.yml"): "edit.sh:1",
		withTask(`ping:`, entry, ".sops.yaml=- path_regex: group_vars/web_.*"):            ".sops.yaml:1",
		withTask(`ping:`, `run.py=os.system(f"ansible-playbook site.yml -l {app}_eu")`):   "run.py:1",
		withTask(`ping:`, `run.sh=for a in web db; do ansible "${a}_eu" -m ping; done`):   "run.sh:1",
		withTask(`ping:`, `filter_plugins/f.py=def f(v): return v["group_names"][0]`):     "filter_plugins/f.py:1",

		withTask(`ping:`, entry, "edit.sh=ansible-vault edit group_vars/*/vault.yml"):   "",
		withTask(`ping:`, entry, "edit.sh=# group_vars/web_*", "a.md=group_vars/web_*"): "",
		withTask(`ping:`, `run.py=os.system(f"ansible-playbook {a}.yml -l {b}_us")`):    "",
	})
}
