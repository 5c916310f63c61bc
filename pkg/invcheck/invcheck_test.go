package invcheck_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/invcheck/invcheck/pkg/cli"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/invcheck"
)

const faulty = `
-- .invcheck.yml --
version: 1
baseline: accepted.json
rules: {invalid-group-name: error}
-- inventory/old/hosts.ini --
[old-name]
old1
-- inventory/prod/hosts.ini --
[web-nodes]
web1 ansible_host=a
web1 ansible_host=b
password=hunter2
-- inventory/prod/aws_ec2.yml --
plugin: amazon.aws.aws_ec2
-- site.yml --
- hosts: "{{ target | default('all') }}"
`

type jsonPlace struct {
	File         string
	Line, Column int
}

// commandReport returns what the command reports, which has no end for a related place.
func commandReport(t *testing.T, args ...string) *invcheck.Report {
	var out bytes.Buffer
	cli.Run(append([]string{"lint", "--format", "json", "--severity", "note"}, args...), nil, &out, io.Discard)
	var printed struct {
		Unchecked []invcheck.Unchecked
		Coverage  struct {
			Plays        int
			PlaysChecked int `json:"plays_checked"`
		}
		Findings []struct {
			jsonPlace
			EndLine                                   int `json:"end_line"`
			EndColumn                                 int `json:"end_column"`
			Rule, Severity, Message, Name, Suggestion string
			Details, Inventories                      []string
			Related                                   []struct {
				jsonPlace
				Message string
			}
		}
	}
	if err := json.Unmarshal(out.Bytes(), &printed); err != nil {
		t.Fatal(err)
	}
	severities := map[string]invcheck.Severity{
		"note": invcheck.Note, "warning": invcheck.Warning, "error": invcheck.Error,
	}
	report := &invcheck.Report{
		Unchecked: printed.Unchecked, Plays: printed.Coverage.Plays, PlaysChecked: printed.Coverage.PlaysChecked,
	}
	for _, f := range printed.Findings {
		finding := invcheck.Finding{
			Rule: f.Rule, Severity: severities[f.Severity], Message: f.Message, Name: f.Name, Suggestion: f.Suggestion,
			Place: invcheck.Place{
				File: f.File, Line: f.Line, Column: f.Column, EndLine: f.EndLine, EndColumn: f.EndColumn,
			},
			Details: f.Details, Inventories: f.Inventories,
		}
		for _, r := range f.Related {
			place := invcheck.Place{File: r.File, Line: r.Line, Column: r.Column}
			finding.Related = append(finding.Related, invcheck.Related{Place: place, Message: r.Message})
		}
		report.Findings = append(report.Findings, finding)
	}
	return report
}

func TestLintGivesWhatTheCommandGives(t *testing.T) {
	t.Chdir(testtree.Write(t, faulty))
	args := []string{"lint", "inventory/old", "--write-baseline", "accepted.json"}
	if code := cli.Run(args, nil, io.Discard, io.Discard); code != 0 {
		t.Fatalf("writing the baseline exits %d", code)
	}
	withoutEnd := cmp.Transformer("start", func(r invcheck.Related) [2]any {
		return [2]any{jsonPlace{r.Place.File, r.Place.Line, r.Place.Column}, r.Message}
	})
	for args, options := range map[string]invcheck.LintOptions{
		"":          {},
		"inventory": {Paths: []string{"inventory"}},
		"-i inventory/prod/hosts.ini -p site.yml -e target=web_nodes": {
			Sources:   []string{"inventory/prod/hosts.ini"},
			Playbooks: []string{"site.yml"},
			ExtraVars: []string{"target=web_nodes"},
		},
	} {
		got, err := invcheck.Lint(t.Context(), "", options)
		if err != nil || len(got.Findings) < 2 {
			t.Fatalf("lint %s: got %v, %v", args, got, err)
		}
		want := commandReport(t, strings.Fields(args)...)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), withoutEnd); diff != "" {
			t.Errorf("lint %s (-command +Lint):\n%s", args, diff)
		}
		for _, f := range got.Findings {
			if f.Rule == "invalid-group-name" && (f.Name == "old-name" || f.Severity != invcheck.Error) {
				t.Errorf("lint %s: the baseline or the settings do not apply to %+v", args, f)
			}
		}
	}
}

func TestLintErrors(t *testing.T) {
	empty, full := testtree.Write(t, "-- ansible.cfg --\n"), testtree.Write(t, faulty)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx  context.Context
		dir  string
		want error
	}{
		{t.Context(), empty, invcheck.ErrNothingToCheck},
		{t.Context(), full + "/missing", fs.ErrNotExist},
		{ended, full, context.Canceled},
	} {
		if _, err := invcheck.Lint(c.ctx, c.dir, invcheck.LintOptions{}); !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	if _, err := invcheck.Lint(t.Context(), full, invcheck.LintOptions{Paths: []string{""}}); err == nil {
		t.Error("an empty path is accepted")
	}
}

func TestLoadInventory(t *testing.T) {
	dir := testtree.Write(t, faulty+"-- ansible.cfg --\n[defaults]\ninventory = inventory/prod\n")
	inv, err := invcheck.LoadInventory(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if left := inv.Unchecked(); len(left) != 1 || left[0].Path != "inventory/prod/aws_ec2.yml" {
		t.Errorf("unchecked: %v", left)
	}
	got, err := inv.Match("web*[0]")
	if err != nil || !reflect.DeepEqual(got, invcheck.Matches{Hosts: []string{"web1"}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := inv.Match("~("); err == nil {
		t.Error("a bad regular expression is accepted")
	}
}

func TestLoadInventoryErrors(t *testing.T) {
	for _, c := range []struct {
		files   string
		sources []string
		want    string
	}{
		{"-- ansible.cfg --\n", nil, "no inventory is given or configured"},
		{"-- hosts.ini --\n", []string{"hosts.yml"}, `did you mean "hosts.ini"?`},
		{"-- hosts.ini --\n[a:children]\nb\n", []string{"hosts.ini"}, "hosts.ini:2:1: "},
		{
			"-- ansible.cfg --\n[defaults]\nhash_behaviour = both\n", []string{"a,"},
			"ansible.cfg:2:18: hash_behaviour must be",
		},
	} {
		_, err := invcheck.LoadInventory(t.Context(), testtree.Write(t, c.files), c.sources...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
