package playbook_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// link returns the body of the first play of plays/site.yml.
func link(root string) *playbook.Body {
	search := playbook.Search{
		Dir:             root,
		RolesPath:       []string{filepath.Join(root, "shared")},
		CollectionsPath: []string{filepath.Join(root, "installed")},
	}
	library := playbook.NewLibrary(source.NewTree(source.Disk{}))
	program := playbook.NewLinker(library, search).Program(filepath.Join(root, "plays/site.yml"))
	return program.Body(program.Plays[0].Play)
}

func TestRoleSearch(t *testing.T) {
	const installed = "installed/ansible_collections/acme/kit/roles/r"
	const beside = "plays/collections/ansible_collections/acme/kit/roles/r"
	// The first of the folders is the one to find.
	for _, c := range []struct{ play, folders string }{
		{"roles: [r]", "plays/roles/r shared/r plays/r"},
		{"roles: [r]", "shared/r plays/r roles/r"},
		{"roles: [r]", "plays/r roles/r"},
		{"roles: [r]", "roles/r"},
		{"roles: [../other/r]", "other/r"},
		{"roles: ['{{ playbook_dir }}/own/r']", "plays/own/r"},
		{"tasks: [include_role: name=a/r]", "plays/roles/a/r plays/roles/r"},
		{"roles: [acme.kit.r]", installed + " plays/roles/r"},
		{"roles: [acme.kit.r]", beside + " " + installed},
		{"roles: [r], collections: [acme.kit]", installed + " plays/roles/r"},
		{"roles: [r], collections: [acme.absent]", "plays/roles/r " + installed},
		{"roles: [own.kit.r]", "roles/r plays/roles/r"},
	} {
		archive := "-- galaxy.yml --\n{namespace: own, name: kit}\n" +
			"-- plays/site.yml --\n- {hosts: all, " + c.play + "}\n"
		folders := strings.Fields(c.folders)
		roles := lists.Map(folders, func(dir string) string { return "-- " + dir + "/tasks/main.yml --\n" })
		root := testtree.Write(t, archive+strings.Join(roles, ""))
		if body := link(root); len(body.Roles) != 1 || source.Rel(root, body.Roles[0].Dir) != folders[0] {
			t.Errorf("%s among %s: got %v, unchecked %v", c.play, c.folders, body.Roles, body.Unchecked)
		}
	}
}

func TestIncludes(t *testing.T) {
	chain := func(n int, task string) (files string) {
		for i := range n {
			files += fmt.Sprintf("-- plays/t%d.yml --\n%s", i, strings.ReplaceAll(task, "NEXT", fmt.Sprint(i+1)))
		}
		return files + fmt.Sprintf("-- plays/t%d.yml --\n- ping:\n", n)
	}
	const next = "- import_tasks: tNEXT.yml\n"
	for name, c := range map[string]struct {
		files     string
		steps     int
		unchecked string
	}{
		"at the limit of depth":   {chain(99, next), 101, ""},
		"past the limit of depth": {chain(100, next), 101, "nests roles and includes deeper than the limit of 100"},
		"past the limit of tasks": {
			chain(30, next+next), 200_000,
			"has a play of more than the limit of 200000 tasks; the rest is not followed",
		},
		"itself": {"-- plays/t0.yml --\n- include_tasks: t0.yml", 2, ""},
		"a missing file": {
			"-- plays/t0.yml --\n- include_tasks: t1.yml", 2, "line 1 includes a file that is not there",
		},
		"a missing role": {
			"-- plays/t0.yml --\n- import_role: name=r", 2, `uses the role "r", which is not installed`,
		},
	} {
		body := link(testtree.Write(t, "-- plays/site.yml --\n- {hosts: all, tasks: [import_tasks: t0.yml]}\n"+c.files))
		var reasons []string
		for _, item := range body.Unchecked {
			reasons = append(reasons, item.Reason)
		}
		if unchecked := strings.Join(reasons, "\n"); len(body.Steps) != c.steps || unchecked != c.unchecked {
			t.Errorf("%s: got %d steps and %q, want %d and %q", name, len(body.Steps), unchecked, c.steps, c.unchecked)
		}
	}
}

func TestLinksThatLoopAreFollowedOnce(t *testing.T) {
	root := testtree.Write(t, `-- plays/site.yml --
- {hosts: all, roles: [r], tasks: [include_tasks: "{{ a }}/{{ b }}/{{ c }}/t.yml"]}
-- plays/t.yml --
- ping:
-- plays/roles/r/templates/0/t.j2 --
`)
	testtree.Link(t, root, "plays/here", ".")
	for i := range 25 {
		testtree.Link(t, root, fmt.Sprintf("plays/roles/r/templates/%d/to%d", i/5, i%5), fmt.Sprint("../", i%5))
	}
	if body := link(root); len(body.Roles[0].Files()) != 1 || len(body.Files) != 0 {
		t.Errorf("got %d files in the role and %d outside, want 1 and 0", len(body.Roles[0].Files()), len(body.Files))
	}
}

func TestAPartlyKnownNameMatchesNothingOutsideTheProject(t *testing.T) {
	outside := filepath.ToSlash(testtree.Write(t, "-- a.j2 --\n"))
	body := link(testtree.Write(t, `-- plays/site.yml --
- hosts: all
  tasks:
    - template: {src: "`+outside+`/{{ name }}.j2"}
    - template: {src: "{{ playbook_dir }}/{{ name }}.j2"}
-- plays/b.j2 --
`))
	if len(body.Files) != 1 || filepath.Base(body.Files[0].Path) != "b.j2" {
		t.Errorf("got %d files, want only b.j2", len(body.Files))
	}
}

func TestBrokenRoles(t *testing.T) {
	const files = "-- plays/roles/web/tasks/main.yml --\n-- shared/team/db/tasks/main.yml --\n" +
		"-- plays/roles/module/README --\n"
	for play, want := range map[string]string{
		"roles: [roles/wbe]":                    "roles/wbe plays/roles/wbe [roles/web] false",
		"roles: [team/bd]":                      "team/bd shared/team/bd [team/db] false",
		"roles: [../vendor/r]":                  "../vendor/r vendor/r [] false",
		"tasks: [include_role: name=roles/wbe]": "roles/wbe plays/roles/wbe [roles/web] true",
		"roles: [roles/web]":                    "",
		"roles: [roles/module]":                 "",
		"roles: [from.galaxy]":                  "",
		"roles: ['{{ base }}/r']":               "",
		"roles: [~/roles/r]":                    "",
	} {
		root, got := testtree.Write(t, "-- plays/site.yml --\n- {hosts: all, "+play+"}\n"+files), ""
		for _, role := range link(root).BrokenRoles {
			got += fmt.Sprintf("%s %s %v %v",
				role.Target.Span().Text(), source.Rel(root, role.Path), role.Beside, role.Dynamic)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", play, got, want)
		}
	}
}

func TestUncheckedHasKindsAndNames(t *testing.T) {
	root := testtree.Write(t, "-- plays/site.yml --\n- {hosts: all, roles: [gone], tasks: [include_tasks: gone.yml]}\n")
	path := filepath.Join(root, "plays/site.yml")
	want := []diag.Unchecked{
		{Path: path, Reason: `uses the role "gone", which is not installed`, Kind: diag.NotInstalled, Name: "gone"},
		{Path: path, Reason: "line 1 includes a file that is not there", Kind: diag.NotFound},
	}
	if diff := cmp.Diff(want, link(root).Unchecked); diff != "" {
		t.Error(diff)
	}
}
