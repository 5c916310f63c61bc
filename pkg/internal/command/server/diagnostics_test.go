package server

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

const typo = "site.yml:7 wbe [group-mismatch]"

func lint(t testing.TB, root string) []diag.Finding {
	w, err := discover.Open(context.Background(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
		RuleNames: rules.Names(),
	})
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := check.Run(context.Background(), w)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.AtLeast(diag.Warning)
}

func TestBuffersStandInForTheDisk(t *testing.T) {
	e := edit(t, shop)
	e.put("site.yml", site+"- hosts: wbe\n")
	e.shows(typo)
	e.put("hosts", e.text("hosts")+"[wbe]\nw9\n")
	e.shows()
	e.close("hosts")
	e.shows(typo)
	e.close("site.yml")
	e.shows()
	e.put("new/folder/play.yml", "- hosts: web\n- hosts: wbe\n")
	e.shows("new/folder/play.yml:2 wbe [group-mismatch]")
}

func TestPositionsCountUTF16(t *testing.T) {
	const line = `- {name: "🚀 é", hosts: "db:wbe"}`
	want := textRange{position{0, 28}, position{0, 31}}
	e := edit(t, shop+"-- saved.yml --\n"+source.BOM+line+"\r\n")
	e.put("typed.yml", strings.ReplaceAll(line, "wbe", "ewb"))
	e.shows("saved.yml:1 wbe [group-mismatch]", "typed.yml:1 ewb [group-mismatch]")
	same(t, e.shown["saved.yml"][0].Range, want)
	same(t, e.shown["typed.yml"][0].Range, want)
}

func TestChangesAreAppliedInOrder(t *testing.T) {
	e := edit(t, shop)
	e.put("site.yml", site+"- {name: 🚀, hosts: }")
	for i, letter := range "wbe" {
		at := position{6, 20 + i}
		e.notify("textDocument/didChange", object{"textDocument": e.document("site.yml"),
			"contentChanges": []contentChange{
				{&textRange{at, at}, "\r\n" + string(letter)}, {&textRange{at, position{7, 0}}, ""},
			}})
	}
	e.open["site.yml"] = site + "- {name: 🚀, hosts: wbe}"
	e.shows(typo)
}

func TestChangesOnTheDiskAreNoticed(t *testing.T) {
	e := edit(t, shop+"- hosts: wbe\n")
	e.shows(typo)
	e.write("hosts", e.text("hosts")+"[wbe]\nw9\n")
	e.shows()
	e.write("other.yml", "- hosts: db:ewb\n")
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{e.document("other.yml")}})
	e.shows("other.yml:1 ewb [group-mismatch]")
}

func TestSettingsSuppressionsAndBaseline(t *testing.T) {
	e := edit(t, shop+"- hosts: wbe\n")
	e.shows(typo)
	e.put("site.yml", site+"- hosts: wbe # invcheck: ignore[group-mismatch]\n")
	e.shows()
	e.close("site.yml")
	e.shows(typo)

	e.put(".invcheck.yml", "version: 1\nrulez: {}\n")
	e.shows(".invcheck.yml:2 rulez []")
	var baseline bytes.Buffer
	if err := check.NewBaseline(e.root, lint(t, e.root)).Write(&baseline); err != nil {
		t.Fatal(err)
	}
	e.write("accepted.json", baseline.String())
	e.put(".invcheck.yml", "version: 1\nbaseline: accepted.json\n")
	e.shows()
	for e.put("accepted.json", "{"); len(e.told) == 0; {
		e.next()
	}
	if !strings.Contains(e.told[0], "baseline accepted.json") {
		t.Errorf("the user is told %q", e.told)
	}
}

func TestRelatedPlacesAndSecrets(t *testing.T) {
	e := edit(t, shop)
	e.put("hosts", "[web]\nweb1\n[db]\ndb1\nansible_password=hunter2\n")
	for len(e.marks()) == 0 {
		e.next()
	}
	if message := e.shown["hosts"][0].Message; strings.Contains(message, "hunter2") {
		t.Errorf("a secret shows in %q", message)
	}
	e.put("hosts", "[web]\nweb1\n[db]\ndb1\n[web-nodes]\nweb1\n")
	e.put("site.yml", site+"- hosts: web_nodes\n")
	e.shows("hosts:5 web-nodes [group-mismatch]")
	related := e.shown["hosts"][0].RelatedInformation[0].Location
	same(t, e.place(e.rel(related.URI), related.Range), "site.yml:7 web_nodes")
}

func TestABufferIsSeenThroughLinks(t *testing.T) {
	dir := testtree.Write(t, "-- real/ansible.cfg --\n[defaults]\ninventory = hosts\n"+
		"-- real/.store/live --\n[web]\nweb1\n-- real/site.yml --\n- hosts: web\n- hosts: wbe\n")
	testtree.Link(t, dir, "real/hosts", ".store/live")
	testtree.Link(t, dir, "link", "real")
	e := connect(t, dir+"/link", source.Disk{}).initialize(nil)
	e.shows("site.yml:2 wbe [group-mismatch]")
	e.put(".store/live", "[web]\nweb1\n[wbe]\nweb2\n")
	e.shows()
}

// Whatever was kept from earlier checks, the diagnostics are those of a fresh lint of the saved buffers.
func TestDiagnosticsAreLints(t *testing.T) {
	const roles = "-- roles/app/tasks/main.yml --\n[]\n-- roles/app/defaults/main.yml --\n" +
		"-- roles/app/templates/a.j2 --\n-- other.yml --\n- hosts: db\n  roles: [app]\n"
	forms := [][2]string{
		{"hosts", "[web]\nweb1\n[NAME]\ndb1\n"},
		{"site.yml", "- hosts: web\n  roles: [app]\n- hosts: NAME\n"},
		{"site.yml", "- hosts: web\n  tasks: [{group_by: key=NAME}]\n- import_playbook: other.yml\n"},
		{"site.yml", "- hosts: \"NAME\n"},
		{"roles/app/tasks/main.yml", "- debug: msg={{ groups[tier][0] }}\n- template: src=a.j2 dest=NAME\n"},
		{"roles/app/tasks/main.yml", "- group_by: key=NAME\n- include_tasks: more.yml\n"},
		{"roles/app/tasks/more.yml", "- debug: msg={{ groups.NAME }}\n"},
		{"roles/app/defaults/main.yml", "tier: NAME\n"},
		{"roles/app/templates/a.j2", "{{ groups['NAME'] }}\n"},
		{"group_vars/web.yml", "tier: NAME\n"},
		{"ansible.cfg", "[defaults]\ninventory = hosts\nroles_path = NAME\n"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	e, saved, withFindings := edit(t, shop+roles), testtree.Write(t, shop+roles), 0
	for range 60 {
		form, name := forms[random.IntN(len(forms))], []string{"web", "db", "wbe", "stores"}[random.IntN(4)]
		text := strings.ReplaceAll(form[1], "NAME", name)
		e.put(form[0], text)
		if err := os.WriteFile(filepath.Join(saved, form[0]), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var want []string
		for _, f := range lint(t, saved) {
			want = append(want, strings.TrimSpace(fmt.Sprintf("%s:%d %s", source.Rel(saved, f.Span.Path()),
				max(f.Span.From().Line, 1), f.Span.Text()))+" ["+f.Rule+"]")
		}
		// An open inventory gets its diagnostics anew for each version, which shows that a check has ended.
		e.put("hosts", e.text("hosts"))
		for version := e.count; e.versions["hosts"] != version; {
			e.next()
		}
		e.shows(want...)
		withFindings += min(len(want), 1)
	}
	if withFindings < 20 {
		t.Errorf("only %d states have findings", withFindings)
	}
}

func TestURIs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths are Unix's")
	}
	const path = "/my shöp/100%/a#b?.yml"
	for _, uri := range []string{uriOf(path), "file://localhost/my%20sh%c3%b6p/100%25/x/../a%23b%3F.yml"} {
		if got, ok := pathOf(uri); got != path || !ok {
			t.Errorf("%s gives %q", uri, got)
		}
	}
	for _, uri := range []string{"", "git:/a.yml", "file:a.yml", "file:///%zz"} {
		if got, ok := pathOf(uri); ok {
			t.Errorf("%s gives %q", uri, got)
		}
	}
}
