package report

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func many(n int, severity diag.Severity, rule, dir string) []diag.Finding {
	var findings []diag.Finding
	for i := range n {
		name := fmt.Sprint("g", i)
		findings = append(findings, diag.Finding{
			Rule: rule, Severity: severity, Name: name, Message: name, Span: source.NameOf("/p/" + dir),
		})
	}
	return findings
}

var folding = Folding{
	IsOutside: func(f diag.Finding) bool { return f.Span.Path() == "/p/theirs" },
}

func linesOf(t rapid.TB, format Format, r *diag.Result, folding Folding) []string {
	var out strings.Builder
	if err := Write(&out, format, r, Options{Dir: "/p", Folding: folding}); err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(out.String(), "\n"), func(line string) bool { return line == "" })
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextFoldsFloodsAndWhatIsOutside(t *testing.T) {
	oneName := slices.Repeat(many(1, diag.Warning, "lookup", "mine"), 11)
	coverage := diag.Coverage{Plays: 1, PlaysChecked: 1}
	r := &diag.Result{Inventories: 1, Playbooks: 1, Coverage: coverage, Findings: slices.Concat(
		many(6, diag.Warning, "invalid-group-name", "mine"), oneName, many(2, diag.Warning, "lookup", "mine")[1:],
		many(2, diag.Warning, "braces", "theirs"), many(1, diag.Error, "invalid-group-name", "mine"))}
	wantLines(t, linesOf(t, Text, r, folding),
		"mine: warning: g0 [invalid-group-name]", "mine: warning: g0 [lookup]",
		"mine: warning: g1 [lookup]", "mine: error: g0 [invalid-group-name]",
		`not shown: 5 more warnings about "g1", "g2", "g3" and 2 more [invalid-group-name]; --show-all lists each`,
		`not shown: 10 more warnings about "g0" [lookup]; --show-all lists each`,
		"not shown: 2 warnings outside the given paths [braces]; --show-all lists each",
		"1 error and 20 warnings in 1 inventory and 1 playbook")
}

func TestFoldingLosesNoFinding(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	notShown := regexp.MustCompile(`^not shown: (\d+) `)
	rapid.Check(t, func(t *rapid.T) {
		r := &diag.Result{}
		for range rapid.IntRange(0, 60).Draw(t, "sorts") {
			severity, dir := diag.Severity(rapid.IntRange(1, 3).Draw(t, "severity")), "mine"
			if severity == diag.Warning && rapid.Bool().Draw(t, "outside") {
				dir = "theirs"
			}
			rule := fmt.Sprint("rule", rapid.IntRange(0, 30).Draw(t, "rule"))
			r.Findings = append(r.Findings, many(rapid.IntRange(1, 25).Draw(t, "count"), severity, rule, dir)...)
		}
		for _, form := range []struct {
			Format
			Folding
		}{{Text, folding}, {Text, Folding{Off: true}}, {GitHub, folding}} {
			lines, shown, counted := linesOf(t, form.Format, r, form.Folding), 0, 0
			for _, line := range lines[:len(lines)-1] {
				if found := notShown.FindStringSubmatch(line); found != nil {
					n, _ := strconv.Atoi(found[1])
					counted += n
				} else {
					shown++
				}
			}
			folds := form.Format == Text && !form.Off
			if shown+counted != len(r.Findings) || folds && shown > maxFindings || !folds && counted > 0 {
				t.Fatalf("%s shows %d and counts %d of %d", form.Format, shown, counted, len(r.Findings))
			}
		}
	})
}

func TestWhatIsNotCheckedFoldsByKind(t *testing.T) {
	r := &diag.Result{Inventories: 1, Playbooks: 1}
	for i := range 71 {
		path := fmt.Sprint("/p/vault", i)
		r.Unchecked = append(r.Unchecked, diag.Unchecked{Path: path, Reason: "is encrypted", Kind: diag.Encrypted})
	}
	r.Unchecked = append(r.Unchecked,
		diag.Unchecked{Path: "/p/x.yml", Reason: "does not parse at line 3", Kind: diag.Unreadable},
		diag.Unchecked{Path: "/p/y.yml", Reason: "does not parse at line 9", Kind: diag.Unreadable},
		diag.Unchecked{Path: "/p/w.yml", Reason: "line 1", Kind: diag.NamedAtRunTime},
		diag.Unchecked{Path: "/p/w.yml", Reason: "line 2", Kind: diag.NamedAtRunTime},
		diag.Unchecked{Path: "/p/z.yml", Reason: "uses solr", Kind: diag.NotInstalled, Name: "solr"},
		diag.Unchecked{Path: "/p/z.yml", Reason: "uses nginx", Kind: diag.NotInstalled, Name: "nginx"})
	wantLines(t, linesOf(t, Text, r, Folding{}),
		"not checked: 2 roles or collections that are not installed: solr and nginx",
		"not checked: x.yml: does not parse at line 3", "not checked: y.yml: does not parse at line 9",
		"not checked: 2 includes or roles whose name is not known until the run, in 1 file: w.yml",
		"not checked: 71 encrypted files: vault0, vault1, vault2 and 68 more; --show-all lists each",
		"no play checked; no findings in 1 inventory and 1 playbook")
	if got := len(linesOf(t, Text, r, Folding{Off: true})); got != 78 {
		t.Errorf("unfolded, it has %d lines", got)
	}
	for kind := range diag.Encrypted + 1 {
		if uncheckedKinds[kind].many == "" {
			t.Errorf("kind %d has no words", kind)
		}
	}
}

func TestLastLineSaysWhatWasNotChecked(t *testing.T) {
	for want, c := range map[string]diag.Coverage{
		"no problems":                               {Plays: 2, PlaysChecked: 2},
		"2 of 3 plays not checked; no findings":     {Plays: 3, PlaysChecked: 1},
		"no play checked; no findings":              {},
		"1 imported playbook not read; no findings": {Plays: 1, PlaysChecked: 1, UnreadImports: 1},
	} {
		r := diag.Result{Inventories: 1, Playbooks: 2, Coverage: c}
		wantLines(t, linesOf(t, Text, &r, Folding{}), want+" in 1 inventory and 2 playbooks")
	}
}

func TestAnnotationsStartWithTheMostSevereInTheGivenPaths(t *testing.T) {
	r := &diag.Result{Findings: slices.Concat(many(1, diag.Note, "a", "mine"), many(1, diag.Warning, "b", "theirs"),
		many(4, diag.Warning, "invalid-group-name", "mine"),
		many(1, diag.Warning, "c", "mine"), many(1, diag.Error, "d", "mine"))}
	wantLines(t, regexp.MustCompile(`\([\w-]+\)`).FindAllString(fmt.Sprint(linesOf(t, GitHub, r, folding)), -1),
		"(d)", "(invalid-group-name)", "(c)", "(b)",
		"(invalid-group-name)", "(invalid-group-name)", "(invalid-group-name)", "(a)")
}

func summaryOf(t *testing.T, r *diag.Result) string {
	t.Helper()
	var out strings.Builder
	if err := WriteSummary(&out, r, Options{Dir: "/p", Folding: folding}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSummaryHasTheWholeReportAsCode(t *testing.T) {
	r := awkward("x\n# </pre>[a](b)\r``` api_token=hunter2")
	r.Findings = append(many(30, diag.Warning, "invalid-group-name", "theirs"), r.Findings...)
	got := summaryOf(t, r)
	head, body, _ := strings.Cut(got, "\n\n")
	isMarkup := regexp.MustCompile(`(?m)^ {0,3}\S|\r|hunter2`)
	if !strings.HasPrefix(head, "### invcheck: no play checked; 2 errors, 30 warnings and 1 note in") ||
		isMarkup.MatchString(body) ||
		strings.Count(body, "[invalid-group-name]") != 30 ||
		strings.Index(body, "error: x") > strings.Index(body, "[invalid-group-name]") ||
		!strings.Contains(body, "not checked: x") {
		t.Error(got)
	}
}

func TestSummaryStaysWithinGitHubsLimit(t *testing.T) {
	warnings := many(30_000, diag.Warning, "invalid-group-name", "mine")
	got := summaryOf(t, &diag.Result{Findings: append(warnings, many(1, diag.Error, "last", "mine")...)})
	if len(got) > 1<<20 || !strings.Contains(got, "[last]") || !strings.Contains(got, "There is no room for") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-200:])
	}
}

func TestSARIFLinksEachRelatedLocation(t *testing.T) {
	file := source.NewFile("/p/a[1]{x}.yml", "one\ntwo\n")
	result := options.sarifResult(diag.Finding{Severity: diag.Error, Message: "m", Related: []diag.Related{
		{Span: spanOf(file, "one"), Message: `"[Deploy](2)"`, Lead: diag.FirstAt}, {Span: spanOf(file, "two")},
	}})
	wantLines(t, strings.Split(result.Message.Text, "\n"),
		"m", `first at [a\[1\]{{x}}.yml:1:1](1) "[Deploy] (2)"`, `also at [a\[1\]{{x}}.yml:2:1](2)`)
}
