package flow_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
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
