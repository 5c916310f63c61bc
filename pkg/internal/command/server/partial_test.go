package server

import (
	"context"
	"io"
	"log"
	"path/filepath"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

const twoProjects = `-- ansible.cfg --
-- one/ansible.cfg --
[defaults]
inventory = hosts
roles_path = ../common
-- one/hosts --
[web]
web1
-- one/site.yml --
- hosts: web
  roles: [base]
-- two/ansible.cfg --
[defaults]
inventory = hosts
roles_path = ../common
-- two/hosts --
[db]
db1
-- two/site.yml --
- hosts: db
  roles: [base]
- hosts: absent_in_two
-- common/base/tasks/main.yml --
- ping:
`

func TestAnEditChecksOnlyItsProject(t *testing.T) {
	root := testtree.Write(t, twoProjects)
	s := &server{
		Options: Options{Disk: source.Disk{}, Getenv: func(string) string { return "" }, Lowest: diag.Warning},
		log:     log.New(io.Discard, "", 0),
	}
	c, open := startChecker(t.Context(), root, nil, s.analyse, func() {}), buffers{}
	current := func() *analysis {
		a, err := c.current(context.Background())
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	missing := func(a *analysis) []string {
		return lists.Map(a.findings, func(f diag.Finding) string { return f.Name })
	}
	same(t, missing(current()), []string{"absent_in_two"})
	for _, step := range []struct {
		file, text string
		// checked is nil for all projects.
		checked, missing []string
	}{
		{"one/site.yml", "- hosts: web\n  roles: [base]\n- hosts: nowhere\n", []string{"one"},
			[]string{"nowhere", "absent_in_two"}},
		{"two/site.yml", "- hosts: db\n  roles: [base]\n", []string{"two"}, []string{"nowhere"}},
		{"common/base/tasks/main.yml", "- setup:\n", nil, []string{"nowhere"}},
		{"one/hosts", "[web]\nweb1\n[nowhere]\nweb1\n", []string{"one"}, []string{}},
	} {
		path := filepath.Join(root, step.file)
		open = open.with(path, &buffer{File: source.NewFile(path, step.text)})
		c.setBuffers(open, path, true)
		a := current()
		same(t, missing(a), step.missing)
		if same(t, a.whole == nil, step.checked == nil); step.checked != nil {
			same(t, lists.Map(a.projects, func(p *names.Project) string {
				return source.Rel(root, p.Dir)
			}), step.checked)
		}
	}
}

func TestRequestsAfterAnEditSeeAllProjects(t *testing.T) {
	e := edit(t, twoProjects)
	e.shows("two/site.yml:3 absent_in_two [unmatched-pattern]")
	e.put("one/site.yml", "- hosts: web\n- hosts: nowhere\n")
	e.shows("one/site.yml:2 nowhere [unmatched-pattern]", "two/site.yml:3 absent_in_two [unmatched-pattern]")
	at := object{"textDocument": e.document("two/site.yml"), "position": position{0, 10}}
	same(t, e.places("definition", at), []string{"two/hosts:1 db"})
}
