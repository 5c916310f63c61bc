package plan

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestSurveySaysOfEachHostWhatExplainingItAloneDoes(t *testing.T) {
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Getenv: func(string) string { return "" },
		Sources: []string{"hosts.ini"}, Playbooks: []string{"site.yml"}, Dir: testtree.Write(t, `
-- hosts.ini --
stray
[web]
web[1:4]
[db]
db1
web4
[load-balancers]
lb1
[prod:children]
web
db
-- site.yml --
- {hosts: late}
- hosts: prod
  tasks:
    - {group_by: {key: canaries, parents: risky}, when: inventory_hostname == 'web2'}
    - {group_by: {key: big}, when: ansible_facts.memtotal_mb > 4096}
    - add_host: {name: fresh, groups: db}
- {hosts: "web[0]"}
- {hosts: "all:!db"}
- {hosts: "web:&db"}
- {hosts: "big:risky"}
- {hosts: "db:load_balancers"}
- {hosts: "web*:!canaries", tasks: [group_by: {key: late}]}
`),
	})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := check.Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	r := Request{Workspace: w, Project: w.Projects[0], Outcome: outcome}
	survey := SurveyRun(t.Context(), r, outcome.Runs[0])
	for _, r.Host = range []string{"stray", "web1", "web2", "web3", "web4", "db1", "lb1", "fresh"} {
		alone, err := Run(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		h, _ := survey.Run.HostID(r.Host)
		var verdicts []Verdict
		for _, play := range survey.Plays {
			for _, shared := range play.Verdicts {
				if shared.Hosts.Has(h) {
					verdicts = append(verdicts, shared.Verdict)
				}
			}
		}
		if diff := cmp.Diff(alone.Host.Plays, verdicts); diff != "" {
			t.Errorf("%s: %s", r.Host, diff)
		}
		joined := slices.DeleteFunc(alone.Host.Groups, func(m Membership) bool { return m.Play == 0 })
		for _, shared := range survey.Joins {
			if slices.Contains(joined, shared.Membership) != shared.Hosts.Has(h) {
				t.Errorf("%s: %+v holds on one side only", r.Host, shared.Membership)
			}
			joined = slices.DeleteFunc(joined, func(m Membership) bool { return m == shared.Membership })
		}
		if len(joined) > 0 {
			t.Errorf("%s: the survey lacks %+v", r.Host, joined)
		}
	}
}
