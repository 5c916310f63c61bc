package refactor

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestTheWholeProjectIsCheckedOnlyIfAFixMayReachBeyondTheGivenPaths(t *testing.T) {
	const project = "-- ansible.cfg --\n-- prod/hosts --\n[db-nodes]\nd1\n-- prod/group_vars/db-nodes.yml --\na: 1\n" +
		"-- site.yml --\n- hosts: db_nodes\n"
	const staging = "-- staging/hosts --\n[db_nodes]\ns1\n"
	for name, c := range map[string]struct {
		files string
		link  bool
		want  bool
	}{
		"the other inventory has its own files": {files: staging},
		"it has the old name":                   {files: "-- staging/hosts --\n[db-nodes]\ns1\n", want: true},
		"it shares the variables that move":     {files: staging, link: true, want: true},
	} {
		root := testtree.Write(t, project+c.files)
		if c.link {
			testtree.Link(t, root, "staging/group_vars", "../prod/group_vars")
		}
		w, err := discover.Open(t.Context(), discover.Request{
			Tree: source.NewTree(source.Disk{}), Dir: root, Paths: []string{"prod"},
			Getenv: func(string) string { return "" },
		})
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := check.Run(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		rounds, err := (&fixer{ctx: t.Context(), first: w}).run(outcome)
		if err != nil {
			t.Fatal(err)
		}
		wide := rounds[0].start.wider[w.Root]
		if wide == nil || (wide.Outcome != nil) != c.want {
			t.Errorf("%s: the whole project is %+v; want it checked: %v", name, wide, c.want)
		}
	}
}
