package check

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func noEnv(string) string { return "" }

// lint checks the project in root. args are paths and the flags -i, -p and -e.
func lint(t *testing.T, root string, args ...string) *Outcome {
	t.Helper()
	r := discover.Request{Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: noEnv, RuleNames: rules.Names()}
	flags := map[string]*[]string{"-i": &r.Sources, "-p": &r.Playbooks, "-e": &r.ExtraVars}
	for ; len(args) > 0; args = args[1:] {
		list := &r.Paths
		if flags[args[0]] != nil {
			list, args = flags[args[0]], args[1:]
		}
		*list = append(*list, args[0])
	}
	w, err := discover.Open(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func describe(root string, findings []diag.Finding) []string {
	var lines []string
	for _, f := range findings {
		path := source.Rel(root, f.Span.Path())
		line := fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.Rule, path, f.Span.From().Line, f.Name)
		if f.Suggestion != "" {
			line += " -> " + f.Suggestion
		}
		lines = append(lines, line)
	}
	return lines
}

const fixtures = "../../../../fixtures"

func eachFixture(t *testing.T, folder string, test func(t *testing.T, text string)) {
	paths, _ := filepath.Glob(filepath.Join(fixtures, folder, "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("no fixtures in %s", folder)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, string(text))
		})
	}
}

var (
	caseHeader   = regexp.MustCompile(`(?m)^=== `)
	markerWithCR = regexp.MustCompile(`(?m)^(-- .* --)\r$`)
	linkLine     = regexp.MustCompile(`(?m)^link: (\S+) -> (\S+)$`)
)

var update = flag.Bool("update", false, "rewrite the want lines of fixtures/rules")

// TestRules runs the cases in fixtures/rules. The README there describes their format.
func TestRules(t *testing.T) {
	eachFixture(t, "rules", func(t *testing.T, text string) {
		cases := caseHeader.Split(text, -1)
		for i, c := range cases[1:] {
			header, files, hasFiles := strings.Cut(c, "\n-- ")
			title, _, _ := strings.Cut(header, "\n")
			archive := cases[0]
			if hasFiles {
				archive += "-- " + files
			}
			if *update {
				isWant := func(line string) bool { return strings.HasPrefix(line, "want: ") }
				kept := slices.DeleteFunc(strings.Split(strings.TrimSpace(header), "\n"), isWant)
				got := lintCase(t, header, archive)
				if lost := lostFindings(headerLines(header, "want: "), got); lost != nil {
					t.Fatalf("%s: -update does not drop or soften %q; edit the case if that is meant", title, lost)
				}
				for _, line := range got {
					kept = append(kept, "want: "+line)
				}
				cases[i+1] = strings.Join(kept, "\n") + "\n" + archive[len(cases[0]):]
				continue
			}
			// Both kinds of line ending must give the same findings.
			for name, newline := range map[string]string{title: "\n", title + " (CRLF)": "\r\n"} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					files := markerWithCR.ReplaceAllString(strings.ReplaceAll(archive, "\n", newline), "$1")
					got := lintCase(t, header, files)
					if diff := cmp.Diff(headerLines(header, "want: "), got, cmpopts.EquateEmpty()); diff != "" {
						t.Errorf("(-want +got):\n%s", diff)
					}
				})
			}
		}
		if *update {
			path := filepath.Join(fixtures, "rules", filepath.Base(t.Name())+".txtar")
			if err := os.WriteFile(path, []byte(strings.Join(cases, "=== ")), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// lostFindings returns the wanted warnings and errors for which got has no finding with that rule and name, and at
// least that severity.
func lostFindings(want, got []string) []string {
	parse := func(line string) (diag.Severity, string) {
		words := strings.SplitN(line, " ", 4)
		severity, _ := diag.ParseSeverity(words[0])
		return severity, words[1] + " " + strings.Join(words[3:], "")
	}
	mostSevere := map[string]diag.Severity{}
	for _, line := range got {
		severity, subject := parse(line)
		mostSevere[subject] = max(mostSevere[subject], severity)
	}
	var lost []string
	for _, line := range want {
		if severity, subject := parse(line); severity > diag.Note && mostSevere[subject] < severity {
			lost = append(lost, line)
		}
	}
	return lost
}

func TestUpdateKeepsWarningsAndErrors(t *testing.T) {
	want := []string{
		"error a x.yml:1 moved", "error a x.yml:2 softened", "warning a x.yml:3 gone", "note a x.yml:4 minor",
	}
	got := []string{"error a x.yml:9 moved", "warning a x.yml:2 softened"}
	if diff := cmp.Diff(want[1:3], lostFindings(want, got)); diff != "" {
		t.Error(diff)
	}
}

func headerLines(header, prefix string) (values []string) {
	for line := range strings.SplitSeq(header, "\n") {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			values = append(values, rest)
		}
	}
	return values
}

func lintCase(t *testing.T, header, archive string) []string {
	root := testtree.Write(t, archive)
	for _, link := range linkLine.FindAllStringSubmatch(header, -1) {
		if err := os.Symlink(link[2], filepath.Join(root, link[1])); err != nil {
			t.Skip(err)
		}
	}
	return describe(root, lint(t, root, strings.Fields(strings.Join(headerLines(header, "args: "), " "))...).Findings)
}

func TestRuleExamples(t *testing.T) {
	for _, rule := range rules.All {
		t.Run(rule.Name, func(t *testing.T) {
			isOurs := func(f diag.Finding) bool { return f.Rule == rule.Name }
			root := testtree.Write(t, rule.Doc.Wrong)
			if found := lint(t, root).Findings; !slices.ContainsFunc(found, isOurs) {
				t.Errorf("the wrong example gives %q", describe(root, found))
			}
			root = testtree.Write(t, rule.Doc.Right)
			right := lint(t, root)
			if slices.ContainsFunc(right.Findings, isOurs) || len(right.AtLeast(diag.Warning)) > 0 {
				t.Errorf("the right example gives %q", describe(root, right.Findings))
			}
		})
	}
}

// TestMistakes runs small projects that are modelled on public bug reports, and their corrections.
func TestMistakes(t *testing.T) { checkWanted(t, "mistakes") }

// TestFaultIsReportedInTheRightFile runs small projects that are modelled on repositories where a fault was reported in
// the wrong file, or not at all.
func TestFaultIsReportedInTheRightFile(t *testing.T) { checkWanted(t, "judging") }

// checkWanted compares the findings for each project of a folder with its want.json.
func checkWanted(t *testing.T, folder string) {
	eachFixture(t, folder, func(t *testing.T, text string) {
		root := testtree.Write(t, text)
		var want struct {
			Args     []string
			Findings []struct {
				File, Name, Suggestion string
				Line                   int
			}
			Exit *int
		}
		data, _ := os.ReadFile(filepath.Join(root, "want.json"))
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatal(err)
		}
		if err := os.Remove(filepath.Join(root, "want.json")); err != nil { // It mentions the names.
			t.Fatal(err)
		}
		outcome := lint(t, root, want.Args...)
		found := outcome.AtLeast(diag.Warning)
		fails := len(outcome.AtLeast(diag.Error)) > 0
		if len(found) != len(want.Findings) || want.Exit != nil && fails != (*want.Exit == 1) {
			t.Errorf("got %q, want %+v", describe(root, found), want)
		}
		for _, mistake := range want.Findings {
			isThere := func(at diag.Related) bool {
				line := at.Span.From().Line
				return source.Within(filepath.Join(root, mistake.File), at.Span.Path()) &&
					(mistake.Line == 0 || max(line-mistake.Line, mistake.Line-line) <= 1)
			}
			if !slices.ContainsFunc(found, func(f diag.Finding) bool {
				return slices.ContainsFunc(append(f.Related, diag.Related{Span: f.Span}), isThere) &&
					strings.Contains(f.Name+f.Suggestion+f.Message+f.Span.Path(), mistake.Name) &&
					slices.Contains([]string{"", f.Suggestion, f.Name}, mistake.Suggestion)
			}) {
				t.Errorf("got %q, want %+v", describe(root, found), mistake)
			}
		}
	})
}

func TestInventoryThatNoPlayTargetsIsUnchecked(t *testing.T) {
	root := testtree.Write(t, `-- inventory/right/hosts --
[web]
web1
-- inventory/other/hosts --
[front]
web1
-- site.yml --
- hosts: web
-- ping.yml --
- hosts: all
`)
	for name, want := range map[string]int{"inventory/right": 0, "inventory/other": 1} {
		if got := lint(t, root, name).Unchecked; len(got) != want {
			t.Errorf("%s: unchecked is %v, want %d", name, got, want)
		}
	}
}
