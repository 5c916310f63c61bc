package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

func TestARegexThatRunsOutOfTimeIsUnchecked(t *testing.T) {
	t.Parallel()
	run := follow(t, "-- hosts.ini --\n[web]\n"+strings.Repeat("a", 60)+`
-- site.yml --
- hosts: ~a+
- hosts: web
  tasks:
    - group_by: key=looked_up
      when: inventory_hostname in query('inventory_hostnames', '~(?=a)(a+)+b')
    - group_by: key=tested
      when: inventory_hostname is match('(?=a)(a+)+b')
- hosts: ~(?=a)(a+)+b
`).run
	want := []string{
		"line 8 has a pattern whose hosts are not known, " +
			"since a regex that takes more than the limit of 1s is not supported",
		"line 4 takes more to evaluate than the limit of 100000 steps, or of 1s for regexes",
		"line 6 takes more to evaluate than the limit of 100000 steps, or of 1s for regexes",
	}
	got := lists.Map(run.Unchecked(), func(u diag.Unchecked) string { return u.Reason })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALoopThatIsCutShortIsUnchecked(t *testing.T) {
	t.Parallel()
	run := follow(t, `-- hosts.ini --
[web]
w1
-- site.yml --
- hosts: web
  tasks:
    - debug: {msg: "{{ groups[item] }}"}
      loop: "{{ ['web'] * 199 + ['web'] }}"
    - debug: {msg: "{{ groups[item] }}"}
      loop: "{{ ['web'] * 200 + ['gone'] }}"
`).run
	want := []string{"line 5 has a loop of which only the first 200 items are searched for failures"}
	got := lists.Map(run.Unchecked(), func(u diag.Unchecked) string { return u.Reason })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSearchForFailingValuesListsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	var manyHosts, manyValues strings.Builder
	var allDefined []string
	for i := range 250 {
		fmt.Fprintf(&manyHosts, "h%d own=%d\n", i, i)
	}
	for i := range 33 {
		fmt.Fprintf(&manyValues, "v%d=1\n", i)
		allDefined = append(allDefined, fmt.Sprintf("v%d == 1", i))
	}
	for _, c := range []struct{ name, hosts, tasks, want string }{
		{name: "a loop within the limit", tasks: `[{assert: {that: n > 0}, loop: "{{ range(200) | list }}"}]`},
		{
			name:  "a long loop",
			tasks: `[{assert: {that: n > 0}, loop: "{{ range(201) | list }}"}]`,
			want:  "has a loop of which only the first 200 items",
		},
		{
			name:  "a long template",
			tasks: `[{debug: {msg: "{% for i in range(9000) %}{{ [0, 1][n] }}{% endfor %}"}}]`,
			want:  "than the limit of 15000 steps",
		},
		{
			name:  "a long condition",
			tasks: `[{assert: {that: "range(90000) | list | sum > n"}}]`,
			want:  "than the limit of 100000 steps",
		},
		{
			name:  "a costly loop",
			tasks: `[{assert: {that: "range(9000) | list | sum > n"}, loop: "{{ range(100) | list }}"}]`,
			want:  "than the limit of 500000 steps",
		},
		{name: "many faults", hosts: manyHosts.String(), tasks: `[{assert: {that: own < 0}}]`, want: "or 200 faults"},
		{
			name:  "many suspects",
			hosts: "w1\n[all:vars]\n" + manyValues.String(),
			tasks: fmt.Sprintf(`[{when: [%s], block: [{assert: {that: false}}]}]`, strings.Join(allDefined, ", ")),
			want:  "more than the limit of 32 values",
		},
		{
			name:  "a fact of unknown name",
			tasks: `[{set_fact: {"{{ ansible_hostname }}": 1}}, {assert: {that: n > 1}}]`,
			want:  "sets a fact whose name is not known",
		},
		{
			name:  "such a fact with nothing to check after it",
			tasks: `[{assert: {that: n > 0}}, {set_fact: {"{{ ansible_hostname }}": 1}}]`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			hosts := "[web]\n" + c.hosts
			if c.hosts == "" {
				hosts += "w1 n=1\n"
			}
			r := follow(t, "-- hosts.ini --\n"+hosts+"-- site.yml --\n- hosts: web\n  tasks: "+c.tasks+"\n")
			r.follower.NewValueSearch(func(*project.Inventory) []string { return nil }).Failures(t.Context(), r.run)
			got := r.run.Unchecked()
			if len(got) != min(len(c.want), 1) || got != nil && !strings.Contains(got[0].Reason, c.want) {
				t.Errorf("not checked: %v, want %q", got, c.want)
			}
		})
	}
}
