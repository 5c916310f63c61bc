package refactor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func TestARuleCannotVouchForNewValues(t *testing.T) {
	for entry, wantHeld := range map[string]string{
		"host_vars/app-1.yml":        "port of app1 in hosts is now set, by host_vars/app1.yml",
		"group_vars/webservres.yml":  "port of app1 in hosts is now set, by group_vars/webservers.yml",
		"group_vars/web-servers.yml": "",
	} {
		const project = "-- hosts --\n[webservers]\napp1\n-- site.yml --\n- hosts: all\n"
		root := testtree.Write(t, project+"-- "+entry+" --\nport: 1\n")
		w, outcome := checked(t, root)
		hasFix := func(f diag.Finding) bool { return f.Fix != nil }
		outcome.Findings[slices.IndexFunc(outcome.Findings, hasFix)].Fix.Safe = true
		fixed, err := Fix(t.Context(), w, outcome, FixOptions{Lowest: diag.Note})
		if err != nil {
			t.Fatal(err)
		}
		held := ""
		for _, f := range fixed.Held {
			held = strings.TrimPrefix(f.Details[len(f.Details)-1], "not fixed: with it, ")
		}
		if moved := len(fixed.Plan.Moves()) > 0; held != wantHeld || moved != (wantHeld == "") {
			t.Errorf("%s: moved: %v; held: %q", entry, moved, held)
		}
	}
}

func TestAFindingFollowsTheLongestFixedName(t *testing.T) {
	renamed := (&attempt{fixed: []diag.Finding{
		{Rule: "a", Name: "wbe", Suggestion: "web"}, {Rule: "a", Name: "wbe-db", Suggestion: "wbe_db"},
	}}).renamer()
	for name, want := range map[string]string{
		"wbe.yml": "web.yml", "wbe-db": "wbe_db", "wbe:&wbe-db": "web:&wbe_db", "db": "",
	} {
		got, own := renamed(diag.Finding{Rule: "b", Name: name}), renamed(diag.Finding{Rule: "a", Name: name})
		if got != want || own != "" {
			t.Errorf("%q becomes %q, want %q; under the fixes' own rule %q", name, got, want, own)
		}
	}
}

func BenchmarkManyMoves(b *testing.B) {
	var hosts, site, vars strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&hosts, "[svc-n%d]\nx%[1]d\n", i)
		fmt.Fprintf(&site, "- hosts: svc_n%d\n", i)
		fmt.Fprintf(&vars, "-- inventory/group_vars/svc-n%d.yml --\na: 1\n", i)
	}
	root := testtree.Write(b, "-- inventory/hosts --\n"+hosts.String()+"-- site.yml --\n"+site.String()+vars.String())
	for b.Loop() {
		w, outcome := checked(b, root)
		fixed, err := Fix(b.Context(), w, outcome, FixOptions{Lowest: diag.Warning})
		if err != nil || len(fixed.Plan.Moves()) != 3000 {
			b.Fatal("not all moved: ", err)
		}
	}
}

func checked(t testing.TB, root string) (*discover.Workspace, *check.Outcome) {
	request := discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: func(string) string { return "" },
		RuleNames: rules.Names(),
	}
	w, err := discover.Open(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := check.Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return w, outcome
}
