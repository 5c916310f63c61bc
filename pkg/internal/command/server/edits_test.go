package server

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func (e *editor) describe(edit *workspaceEdit) (lines []string) {
	add := func(uri string, edits []textEdit) {
		for _, change := range edits {
			lines = append(lines, e.place(e.rel(uri), change.Range)+" > "+change.NewText)
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(edit.Changes)) {
		add(uri, edit.Changes[uri])
	}
	for _, change := range edit.DocumentChanges {
		if add(change.TextDocument.URI, change.Edits); change.Kind == moveKind {
			lines = append(lines, e.rel(change.OldURI)+" >> "+e.rel(change.NewURI))
		}
	}
	return lines
}

func (e *editor) renaming(piece, to string) object {
	params := e.at("site.yml", piece)
	params["newName"] = to
	return params
}

var webToFront = []string{"hosts:1 web > front", "site.yml:1 web > front", "site.yml:6 web > front"}

func TestRename(t *testing.T) {
	dir := testtree.Write(t, strings.ReplaceAll("\n"+shop, "\n-- ", "\n-- real/"))
	testtree.Link(t, dir, "link", "real")
	e := connect(t, dir+"/link", source.Disk{}).initialize(movesFiles)
	before := testtree.Describe(source.Disk{}, dir)
	e.put("site.yml", site+"- hosts: db:web\n")
	var prepared prepareRenameResult
	e.must(&prepared, "textDocument/prepareRename", e.at("site.yml", "'w‸eb'"))
	same(t, e.place("site.yml", prepared.Range), "site.yml:6 web")

	var got workspaceEdit
	params, version := e.renaming("'w‸eb'", "front"), e.count
	e.must(&got, "textDocument/rename", params)
	same(t, e.describe(&got),
		append(slices.Clip(webToFront), "site.yml:7 web > front", "group_vars/web.yml >> group_vars/front.yml"))
	versions := []*int{got.DocumentChanges[0].TextDocument.Version, got.DocumentChanges[1].TextDocument.Version}
	same(t, versions, []*int{nil, &version})
	same(t, e.told, nil)
	same(t, testtree.Describe(source.Disk{}, dir), before)
}

func TestRenameInAnEditorThatCannotMove(t *testing.T) {
	e := connect(t, testtree.Write(t, shop), source.Disk{}).initialize(nil)
	var got workspaceEdit
	e.must(&got, "textDocument/rename", e.renaming("hosts: w‸eb", "front"))
	same(t, e.describe(&got), webToFront)
	same(t, got.DocumentChanges, nil)
	same(t, e.told, []string{"invcheck: after renaming \"web\" to \"front\":\n" +
		"this editor cannot move files, so move group_vars/web.yml to group_vars/front.yml yourself"})
}

func TestRenameTellsWhatItLeaves(t *testing.T) {
	e := edit(t, shop+"- hosts: we*\n")
	e.must(nil, "textDocument/rename", e.renaming("hosts: w‸eb", "front"))
	if len(e.told) != 1 || !strings.Contains(e.told[0], "site.yml:7 is left for you to check") {
		t.Errorf("the user is told %q", e.told)
	}
}

func TestRenameIsRefusedWithTheReason(t *testing.T) {
	e := edit(t, shop+"- hosts: web1\n")
	for _, c := range []struct{ at, to, want string }{
		{"hosts: w‸eb", "db", `"db"`},
		{"hosts: w‸eb", "a b", `"a b"`},
		{"w‸eb1", "db", `"db"`},
		{"t‸asks", "front", "only a group"},
	} {
		m := e.reply(e.request("textDocument/rename", e.renaming(c.at, c.to)))
		if m.Error == nil || !strings.Contains(m.Error.Message, c.want) {
			t.Errorf("%s to %s gives %s and %v", c.at, c.to, m.Result, m.Error)
		}
	}
}

func TestRenameTakesAHost(t *testing.T) {
	e := edit(t, "-- hosts --\n[web]\nweb1 ansible_host=192.0.2.1\n-- host_vars/web1.yml --\na: 1\n"+
		"-- site.yml --\n- hosts: web1\n")
	var got workspaceEdit
	e.must(&got, "textDocument/rename", e.renaming("hosts: w‸eb1", "front1"))
	same(t, e.describe(&got), []string{
		"hosts:2 web1 > front1", "site.yml:1 web1 > front1", "host_vars/web1.yml >> host_vars/front1.yml",
	})
}

func TestAHeldFixIsNotPreferred(t *testing.T) {
	e := edit(t, "-- hosts --\n[db-x]\nd1\n-- site.yml --\n- hosts: db_x\n- hosts: db-*\n")
	var got []codeAction
	e.must(&got, "textDocument/codeAction", e.at("hosts", "d‸b-x"))
	if len(got) == 0 || got[0].Title != `Change "db-x" to "db_x" (review it)` || got[0].IsPreferred {
		t.Errorf("got %+v", got)
	}
}

func (e *editor) actions(params object) []string {
	var got []codeAction
	e.must(&got, "textDocument/codeAction", params)
	return lists.Map(got, func(a codeAction) string { return a.Title + " = " + strings.Join(e.describe(a.Edit), ", ") })
}

func TestQuickFixes(t *testing.T) {
	e := edit(t, shop)
	at := e.put("site.yml", site+"- name: a\n  hosts: wb‸e\n")
	same(t, e.actions(at), []string{
		`Change "wbe" to "web" (review it) = site.yml:8 wbe > web`,
		"Suppress group-mismatch here = site.yml:8 >   # invcheck: ignore[group-mismatch]\n",
	})
	at["context"] = object{"only": []string{"refactor"}}
	same(t, e.actions(at), []string{})
	same(t, e.actions(e.at("site.yml", "n‸ame: a")), []string{})
}

func TestAFixThatMovesNeedsAnEditorThatCan(t *testing.T) {
	const project = "-- hosts --\n[web-nodes]\nweb1\n-- group_vars/web-nodes.yml --\na: 1\n" +
		"-- site.yml --\n- hosts: web_nodes\n"
	const suppress = "Suppress group-mismatch here = hosts:1 > # invcheck: ignore[group-mismatch]\n"
	e := edit(t, project)
	same(t, e.actions(e.at("hosts", "w‸eb-")), []string{
		`Change "web-nodes" to "web_nodes" in 2 places = hosts:1 web-nodes > web_nodes, ` +
			`group_vars/web-nodes.yml >> group_vars/web_nodes.yml`,
		suppress,
	})
	e = connect(t, e.root, source.Disk{}).initialize(nil)
	same(t, e.actions(e.at("hosts", "w‸eb-")), []string{suppress})
}

func TestAFixAgainstAGroupsRenameIsNotOffered(t *testing.T) {
	const (
		inventory = "-- hosts --\n[kube-node]\nn1\n[kube_control_plane]\nc1\n[etcd]\nc1\n" +
			"-- group_vars/kube_node.yml --\na: 1\n"
		profile = "-- .invcheck.yml --\nversion: 1\nprofiles: [kubespray]\n"
		move    = "group_vars/kube_node.yml >> group_vars/kube-node.yml"
	)
	for project, wantsMove := range map[string]bool{
		inventory + "-- .invcheck.yml --\nversion: 1\nprofiles: []\n": true,
		inventory + profile: false,
		inventory + profile + "profile_releases: {kubespray: 2.31}\n": false,
	} {
		e := edit(t, project)
		offered := strings.Join(slices.Concat(
			e.actions(e.at("hosts", "k‸ube-node")), e.actions(e.at("group_vars/kube_node.yml", "‸a: 1"))), "\n")
		if strings.Contains(offered, move) != wantsMove ||
			strings.Contains(offered, "hosts:1 kube-node > kube_node") == wantsMove {
			t.Errorf("%s\nis offered\n%s", project, offered)
		}
	}
}
