package flow_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes a project in which the same tasks run again and again, each time with other variables around them.
type generator struct {
	*rand.Rand
	strings.Builder
}

// randomProject returns a txtar archive with two inventories, two playbooks, and two runs that have -e.
func randomProject(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, name := range []string{"one", "two"} {
		g.inventory(name)
	}
	g.line("-- ansible.cfg --\n[defaults]\nroles_path = roles")
	g.line("-- .invcheck.yml --\nversion: 1\nruns:")
	for _, inventory := range []string{"one", "two"} {
		for _, playbook := range []string{"site", "other"} {
			g.line("  - {inventory: inventories/%s/hosts.ini, playbooks: [%s.yml]}", inventory, playbook)
		}
		g.line(
			"  - {inventory: inventories/%s/hosts.ini, playbooks: [site.yml], extra_vars: {%s}}",
			inventory,
			g.variable(),
		)
	}
	for _, role := range []string{"left", "right"} {
		g.line("-- roles/%s/defaults/main.yml --\n{%s}", role, g.variables(4))
		g.line("-- roles/%s/tasks/main.yml --", role)
		g.tasks(2, 1, "")
		g.line("- import_tasks: ../../../common.yml")
	}
	g.line("-- a.yml --\n{%s}\n-- b.yml --\n{%s}", g.variables(2), g.variables(2))
	g.line("-- templates/page.j2 --\n{%% for key in [name, 'web'] %%}{{ %s }}{%% endfor %%}", g.expression())
	g.line("-- common.yml --")
	g.tasks(3, 0, "")
	g.line("-- common.yml --")
	g.play()
	for _, name := range []string{"site", "other"} {
		g.line("-- %s.yml --", name)
		g.play()
		g.line("- import_playbook: common.yml\n  vars: {%s}", g.variables(g.IntN(2)))
		g.play()
	}
	return g.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) group() string { return g.pick("web", "web", "db", "db", "made", "absent") }

func (g *generator) inventory(name string) {
	g.line("-- inventories/%s/hosts.ini --", name)
	for _, group := range []string{"web", "db"} {
		g.line("[%s]", group)
		for _, host := range []string{"h1", "h2", "h3", "h4"} {
			if !g.oneIn(3) {
				g.line("%s %s", host, g.pick("", "", "", "flag=False", "flag=no", "name=absent", "size=9", "name=db"))
			}
		}
	}
	for _, group := range []string{"all", "web", "made"} {
		g.line("-- inventories/%s/group_vars/%s.yml --\n{%s}", name, group, g.variables(3))
	}
}

func (g *generator) variables(count int) string {
	var all []string
	seen := map[string]bool{}
	for range count {
		v := g.variable()
		if name, _, _ := strings.Cut(v, ":"); !seen[name] {
			seen[name], all = true, append(all, v)
		}
	}
	return strings.Join(all, ", ")
}

func (g *generator) variable() string {
	switch g.IntN(8) {
	case 0, 1:
		return "name: " + g.pick(g.group(), g.group(), g.group(), `"{{ item | default('db') }}"`)
	case 2:
		return "flag: " + g.pick("true", "true", "false", `"false"`, `"{{ 'db' in group_names }}"`)
	case 3:
		return "size: " + g.pick("1", "2", "9", "v2")
	case 4:
		return "table: " + g.pick("{web: 1, db: 2}", "{web: 1}", `{web: "{{ groups[name] }}", db: 2}`)
	case 5:
		return "list: " + g.pick("[web, db]", "[web, absent]", "{web: 1}", "[]")
	case 6:
		return "side: " + g.pick("a", "b")
	}
	return fmt.Sprintf(
		`alias: "{{ %s }}"`,
		g.pick("name", "groups[name]", "table[name]", "table.db", "inventory_hostname"),
	)
}

func (g *generator) expression() string {
	return g.pick(
		"groups[name]",
		"groups[name][1]",
		"groups."+g.group(),
		"alias",
		"table[name]",
		"table.db",
		"table.web",
		"elsewhere",
		"groups[item | default('web')]",
		"hostvars[groups.db[0]].alias",
		"hostvars[groups.web[0]].ansible_fqdn",
		"groups[name] if flag else 1",
		"size is version('2', '>')",
		"groups[hostvars.h1.name | default('db')]",
	)
}

func (g *generator) condition() string {
	return g.pick(
		"flag", "not flag", "size != 9", "name in groups", "name in list", "'"+g.group()+"' in group_names",
		"inventory_hostname == groups.web[0]", "ansible_os_family == 'Debian'", "flag | default(true) | bool",
	)
}

func (g *generator) play() {
	g.line("- hosts: %s", g.pick("all", "all", "web", "db", "web:!db", "made:db", "web[0]"))
	g.line("  gather_facts: %v\n  vars: {%s}", g.oneIn(4), g.variables(g.IntN(3)))
	if g.oneIn(4) {
		g.line(`  vars_files: ["{{ side | default('a') }}.yml"]`)
	}
	if g.oneIn(6) {
		g.line(`  environment: {X: "{{ %s }}"}`, g.expression())
	}
	if g.oneIn(2) {
		g.line("  roles: [{role: left, %s}, right]", g.variable())
	}
	g.line("  tasks:")
	g.tasks(4, 2, "    ")
}

// tasks writes count tasks. At depth 1 they may read common.yml or be blocks, and at depth 2 they may call roles.
func (g *generator) tasks(count, depth int, indent string) {
	for range count {
		isBlock := depth > 0 && g.oneIn(6)
		action, mayLoop := "block:", false
		if !isBlock {
			action, mayLoop = g.action(depth)
		}
		if g.line("%s- %s", indent, action); isBlock {
			g.tasks(2, depth, indent+"    ")
		}
		keyword := func(n int, format string, args ...any) {
			if g.oneIn(n) {
				g.line(indent+"  "+format, args...)
			}
		}
		keyword(4, `when: "%s"`, g.condition())
		keyword(4, "vars: {%s}", g.variable())
		keyword(15, "ignore_errors: true")
		keyword(15, "run_once: true")
		keyword(25, "tags: never")
		keyword(20, `delegate_to: "{{ %s }}"`, g.pick("groups[name][0]", "'h1'"))
		if mayLoop {
			keyword(
				4,
				"%s",
				g.pick(`loop: "{{ list }}"`, `loop: "{{ list }}"`, "loop: [web, absent]", `with_dict: "{{ size }}"`),
			)
		}
	}
}

func (g *generator) action(depth int) (action string, mayLoop bool) {
	switch n := g.IntN(9 + 4*depth); {
	case n < 3:
		return fmt.Sprintf(`command: "echo {{ %s }}"`, g.expression()), true
	case n == 3:
		return "template: {src: page.j2, dest: /tmp/page}", true
	case n == 4:
		return fmt.Sprintf(`assert: {that: "%s"}`, g.condition()), true
	case n == 5:
		return fmt.Sprintf("set_fact: {%s}", g.variable()), true
	case n == 6:
		return g.pick("group_by: {key: made}", "add_host: {name: h9, groups: made}", "include_vars: b.yml"), false
	case n == 7:
		return g.pick("setup: {}", "command: /bin/true", "command: /bin/true", "fail: {msg: stop}"), false
	case n == 8:
		return fmt.Sprintf(`debug: {msg: "{{ %s }}"}`, g.expression()), true
	case n < 11:
		return "import_tasks: \"{{ playbook_dir }}/common.yml\"", false
	case n < 13:
		return "include_tasks: \"{{ playbook_dir }}/common.yml\"", true
	case n < 15:
		return fmt.Sprintf("include_role: {name: %s, public: %v}", g.pick("left", "right"), g.oneIn(3)), true
	}
	return g.pick("import_role: {name: left}", "import_role: {name: right}", "meta: end_host"), false
}
