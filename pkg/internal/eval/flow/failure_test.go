package flow_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

const smallInventory = "-- hosts.ini --\n[web]\nw1\nw2\n[empty]\n"

func describe(f *flow.Failure) string {
	level := [...]string{flow.Dormant: "dormant", flow.Possible: "possible", flow.Sure: "sure"}[f.Level]
	text := fmt.Sprintf("%s %s at %s", level, f.Group, f.Span.Text())
	if f.MinHosts > 0 {
		text += fmt.Sprintf(" below %d", f.MinHosts)
	}
	if f.Stop != nil {
		text += " by " + f.Stop.Module
	}
	if f.Unread != nil {
		text += " unless " + f.Unread.String()
	}
	return text
}

func failuresOf(run *flow.Run) string {
	var failures []string
	for _, f := range run.Failures {
		failures = append(failures, describe(f))
	}
	return strings.Join(failures, "; ")
}

// TestFailures holds what a recorded run cannot show: the group to blame, and how sure that is.
func TestFailures(t *testing.T) {
	const play = `-- site.yml --
- hosts: web
  vars:
    name: gone
    table: {a: "{{ groups.web }}", b: ["{{ groups.one }}"], c: "{{ groups.two[0] }}", ` +
		`d: "{{ groups.three | default([]) }}"}
  tasks: `
	for tasks, want := range map[string]string{
		`[{fail: , when: "'gone' not in groups"}]`:            "sure gone at gone by fail",
		`[{fail: , when: "groups[name] is undefined"}]`:       "sure gone at name by fail",
		`[{fail: , when: "name not in groups"}]`:              "sure gone at name by fail",
		`[{fail: , when: "groups.empty | length == 0"}]`:      "sure empty at empty below 1 by fail",
		`[{block: [fail: ], when: "not groups.get('gone')"}]`: "sure gone at gone by fail",
		`[assert: {that: ["'web' in groups", ` +
			`"groups.gone | default([]) | length > 2"]}]`: "sure gone at gone by assert",
		`[assert: {that: "'a' in groups or 'b' in groups"}]`: "sure a at a by assert; " +
			"sure b at b by assert",
		`[set_fact: {has: "{{ 'gone' in groups }}"}, assert: {that: has}]`: "sure gone at gone by assert",
		`[{block: [assert: {that: "'gone' in groups"}], ` +
			`when: ansible_os_family == 'x'}]`: "possible gone at gone by assert",

		`[{fail: , when: "'gone' in groups"}]`:                                        "",
		`[{fail: , when: "'gone' not in groups or name == 'gone'"}]`:                  "",
		`[{fail: , when: ["'gone' not in groups", name == 'other']}]`:                 "",
		`[{fail: , when: ["'gone' not in groups", ansible_os_family == 'x']}]`:        "",
		`[{fail: , when: "'gone' not in groups", ignore_errors: true}]`:               "",
		`[{block: [ping: ], rescue: [fail: ], when: "'gone' not in groups"}]`:         "",
		`[{assert: {that: "groups.web | length > 2"}, when: "'gone' not in groups"}]`: "",
		`[group_by: key=gone, assert: {that: "'gone' in groups"}]`:                    "",

		`[debug: "msg={{ table | own }}"]`:                        "possible one at one; possible two at two",
		`[debug: "msg={{ 1 | own(with=table.b) }}"]`:              "possible one at one",
		`[group_by: "key={{ groups.web[9223372036854775807] }}"]`: "sure web at web below 2147483647",
		`[debug: "msg={{ table.a | own }}"]`:                      "",

		`[import_role: name=lab.x.r, debug: "msg={{ groups.gone }}"]`: `possible gone at gone ` +
			`unless the role "lab.x.r"`,
		`[include_tasks: "{{ x }}.yml", debug: "msg={{ groups.empty[0] }}"]`: "possible empty at empty below 1 " +
			"unless a task file whose name is not known until the run",

		`[debug: "msg={{ groups.gone }}", import_role: name=lab.x.r]`:                          "sure gone at gone",
		`[{import_role: name=lab.x.r, when: "'x' in groups"}, debug: "msg={{ groups.gone }}"]`: "sure gone at gone",
		`[meta: refresh_inventory, debug: "msg={{ groups.gone[0] + groups.empty[0] }}"]`:       "",
	} {
		if got := failuresOf(follow(t, smallInventory+play+tasks).run); got != want {
			t.Errorf("%s\n got %q\nwant %q", tasks, got, want)
		}
	}
}

func TestPlaysKnowWhatWasNotRead(t *testing.T) {
	run := follow(t, smallInventory+`-- site.yml --
- {hosts: empty, roles: [unreached]}
- {hosts: web, roles: [first]}
- hosts: web
- import_playbook: lab.x.setup
- {hosts: web, tasks: [meta: refresh_inventory, import_role: name=last]}
- hosts: gone
`).run
	var got []string
	for _, play := range run.Plays {
		got = append(got, fmt.Sprint(play.Unread))
	}
	want := []string{"<nil>", "<nil>", `the role "first"`, `the playbook "lab.x.setup"`, "meta: refresh_inventory"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if last := run.Plays[4]; len(run.Unread) != 4 || last.Terms[0].Names != flow.Possible {
		t.Errorf("unread: %v; after a refresh, a new name is of level %d", run.Unread, last.Terms[0].Names)
	}
}

func TestAskingLeavesARunAsItIs(t *testing.T) {
	// Only Routes evaluates the last condition, since the name of its variable is computed.
	run := follow(t, smallInventory+`-- site.yml --
- hosts: web
  vars: {ab: "{{ groups.gone }}"}
  tasks: [{ping: , run_once: true, delegate_to: w2}, {ping: , delegate_to: w1, when: "lookup('vars', 'a' ~ 'b')"}]
`).run
	before := failuresOf(run)
	var askers sync.WaitGroup
	for range 4 {
		askers.Go(func() {
			if routes := run.Plays[0].Routes(t.Context()); len(routes) != 1 || routes[0].Targets[0].Host != "w2" {
				t.Errorf("routes: %v", routes)
			}
		})
	}
	if askers.Wait(); failuresOf(run) != before {
		t.Errorf("failures were %q, and are %q", before, failuresOf(run))
	}
}

// TestFailuresOutsideTasks holds what the recorder cannot: it connects locally, and has no answers from a run that
// aborts.
func TestFailuresOutsideTasks(t *testing.T) {
	const jump = `vars: {ansible_ssh_common_args: "-J {{ groups.bastion[0] }}"}, gather_facts: false`
	const python = `vars: {ansible_python_interpreter: "{{ groups.gone[0] }}"}, gather_facts: false`
	for play, want := range map[string]string{
		`hosts: empty, serial: "{{ groups.gone | length }}"`:                                 "sure gone at gone",
		`hosts: web, max_fail_percentage: "{{ groups.gone | default([]) | length }}"`:        "",
		`hosts: web, name: "for {{ groups.gone[0] }}"`:                                       "sure gone at gone",
		`hosts: web, tasks: [ping: ], ` + jump:                                               "sure bastion at bastion",
		`hosts: web, tasks: [{ping: , delegate_to: w2}], ` + jump:                            "sure bastion at bastion",
		`hosts: web, tasks: [{ping: , delegate_to: localhost}, local_action: ping], ` + jump: "",
		`hosts: web, tasks: [ping: ], connection: winrm, ` + jump:                            "",
		`hosts: localhost, tasks: [ping: ], ` + jump:                                         "",
		`hosts: web, ` + jump: "",
		`hosts: web, vars: {ansible_host: "{{ groups.gone[0] }}"}`: "possible gone at gone",
		`hosts: web, ` + python + `, tasks: [debug: ]`:             "",
		`hosts: web, ` + python + `, tasks: [ping: ]`:              "possible gone at gone",
	} {
		if got := failuresOf(follow(t, smallInventory+"-- site.yml --\n- {"+play+"}").run); got != want {
			t.Errorf("%s\n got %q\nwant %q", play, got, want)
		}
	}
}
