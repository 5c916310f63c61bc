package refactor_test

import "testing"

const (
	inTask, inNextLine = "site.yml:3", "site.yml:4"
	allVars            = "group_vars/all.yml"
	vaultText          = "$ANSIBLE_VAULT;1.1;AES256\n3333"
)

// lookingUp returns a project with one task that looks up the group which an expression names.
func lookingUp(expression string, files ...string) string {
	return withTask(`copy: {content: "{{ groups[`+expression+`] }}"}`, files...)
}

func TestAComputedNameCountsUnlessItIsKnownToDiffer(t *testing.T) {
	const loop = `copy: content="{{ groups[item] }}"; loop: `
	checkLeft(t, "[web_eu]\nweb-eu-1\n[db]\nd1\n", "web_eu", "front", map[string]string{
		lookingUp(`t | replace('-', '_')`, allVars+"=t: web-eu"):                            inTask,
		lookingUp(`t.replace('-', '_')`, allVars+"=t: web-eu"):                              inTask,
		lookingUp(`t | replace('us', 'eu')`, allVars+"=t: web_us"):                          inTask,
		lookingUp(`t | replace('-', '_')`):                                                  inTask,
		lookingUp(`t | lower`, allVars+"=t: WEB_EU"):                                        inTask,
		lookingUp(`t[:6]`, allVars+"=t: web_eu_west"):                                       inTask,
		lookingUp(`a ~ b`, allVars+"=a: web\nb: _eu"):                                       inTask,
		lookingUp(`t | to_group`, allVars+"=t: eu/web"):                                     inTask,
		lookingUp(`t | regex_replace('$', '_eu')`, allVars+"=t: web"):                       inTask,
		lookingUp(`inventory_hostname | regex_replace('-.$') | replace('-', '_')`):          inTask,
		lookingUp(`t`, allVars+"=t: \"{{ u | replace('-', '_') }}\"\nu: web-eu"):            allVars + ":1",
		lookingUp(`t.pool`, allVars+"=t:\n  a: 1\n  pool: web_{{ zone }}"):                  allVars + ":3",
		withTask(loop + `"{{ ['web'] | product(['eu']) | map('join', '_') }}"`):             inNextLine,
		withTask(loop+`"{{ t | map('replace', '-', '_') }}"`, allVars+"=t: [web-eu]"):       inNextLine,
		withTask(loop + `"{{ group_names | map('replace', 'db', 'x') }}"`):                  inNextLine,
		withTask(`ping:; when: t | replace('-', '_') in group_names`, allVars+"=t: web-eu"): inNextLine,
		withTask(`template: src=a.j2`,
			"templates/a.j2={% for g in t %}\n{{ groups[g | replace('-', '_')] }}{% endfor %}",
			allVars+"=t: [web-eu]"): "templates/a.j2:2",

		withTask(`add_host: name=x groups={{ t | replace('-', '_') }}`):                         inTask,
		lookingUp(`t | lower`, "run.sh=ansible-playbook site.yml -e t=WEB_EU"):                  inTask,
		lookingUp(`lookup('env', 'APP') | replace('-', '_')`):                                   inTask,
		lookingUp(`q('items', t | replace('-', '_'))[0]`):                                       inTask,
		lookingUp(`lookup('vars', 't')`, allVars+"=t: web_{{ zone }}"):                          allVars + ":1",
		withTask(`shell: ansible {{ t | replace('-', '_') }} -m ping`):                          inTask,
		withTask(`set_fact: g={{ t | replace('-', '_') }}`) + "  - debug: {var: 'groups[g]'}\n": inTask,
		withTask(`template: src=a.j2`,
			"templates/a.j2={% macro m(g) %}{{ groups[g] }}{% endmacro %}\n{{ m('web-eu' | to_group) }}",
		): "templates/a.j2:2",

		"-- site.yml --\n- hosts: \"db:{{ t | default('web-eu') | replace('-', '_') }}\"\n": "site.yml:1",

		lookingUp(`t | replace('-', '_')`, allVars+"=t: web-us"):             "",
		lookingUp(`t | regex_replace('-.*')`, allVars+"=t: db-1\nu: web-eu"): "",
		lookingUp(`'db_' ~ (t | replace('-', '_'))`):                         "",
		lookingUp(`t | lower`): "",
		lookingUp(`t.pool`, allVars+"=t: {pool: db, url: 'web_{{ zone }}'}"):          "",
		withTask(loop + `"{{ ['db'] | product(['eu']) | map('join', '_') }}"`):        "",
		withTask(loop+`"{{ a + b }}"`, allVars+"=a: [web_eu_west]\nb: [db]"):          "",
		withTask(loop + `"{{ t.split(',') }}"`):                                       "",
		withTask(`group_by: key="{{ ansible_distribution | replace(' ', '_') }}"`):    "",
		withTask(`copy: content="{{ t | replace('-', '_') }}"`, allVars+"=t: web-eu"): "",
	})
	checkLeft(t, "[web_eu]\nw1 t=web-eu u=db-1\n", "web_eu", "front", map[string]string{
		lookingUp(`t | replace('-', '_')`):                    inTask,
		lookingUp(`u | replace('-', '_')`):                    "",
		lookingUp(`u`, "group_vars/all/vault.yml="+vaultText): "",
		lookingUp(`inventory_dir | basename`):                 "",
	})
	checkLeft(t, "[host]\nw1\n", "host", "front", map[string]string{
		lookingUp(`(inventory_file | basename)[:4]`): inTask,
	})
	checkLeft(t, "[app]\napp1 ansible_host=192.0.2.1\n", "app1", "core1", map[string]string{
		withTask(`ping:; delegate_to: "{{ item }}"; with_sequence: count=2 format=app%d`):  "site.yml:5",
		withTask(`ping:; delegate_to: "{{ item }}"; with_sequence: count=2 format=db%02d`): "",
		withTask(`ping:; delegate_to: "db{{ item }}"; with_sequence: count=2 format=%02d`): "",
	})
	checkLeft(t, "[app]\napp1.example ansible_host=192.0.2.1\n", "app1.example", "core1", map[string]string{
		withTask(`ping:; delegate_to: "{{ a }}.{{ b }}"`, allVars+"=a: app1\nb: example"):         inNextLine,
		withTask(`ping:; delegate_to: "{{ t | replace('_', '.') }}"`, allVars+"=t: app1_example"): inNextLine,
		withTask(`ping:; delegate_to: "{{ item }}"; loop: "{{ groups.app[1:] + groups.all }}"`):   "",
		withTask(`ping:; delegate_to: "{{ t | replace('_', '.') }}"`, allVars+"=t: db1_example"):  "",
	})
}

func TestTheDryRunFindsTheOldNameWhereTheSearchCannot(t *testing.T) {
	const forced = "ansible.cfg=[defaults]\ninventory = hosts\nforce_valid_group_names = silently"
	checkLeft(t, "[web_eu]\nw1\n[db]\nd1\n", "web_eu", "front", map[string]string{
		lookingUp(`t | reverse`, allVars+"=t: ue_bew"):                       inTask,
		lookingUp(`t.g`, allVars+"=t: '{{ dict(g=u | lower) }}'\nu: WEB_EU"): inTask,
		withTask(`group_by: key={{ t }}`, allVars+"=t: web-eu", forced):      inTask,

		lookingUp(`t | reverse`, allVars+"=t: bd"):              "",
		withTask(`group_by: key={{ t }}`, allVars+"=t: web-eu"): "",
	})
}

func TestAPathThatAVariableCompletesMayLeadToTheGroupsVariables(t *testing.T) {
	const entry = "group_vars/web_eu.yml=a: 1"
	checkLeft(t, "[web_eu]\nw1\n", "web_eu", "front", map[string]string{
		withTask(`include_vars: group_vars/web_{{ zone }}.yml`, entry): inTask,
		withTask(`ping:`, entry, "run.sh=cat group_vars/web_$1.yml"):   "run.sh:1",

		withTask(`include_vars: group_vars/db_{{ zone }}.yml`, entry): "",
		withTask(`ping:`, entry, "run.sh=cat group_vars/$1.yml"):      "",
	})
}

func TestAGroupThatOnlyAFactNamesCannotBeRenamed(t *testing.T) {
	const play = "- hosts: Debian\n"
	checkLeft(t, "[web]\nw1\n", "Debian", "deb", map[string]string{
		withTask(`group_by: key="{{ ansible_distribution }}"`) + play:    inTask,
		withTask(`group_by: key="os_{{ ansible_distribution }}"`) + play: "",
	})
}

func TestWhatCannotBeReadCountsIfTheFilesShowThatItMayHoldTheName(t *testing.T) {
	const vault, play = "group_vars/all/vault.yml=" + vaultText, "-- site.yml --\n- hosts: '{{ t }}'\n"
	const role = "-- site.yml --\n- hosts: all\n  roles:\n  - role: acme.proxy\n"
	const reader = "  tasks: [copy: {content: '{{ app }}'}]\n-- " + allVars + " --\napp: web\n"
	checkLeft(t, "[web]\nw1\n[db]\nd1\n", "web", "front", map[string]string{
		lookingUp(`t`, vault): inTask,
		lookingUp(`t`, vault, "group_vars/all/vars.yml=t: '{{ vault_t }}'"): "group_vars/all/vars.yml:1",
		lookingUp(`t`, allVars+"=t: !vault $ANSIBLE_VAULT;1.1"):             allVars + ":1",

		play + "  vars_files: [s.yml]\n-- s.yml --\n" + vaultText: "site.yml:1",

		withTask(`ping:`, "more="+vaultText, "run.sh=ansible-playbook -i hosts -i more site.yml"): "more",

		lookingUp(`t`) + "  vars_files: [s.yml]\n-- s.yml --\n" + vaultText:            inTask,
		lookingUp(`t`, "b.yml=- {hosts: db, vars_files: [s.yml]}", "s.yml="+vaultText): "",

		role + "    backend: web\n":                          inNextLine,
		role + "    vars: {backend: '{{ app }}'}\n" + reader: allVars + ":1",
		role + "-- " + allVars + " --\nproxy_pools: [web]\n": allVars + ":1",

		lookingUp(`t`):                                                 "",
		lookingUp(`t | default('db')`, vault):                          "",
		lookingUp(`t`, vault, "group_vars/all/vars.yml=t: db"):         "",
		lookingUp(`t.pool`, allVars+"=t: {pool: db, key: !vault abc}"): "",
		play + "-- group_vars/all/vault.yml --\n" + vaultText:          "",
		role + "    root: /srv/web\n":                                  "",
		role + reader:                                                  "",
	})
}

func TestFilesThatNoRunIsSeenToReadMayDependOnTheName(t *testing.T) {
	const entry, hook = "group_vars/web/vault.yml=a: 1", ".git/hooks/pre-push"
	const plugin = "vars_plugins/p.py=class VarsModule(Base):\n  def get_vars(self, loader, path, entities):\n    "
	checkLeft(t, "[web]\nw1\n", "web", "front", map[string]string{
		withTask(`ping:`, plugin+"return load(e.name for e in entities)"):                "vars_plugins/p.py:3",
		withTask(`template: src={{ x }}`, "conf/a.j2={{ ports[group_names[0]] }}"):       "conf/a.j2:1",
		withTask(`template: src={{ x }}`, "files/a.conf={{ group_names | join }}"):       "files/a.conf:1",
		withTask(`ping:`, hook+"=#!/bin/sh\nansible-playbook site.yml --check -l web"):   hook + ":2",
		withTask(`ping:`, entry, hook+"=#!/bin/sh\ngrep VAULT group_vars/web/vault.yml"): hook + ":2",
		withTask(`ping:`, entry, ".dockerignore=*.log\n**/web"):                          ".dockerignore:2",
		withTask(`ping:`, entry, ".dockerignore=group_vars/w*/vault.yml"):                ".dockerignore:1",
		withTask(`ping:`, entry, ".gitattributes=*/we?/** filter=git-crypt"):             ".gitattributes:1",
		withTask(`ping:`, entry, ".gitignore=web/"):                                      ".gitignore:1",

		withTask(`ping:`, "ansible.cfg=[defaults]\ninventory = hosts\nvars_plugins_enabled = acme.cmdb"): "ansible.cfg",

		withTask(`ping:`, plugin+"return {'version': 1}"):                                     "",
		withTask(`template: src={{ x }}`, "conf/a.j2={{ 'db' in group_names }}"):              "",
		withTask(`ping:`, "README.md={{ group_names[0] }}"):                                   "",
		withTask(`ping:`, hook+".sample=#!/bin/sh\nansible web -m ping"):                      "",
		withTask(`ping:`, entry, ".dockerignore=web\n**/vault.yml\ngroup_vars/web/vault.yml"): "",
		withTask(`ping:`, entry, ".gitattributes=group_vars/web/** filter=git-crypt\n* text"): "",
	})
}
