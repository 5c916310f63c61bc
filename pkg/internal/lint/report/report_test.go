package report

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var update = flag.Bool("update", false, "rewrite expected output")

var options = Options{
	Dir:     "/p",
	Version: "1.2.3",
	Rules:   []RuleHelp{{"group-mismatch", "A group is misspelt.", "# group-mismatch\n\nA group is misspelt."}},
	FixHint: func(diag.Finding) string { return "invcheck lint --fix inventory" },
}

func spanOf(file *source.File, text string) source.Span {
	start := strings.Index(file.Text, text)
	return file.Span(start, start+len(text))
}

func render(t *testing.T, format Format, r *diag.Result) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sample() *diag.Result {
	hosts := source.NewFile("/p/inventory/hosts.ini", "[web-servers]\r\nweb1\r\n")
	site := source.NewFile("/p/a, b: 100%.yml", "- hosts: web_servers\n- hosts: >\n    db |\n    first\n")
	name := spanOf(hosts, "web-servers")
	play := func(line int, lead diag.Lead) diag.Related {
		return diag.Related{Span: site.Line(line), Message: `"Deploy"`, Lead: lead}
	}
	return &diag.Result{
		Findings: []diag.Finding{{
			Rule: "missing-braces", Severity: diag.Warning, Span: spanOf(site, "db |\n    first"),
			Message: "write {{ db | first }} & <retry>", Related: []diag.Related{{Span: source.NameOf(hosts.Path)}},
		}, {
			Rule: "stray-vars", Severity: diag.Note, Span: source.NameOf("/p/inventory/group_vars/wbe.yml"),
			Message: "this file never loads", Name: "wbe.yml", Suggestion: "web.yml",
			Fix: &diag.Fix{Moves: []diag.Move{
				{From: "/p/inventory/group_vars/wbe.yml", To: "/p/inventory/group_vars/web.yml"},
			}},
		}, {
			Rule: "group-mismatch", Severity: diag.Error, Span: name, Name: "web-servers", Suggestion: "web_servers",
			Message: `group "web-servers" should be "web_servers"`, Details: []string{"4 plays skip web1"},
			Inventories: []string{"/p/inventory"},
			Related: []diag.Related{
				play(1, diag.FirstAt), play(2, diag.AlsoAt), play(3, diag.AlsoAt), play(4, diag.AlsoAt),
			},
			Fix: &diag.Fix{Safe: true, Edits: []diag.Edit{{Span: name, Text: "web_servers"}}},
		}},
		Unchecked:   []diag.Unchecked{{Path: "/p/inventory/cloud.py", Reason: "scripts are not run"}},
		Inventories: 1, Playbooks: 2, Coverage: diag.Coverage{Plays: 2, PlaysChecked: 2},
	}
}

func TestFormats(t *testing.T) {
	for _, name := range Formats() {
		got, path := render(t, Format(name), sample()), filepath.Join("../../../../fixtures/reports", name+".golden")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got): %v\n%s", name, err, diff)
		}
	}
}

func TestNothingFound(t *testing.T) {
	for format, want := range map[Format]string{
		Text:   "no play checked; no findings in 1 inventory and 0 playbooks\n",
		JSON:   `"findings": [],` + "\n" + `  "unchecked": []`,
		SARIF:  `"results": []`,
		GitLab: "[]\n",
		JUnit:  `tests="1" failures="0"`,
	} {
		if got := render(t, format, &diag.Result{Inventories: 1}); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, got)
		}
	}
}

func awkward(text string) *diag.Result {
	file := source.NewFile("/p/::error::x\x1b\n", text)
	span := file.Span(0, len(text))
	f := diag.Finding{
		Rule: "r", Severity: diag.Error, Span: span, Message: text, Name: text, Suggestion: text,
		Details: []string{text},
		Related: []diag.Related{{Span: span, Message: text}},
		Fix:     &diag.Fix{Edits: []diag.Edit{{Span: span, Text: text}}},
	}
	return &diag.Result{
		Findings:  []diag.Finding{f, f, {Rule: "r", Severity: diag.Note}},
		Unchecked: []diag.Unchecked{{Reason: text}},
	}
}

func TestOutputIsEscapedAndMasked(t *testing.T) {
	result := awkward("::error::x \x1b[2J##[group]</testcase>\x00\xff api_token=hunter2\r\n::error::x")
	command := regexp.MustCompile(`(?m)^\s*::error::x|\x1b|\r|hunter2`)
	for _, name := range Formats() {
		format := Format(name)
		got := render(t, format, result)
		if found := command.FindString(got); found != "" || format == Text && strings.Contains(got, "##[") {
			t.Errorf("%s passes %q on:\n%s", name, found, got)
		}
		switch format {
		case JSON, SARIF, GitLab:
			if !json.Valid([]byte(got)) {
				t.Errorf("%s is not JSON:\n%s", name, got)
			}
		case JUnit:
			var back junitReport
			if err := xml.Unmarshal([]byte(got), &back); err != nil || len(back.Suite.Cases) != 4 {
				t.Fatalf("junit does not read back: %v\n%s", err, got)
			}
			if cases := back.Suite.Cases; cases[0].Name == cases[1].Name {
				t.Errorf("two tests are named %q", cases[0].Name)
			}
		}
	}
}

func TestTextIsBoundedAndKeepsErrors(t *testing.T) {
	file := source.NewFile("/p/hosts", "web1 "+strings.Repeat("x", 20_000_000))
	result := &diag.Result{Unchecked: make([]diag.Unchecked, 1000)}
	for range 100_000 {
		span := file.Span(5, len(file.Text))
		result.Findings = append(result.Findings, diag.Finding{Rule: "r", Severity: diag.Note, Span: span})
	}
	last := diag.Finding{Rule: "last", Severity: diag.Error, Span: file.Span(0, 4), Message: file.Text}
	result.Findings = append(result.Findings, last)
	got := render(t, Text, result)
	for _, want := range []string{
		"[last]", "not shown: 99995 more notes [r]", "not checked: 996 other things", "1 error and 100000 notes in",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	if len(got) > 100_000 {
		t.Errorf("the report has %d bytes", len(got))
	}
}

func TestColorOnlyAddsColor(t *testing.T) {
	var out strings.Builder
	colored := options
	colored.Color = true
	err := Write(&out, Text, sample(), colored)
	if err != nil || !strings.Contains(out.String(), "\x1b[1;31merror:\x1b[0m") {
		t.Fatalf("no red error: %v\n%s", err, out.String())
	}
	plain := regexp.MustCompile("\x1b.*?m").ReplaceAllString(out.String(), "")
	if diff := cmp.Diff(render(t, Text, sample()), plain); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkTenThousandFindings(b *testing.B) {
	result := &diag.Result{Findings: slices.Repeat(sample().Findings[2:], 10_000)}
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				if err := Write(io.Discard, Format(format), result, options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
