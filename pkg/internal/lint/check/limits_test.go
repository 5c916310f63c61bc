package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestCodePastALimitIsListedAsUnchecked(t *testing.T) {
	const play = "-- site.yml --\n- hosts: web\n  tasks:\n"
	const lookup = `"{{ groups.gone }}"`
	varsBomb := "a0: &a0 " + lookup + "\n" + testtree.Series(17, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n")
	for name, c := range map[string]struct{ files, path, limit string }{
		"aliases of tasks": {
			play + "  - &a0 {debug: msg=x}\n" + testtree.Series(16, "  - &a%[2]d {block: [*a%[1]d, *a%[1]d]}\n"),
			"site.yml", "50000 pieces",
		},
		"aliases in vars": {play + "  - include_vars: v.yml\n-- v.yml --\n" + varsBomb, "v.yml", "50000 pieces"},
		"aliases in group_vars": {
			play + "  - debug: msg={{ a17 }}\n-- group_vars/web.yml --\n" + varsBomb,
			"group_vars/web.yml", "50000 pieces",
		},
		"a long loop": {
			play + `  - {group_by: "key=g{{ item }}", loop: "{{ range(90000) | list }}"}`, "site.yml", "100000 steps",
		},
		"loops in loops": {
			play + "  - include_tasks: t0.yml\n" +
				testtree.Series(4, "-- t%d.yml --\n- {include_tasks: t%d.yml, loop: '{{ range(999) | list }}'}\n") +
				"-- t4.yml --\n- group_by: key=x", "t3.yml", "100000 steps",
		},
		"a chain of parents": {
			play + `  - {group_by: "key=g{{ item }} parents=g{{ item + 1 }}", loop: "{{ range(2000) | list }}"}`,
			"site.yml", "100000 steps",
		},
		"a template that includes itself": {
			play + "  - template: src=t.j2\n-- t.j2 --\n{% include 't.j2' %}{% include 't.j2' %}" + lookup,
			"site.yml", "100000 steps",
		},
		"deep includes": {
			play + "  - import_tasks: t0.yml\n" + testtree.Series(101, "-- t%d.yml --\n- import_tasks: t%d.yml\n"),
			"site.yml", "limit of 100",
		},
		"a role ended again and again": {
			play + "  - import_tasks: t0.yml\n" +
				testtree.Series(20, "-- t%[1]d.yml --\n[import_tasks: t%[2]d.yml, import_tasks: t%[2]d.yml]\n") +
				"-- t20.yml --\n- include_role: name=r\n-- roles/r/tasks/main.yml --\n- meta: end_role",
			"site.yml", "200000 tasks",
		},
		"a slow pattern": {
			"-- site.yml --\n- hosts: '{% for i in range(99999) %}{{ i }}{% endfor %}'", "site.yml", "100000 steps",
		},
		"a long pattern": {
			"-- site.yml --\n- hosts: " + testtree.Series(5001, "g%d:g%d:") + "web", "site.yml", "5000 names",
		},
		"a long expression": {
			play + "  - debug: msg={{ [" + testtree.Series(5001, "groups.g%d+groups.g%d,") + "] }}",
			"site.yml", "5000 names",
		},
		"many conditions": {
			play + "  - when:\n" + testtree.Series(5001, "    - groups.g%d or groups.g%d\n") + "    ping:",
			"site.yml", "5000 names",
		},
		"deep imports": {
			"-- site.yml --\n- import_playbook: p0.yml\n" +
				testtree.Series(101, "-- p%d.yml --\n- import_playbook: p%d.yml\n"),
			"site.yml", "limit of 100",
		},
		"many imports": {
			"-- site.yml --\n- import_playbook: p0.yml\n" +
				testtree.Series(16, "-- p%[1]d.yml --\n[import_playbook: p%[2]d.yml, import_playbook: p%[2]d.yml]\n") +
				"-- p16.yml --\n- hosts: web", "site.yml", "20000 plays",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := testtree.Write(t, "-- hosts.ini --\n[web]\nw1\n"+c.files)
			unchecked := lint(t, root, "-i", "hosts.ini", "-p", "site.yml").Unchecked
			if !slices.ContainsFunc(unchecked, func(u diag.Unchecked) bool {
				return source.Rel(root, u.Path) == c.path && strings.Contains(u.Reason, c.limit)
			}) {
				t.Errorf("got %q, want %q for %s", unchecked, c.limit, c.path)
			}
		})
	}
}

func TestInvalidHostNamesPastTheLimitAreStillListed(t *testing.T) {
	root := testtree.Write(t, "-- .invcheck.yml --\nversion: 1\n"+
		"host_names: [{groups: [nodes], pattern: '[a-z0-9]+', reason: r}]\n"+
		"-- hosts.ini --\n[nodes]\n"+testtree.Series(120, "N_%d_%d\n"))
	findings := lint(t, root).Findings
	if len(findings) != 100 || len(findings[99].Related) != 20 {
		t.Errorf("got %d findings, want 100 with 20 more places under the last", len(findings))
	}
}

func TestTooManyVariablesInsideAnInventoryAreListedAsUnchecked(t *testing.T) {
	t.Parallel()
	const limit = 150_000
	for count, isChecked := range map[int]bool{limit: true, limit + 1: false} {
		vars := testtree.Series(count, "v%d=%d\n")
		root := testtree.Write(t, "-- site.yml --\n- hosts: web\n-- hosts.ini --\n[web]\nw1\n[web:vars]\n"+vars)
		unchecked := lint(t, root, "-i", "hosts.ini", "-p", "site.yml").Unchecked
		isListed := slices.ContainsFunc(unchecked, func(u diag.Unchecked) bool {
			return source.Rel(root, u.Path) == "hosts.ini" && strings.Contains(u.Reason, "150000 variables")
		})
		if isListed == isChecked {
			t.Errorf("%d variables: listed as unchecked is %t", count, isListed)
		}
	}
}

func TestTooManyFindingsFailTheCheck(t *testing.T) {
	var archive strings.Builder
	archive.WriteString("-- hosts.ini --\n[web]\nw1\n-- site.yml --\n- hosts: web\n  tasks:\n" +
		testtree.Series(13, "  - {name: n%d, template: src=t%d.j2}\n"))
	for i := range 14 {
		fmt.Fprintf(&archive, "-- t%d.j2 --\n%s", i, testtree.Series(4000, "{{ groups.g%dx%d }}\n"))
	}
	root := testtree.Write(t, archive.String())
	request := discover.Request{Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: noEnv}
	w, err := discover.Open(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Run(t.Context(), w); err == nil || !strings.Contains(err.Error(), "the limit of 50000 findings") {
		t.Errorf("got the error %v", err)
	}
}
