package flow_test

import (
	"strings"
	"testing"
)

// TestCopiesOfATask runs one file of tasks twice. Only the second copy fails, so it must not be taken for the first.
func TestCopiesOfATask(t *testing.T) {
	const files = `-- look.yml --
- debug: msg="{{ groups[wanted | string][0] }}"
-- group_vars/all.yml --
wanted: web
-- host_vars/w2.yml --
wanted: "{{ 'gone' if per_host | default(false) else 'web' }}"
-- gone.yml --
wanted: gone
-- roles/plain/tasks/main.yml --
- import_role: name=look
-- roles/other/tasks/main.yml --
- import_role: name=look
-- roles/other/vars/main.yml --
wanted: gone
-- roles/public/vars/main.yml --
wanted: gone
-- roles/look/tasks/main.yml --
- debug: msg="{{ groups[wanted | string][0] }}"
-- site.yml --
`
	const fails = "sure gone at wanted | string"
	for play, want := range map[string]string{
		`hosts: w1, tasks: [LOOK, LOOK]`:                                               "",
		`hosts: w1, tasks: [LOOK, {LOOK, vars: {wanted: gone}}]`:                       fails,
		`hosts: w1, tasks: [LOOK, {block: [LOOK], vars: {wanted: gone}}]`:              fails,
		`hosts: w1, tasks: [LOOK, set_fact: {wanted: gone}, LOOK]`:                     fails,
		`hosts: w1, tasks: [LOOK, include_vars: gone.yml, LOOK]`:                       fails,
		`hosts: w1, tasks: [include_role: name=plain, include_role: name=other]`:       fails,
		`hosts: w1, tasks: [LOOK, include_role: name=public public=true, LOOK]`:        fails,
		`hosts: w1, vars: {wanted: gone}, tasks: [{LOOK, ignore_errors: true}, LOOK]`:  fails,
		`hosts: w1, vars: {wanted: gone}, tasks: [{LOOK, tags: never}, LOOK]`:          fails,
		`hosts: w1, vars: {wanted: gone}, tasks: [{LOOK, when: ansible_system}, LOOK]`: fails,
		`hosts: web, vars: {per_host: true}, tasks: [{LOOK, run_once: true}, LOOK]`:    fails,
		`hosts: w1, vars: {wanted: "{{ 'gone' if 'made' in groups else 'web' }}"}, ` +
			`tasks: [LOOK, group_by: key=made, LOOK]`: fails,
		`hosts: w1, tasks: [{include_tasks: look.yml, loop: [web], loop_control: &v {loop_var: wanted}},
    {include_tasks: look.yml, loop: [gone], loop_control: *v}]`: fails,
	} {
		site := "- {" + strings.ReplaceAll(play, "LOOK", "import_tasks: look.yml") + "}"
		if got := failuresOf(follow(t, smallInventory+files+site).run); got != want {
			t.Errorf("%s\n got %q\nwant %q", play, got, want)
		}
	}
}

// TestNeedsThroughTaskVars has a lookup reach a task only through the vars around it, at any depth.
func TestNeedsThroughTaskVars(t *testing.T) {
	const fails = "sure gone at gone"
	for play, want := range map[string]string{
		`tasks: [{debug: {msg: "{{ a }}"}, vars: {a: "{{ groups.gone }}"}}]`: fails,
		`tasks: [{block: [{debug: {msg: "{{ a }}"}, vars: {a: "{{ b }}"}}], ` +
			`vars: {b: "{{ groups.gone }}"}}]`: fails,
		`vars: {a: "{{ b }}", c: "{{ groups.gone }}"}, ` +
			`tasks: [{debug: {msg: "{{ a }}"}, vars: {b: "{{ c }}"}}]`: fails,
		`tasks: [{debug: {msg: "{{ query('dict', a) }}"}, ` +
			`vars: {a: {fine: "{{ 1 }}", b: ["{{ groups.gone }}"]}}}]`: fails,
		`tasks: [{debug: {msg: "{{ a }}"}, vars: {a: "{{ b }}", b: "{{ a }}{{ groups.gone }}"}}]`: fails,
		`tasks: [{ping: , vars: {a: "{{ groups.gone }}"}}, ` +
			`{debug: {msg: "{{ a }}"}, vars: {a: "{{ groups.web }}"}}]`: "",
	} {
		if got := failuresOf(follow(t, smallInventory+"-- site.yml --\n- {hosts: web, "+play+"}").run); got != want {
			t.Errorf("%s\n got %q\nwant %q", play, got, want)
		}
	}
}
