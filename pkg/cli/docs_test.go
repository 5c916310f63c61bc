package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
)

const repository = "../.."

// transcript is a console block under a comment that says in which folder its commands run.
var transcript = regexp.MustCompile("(?s)(<!-- run in (\\S+) -->\n+```console\n)(.*?)(```\n)")

// TestDocs runs the commands that the docs show. With -update it rewrites their output.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	shown := 0
	for _, page := range append(pages, filepath.Join(repository, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		fresh := transcript.ReplaceAllStringFunc(string(text), func(block string) string {
			parts := transcript.FindStringSubmatch(block)
			shown++
			return parts[1] + replay(t, parts[2], parts[3]) + parts[4]
		})
		checkFile(t, page, fresh)
	}
	if shown == 0 {
		t.Error("no page shows a command's output")
	}
}

func TestRulesPage(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from pkg/internal/lint/rules by: go test ./pkg/cli -update -->\n\n")
	page.WriteString("`invcheck rules NAME` prints the same text. " +
		"An example is a small project, with each file under its name;\n" +
		"the right one shows only the files that change. [What fails a check](checking.md) explains the terms.\n\n")
	page.WriteString("| Rule | Finds |\n|---|---|\n")
	for _, rule := range rules.All {
		fmt.Fprintf(&page, "| [%s](#%[1]s) | %s |\n", rule.Name, rule.Doc.Summary)
	}
	for _, rule := range rules.All {
		fmt.Fprintf(&page, "\n## %s\n\n%s", rule.Name, rule.Markdown())
	}
	checkFile(t, filepath.Join(repository, "docs", "rules.md"), page.String())
}

func checkFile(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(got), want); diff != "" {
		t.Errorf("%s is stale; run go test ./pkg/cli -update (-page +tool):\n%s", filepath.Base(path), diff)
	}
}

// replay runs a block's commands in a copy of dir, which is a folder under fixtures or ".". It returns the block with
// the new output.
func replay(t *testing.T, dir, block string) string {
	root := t.TempDir()
	copied := dir
	if dir == "." {
		copied = "fixtures/demo"
	}
	if err := os.CopyFS(filepath.Join(root, copied), os.DirFS(filepath.Join(repository, copied))); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	t.Run(dir, func(t *testing.T) {
		t.Chdir(filepath.Join(root, dir))
		t.Setenv("HOME", root)
		for line := range strings.Lines(block) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "$" {
				out.WriteString(line)
				out.WriteString(strings.ReplaceAll(runShown(t, words[1:]), root, "~"))
			}
		}
	})
	return out.String()
}

// runShown runs the last command of a line such as `make build && bin/invcheck lint`.
func runShown(t *testing.T, words []string) string {
	at := slices.IndexFunc(words, func(word string) bool { return filepath.Base(word) == "invcheck" })
	if at < 0 {
		t.Fatalf("only invcheck can be run: %v", words)
	}
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	var out bytes.Buffer
	Run(words[at+1:], nil, &out, &out)
	return out.String()
}
