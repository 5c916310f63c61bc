//go:build unix

package patch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// project makes fixes for the files in a folder, as a round of checking would see them.
type project struct {
	t    *testing.T
	root string
	tree *source.Tree
}

func newProject(t *testing.T) project {
	outer := testtree.Write(t, `
-- outside/vars.yml --
old
-- project/site.yml --
- hosts: old
-- project/group_vars/old/main.yml --
name: old
-- project/group_vars/old/more.yml --
-- project/group_vars/Db.yml --
-- project/group_vars/taken.yml --
`)
	p := project{t, outer + "/project", source.NewTree(source.Disk{})}
	p.write("hosts", "[old]\r\nweb1\r\n[old:vars]", 0o640)
	testtree.Link(t, p.root, "prod/group_vars", "../group_vars")
	testtree.Link(t, p.root, "prod/hosts", "../hosts")
	testtree.Link(t, p.root, "out", "../outside")
	testtree.Link(t, p.root, "dangling", "nowhere")
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %s", err, want)
	}
}

func wantSame(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func (p project) path(name string) string { return filepath.Join(p.root, name) }

func (p project) write(name, text string, mode fs.FileMode) {
	must(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	must(p.t, os.WriteFile(p.path(name), []byte(text), mode))
	must(p.t, os.Chmod(p.path(name), mode))
}

func (p project) plan(fixes ...*diag.Fix) *Plan {
	p.t.Helper()
	plan := NewPlan(source.NewTree(source.Disk{}), p.root)
	for _, fix := range fixes {
		must(p.t, plan.Add(fix))
	}
	return plan
}

func (p project) after(plan *Plan) project { return project{p.t, p.root, source.NewTree(plan.FS())} }

func (p project) file(name string) *source.File {
	p.t.Helper()
	file, err := p.tree.Read(p.path(name))
	must(p.t, err)
	return file
}

func (p project) edit(name string, start, end int, text string) *diag.Fix {
	return &diag.Fix{Edits: []diag.Edit{{Span: p.file(name).Span(start, end), Text: text}}}
}

// replace changes the first old in a file.
func (p project) replace(name, old, text string) *diag.Fix {
	start := strings.Index(p.file(name).Text, old)
	return p.edit(name, start, start+len(old), text)
}

func (p project) move(from, to string) *diag.Fix {
	return &diag.Fix{Moves: []diag.Move{{From: p.path(from), To: p.path(to)}}}
}

// onDisk includes what lies beside the project.
func (p project) onDisk() map[string]string { return p.seenIn(source.Disk{}) }

func (p project) seenIn(fsys source.FS) map[string]string {
	return testtree.Describe(fsys, filepath.Dir(p.root))
}

func join(fixes ...*diag.Fix) *diag.Fix {
	var all diag.Fix
	for _, fix := range fixes {
		all.Edits, all.Moves = append(all.Edits, fix.Edits...), append(all.Moves, fix.Moves...)
	}
	return &all
}

func TestIdenticalChangesMergeThroughLinks(t *testing.T) {
	p := newProject(t)
	direct := join(p.replace("hosts", "old", "new"), p.move("group_vars/old", "group_vars/new"))
	linked := join(p.replace("prod/hosts", "old", "new"), p.move("prod/group_vars/old", "prod/group_vars/new"))
	plan := p.plan(join(direct, linked), direct, linked)
	wantSame(t, []string{p.path("hosts")}, plan.Edited())
	wantSame(t, direct.Moves, plan.Moves())
	wantSame(t, "[new]\r\nweb1\r\n[old:vars]", p.after(plan).file("prod/hosts").Text)
	wantSame(t, "name: old\n", p.after(plan).file("prod/group_vars/new/main.yml").Text)
}

func TestEditsThatTouchDoNotOverlap(t *testing.T) {
	p := newProject(t)
	plan := p.plan(
		p.edit("hosts", 1, 4, "new"), p.edit("hosts", 4, 4, "_b"),
		p.edit("hosts", 1, 1, "a_"), p.edit("hosts", 4, 5, ":children]"),
	)
	wantSame(t, "[a_new_b:children]\r\nweb1\r\n[old:vars]", p.after(plan).file("hosts").Text)
}

func TestARefusedFixLeavesNothingInThePlan(t *testing.T) {
	p := newProject(t)
	plan := p.plan(p.edit("hosts", 1, 4, "new"), p.edit("hosts", 7, 7, "a"), p.move("group_vars/old", "group_vars/new"))
	before := p.seenIn(plan.FS())
	span := func(s source.Span) *diag.Fix { return &diag.Fix{Edits: []diag.Edit{{Span: s}}} }
	for _, c := range []struct {
		fix  *diag.Fix
		want string
	}{
		{p.edit("hosts", 1, 4, "other"), `two edits overlap on line 1 of "hosts"`},
		{p.edit("prod/hosts", 3, 5, ""), `overlap on line 1 of "hosts"`},
		{p.edit("hosts", 0, 6, ""), "overlap"},
		{p.edit("hosts", 2, 2, "x"), "overlap"},
		{p.edit("hosts", 7, 7, "b"), "overlap on line 2"},
		{join(p.edit("hosts", 14, 17, "a"), p.edit("hosts", 15, 18, "b")), "overlap on line 3"},
		{p.edit("hosts", 20, 99, ""), "outside the text"},
		{span(source.NameOf(p.path("hosts"))), "outside the text"},
		{span(source.Span{}), "outside the text"},
		{span(source.NewFile(p.path("hosts"), "stale").Span(0, 1)), `"hosts" has changed since it was read`},
		{span(source.NewFile(p.path("gone"), "x").Span(0, 1)), `cannot read "gone"`},
		{span(source.NewFile("--extra-vars", "x").Span(0, 1)), `"--extra-vars" is not inside the project`},
		{p.replace("out/vars.yml", "old", "new"), `"out/vars.yml" leads outside the project`},
		{p.replace("../outside/vars.yml", "old", "new"), "is not inside the project"},
		{p.move("out/vars.yml", "vars.yml"), "leads outside the project"},
		{p.move("site.yml", "out/site.yml"), "leads outside the project"},
		{p.move(".", "../renamed"), "is not inside the project"},
		{p.move("site.yml", "group_vars/taken.yml"), "that exists already"},
		{p.move("site.yml", "dangling"), "that exists already"},
		{p.move("gone", "found"), "it does not exist"},
		{p.move("site.yml", "plays/site.yml"), `there is no folder "plays"`},
		{p.move("prod", "prod/inner"), "that is inside it"},
		{p.move("site.yml", "group_vars/new"), `"group_vars/old" moves to "group_vars/new"`},
		{p.move("group_vars/old", "group_vars/other"), `"group_vars/old" moves to`},
		{p.move("site.yml", "group_vars/old/site.yml"), `"group_vars/old" moves to`},
		{p.move("group_vars/old/main.yml", "main.yml"), `"group_vars/old" moves to`},
		{p.move("hosts", "inventory"), `would break the link "prod/hosts", which leads to "hosts"`},
		{p.move("prod/hosts", "linked"), `would break the link "prod/hosts"`},
	} {
		harmless := join(p.replace("site.yml", "old", "new"), p.move("group_vars/Db.yml", "group_vars/db.yml"))
		wantError(t, plan.Add(join(harmless, c.fix)), c.want)
		wantSame(t, before, p.seenIn(plan.FS()))
	}
}

func TestAFileMovesInsideAFolderThatMoves(t *testing.T) {
	p := newProject(t)
	plan := p.plan(
		p.move("group_vars/old", "group_vars/new"), p.move("group_vars/old/main.yml", "group_vars/old/first.yml"),
	)
	must(t, apply(plan))
	wantSame(t, "name: old\n", p.file("group_vars/new/first.yml").Text)
}

func TestRoundsAddUpAndLeaveTheEarlierPlanAlone(t *testing.T) {
	p := newProject(t)
	first := p.plan(p.replace("group_vars/old/main.yml", "old", "new"), p.move("group_vars/old", "group_vars/new"))
	shown, q := first.Diff(p.root), p.after(first)
	second := first.Next()
	wantError(t, second.Add(p.replace("group_vars/old/main.yml", "name", "key")), "cannot read")
	must(t, second.Add(join(
		q.replace("group_vars/new/main.yml", "name", "key"), q.move("group_vars/new", "group_vars/last"),
	)))
	wantSame(t, shown, first.Diff(p.root))
	wantSame(t, []string{p.path("group_vars/old/main.yml")}, second.Edited())
	must(t, apply(second))
	wantSame(t, "644 9 key: new\n", p.onDisk()["project/group_vars/last/main.yml"])
}

func TestThereAndBackIsNoChange(t *testing.T) {
	p := newProject(t)
	there := p.plan(p.replace("hosts", "old", "new"), p.move("group_vars/old", "group_vars/new"))
	q, back := p.after(there), there.Next()
	must(t, back.Add(join(q.replace("hosts", "new", "old"), q.move("group_vars/new", "group_vars/old"))))
	if diff, edited := back.Diff(p.root), back.Edited(); diff != "" || len(edited) > 0 {
		t.Errorf("edits %q:\n%s", edited, diff)
	}
}

func TestTheRootMayBeReachedThroughALink(t *testing.T) {
	p := newProject(t)
	testtree.Link(t, p.root, "../alias", "project")
	p.root = p.path("../alias")
	plan := p.plan(p.replace("site.yml", "old", "new"))
	if diff := plan.Diff(p.root); !strings.HasPrefix(diff, "diff --git a/site.yml b/site.yml\n") {
		t.Error(diff)
	}
	must(t, apply(plan))
	wantSame(t, "644 13 - hosts: new\n", p.onDisk()["project/site.yml"])
}
