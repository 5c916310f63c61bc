package check

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// awkwardProject writes a project that uses every key, and returns its root and files.
func awkwardProject(t testing.TB) (root string, files []txtar.File) {
	archive, err := txtar.ParseFile("../../../../fixtures/awkward/project.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return testtree.Write(t, string(txtar.Format(archive))), archive.Files
}

// lintWith replaces one file, and checks that lint succeeds and that every position it reports is inside its file.
func lintWith(t *testing.T, root, name, text string) {
	if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	w, err := discover.Open(t.Context(), discover.Request{
		Tree: source.NewTree(source.Disk{}), Dir: root, Getenv: noEnv, RuleNames: rules.Names(),
	})
	if err != nil {
		t.Fatalf("%v, with %s:\n%s", err, name, text)
	}
	outcome, err := Run(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range outcome.Findings {
		spans := []source.Span{f.Span}
		for _, related := range f.Related {
			spans = append(spans, related.Span)
		}
		for _, at := range spans {
			if at.File == nil || !at.IsName() && (at.Start < 0 || at.Start > at.End || at.End > len(at.File.Text)) {
				t.Fatalf("%q has a place outside any file, with %s:\n%s", f.Message, name, text)
			}
		}
	}
}

var keyOrItem = regexp.MustCompile(`^ *(- )?([\w.]+:)?`)

// wrongKinds returns variants of text in which one value is replaced with a value of another type.
func wrongKinds(text string) []string {
	var variants []string
	lines := strings.Split(strings.TrimSpace(text), "\n")
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	for i, line := range lines {
		end := i + 1
		for end < len(lines) && depth(lines[end]) > depth(line) {
			end++
		}
		for _, value := range []string{"~", "7", "''", "[]", "[~, 7, [a], {}]", "{}", "{a: ~, 7: []}", "'{{ x }}'"} {
			before, after := strings.Join(lines[:i], "\n"), strings.Join(lines[end:], "\n")
			variants = append(variants, before+"\n"+keyOrItem.FindString(line)+" "+value+"\n"+after)
		}
	}
	return variants
}

func TestValuesOfTheWrongKind(t *testing.T) {
	t.Parallel()
	root, files := awkwardProject(t)
	for _, file := range files {
		if filepath.Ext(file.Name) == ".yml" {
			original := string(file.Data)
			for _, text := range append(wrongKinds(original), "", "7", "a", "[~, 7, a, []]", "{a: ~}", original) {
				lintWith(t, root, file.Name, text)
			}
		}
	}
}

func FuzzPlaybook(f *testing.F) {
	root, files := awkwardProject(f)
	for _, file := range files {
		if file.Name == "site.yml" {
			f.Add(string(file.Data))
		}
	}
	paths, _ := filepath.Glob("../../../../fixtures/runs/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if text, _, _ := strings.Cut(string(file.Data), "=== "); file.Name == "site.yml" {
				f.Add(text)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) { lintWith(t, root, "site.yml", text) })
}
