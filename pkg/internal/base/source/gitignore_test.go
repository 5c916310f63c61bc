//go:build unix

package source_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

const ignoring = `-- .gitignore --
*.secret
!public.secret
private/
-- deep/.gitignore --
local.yml
`

// countGitStarts puts a git on PATH that counts how often it is started.
func countGitStarts(t *testing.T) func() int {
	t.Helper()
	real, err := exec.LookPath("git")
	if err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	script := "#!/bin/sh\necho >> '" + log + "'\nexec '" + real + "' \"$@\"\n"
	must(t, os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o700))
	t.Setenv("PATH", dir)
	return func() int {
		lines, _ := os.ReadFile(log)
		return strings.Count(string(lines), "\n")
	}
}

func TestOneProcessAnswersForAllPaths(t *testing.T) {
	for _, isRepository := range []bool{false, true} {
		root, scratch := testtree.Write(t, ignoring), t.TempDir()
		if isRepository {
			git(t, root, "init", "-q")
		}
		starts, rules := countGitStarts(t), source.NewIgnoreRules(root)
		t.Setenv("TMPDIR", scratch)
		t.Setenv("GIT_FLUSH", "0")
		for name, want := range map[string]bool{
			"a.secret": true, "public.secret": false, "private": true, "private/a b\n.yml": true,
			"deep/local.yml": true, "local.yml": false, ":(bad)": false, "a\x00b": false,
		} {
			if got := rules.MayMatch(filepath.Join(root, name)); got != want {
				t.Errorf("MayMatch(%q) = %v in a repository: %v", name, got, isRepository)
			}
		}
		if left, _ := os.ReadDir(scratch); starts() != 1 || len(left) > 0 {
			t.Errorf("git was started %d times and left %v, want once and nothing", starts(), left)
		}
	}
}

func TestAPathThatGitRefusesDoesNotEndTheAnswers(t *testing.T) {
	root := testtree.Write(t, ignoring)
	git(t, root, "init", "-q")
	testtree.Link(t, root, "link", "deep")
	rules := source.NewIgnoreRules(root)
	if !rules.MayMatch(filepath.Join(root, "link", "hosts")) {
		t.Error("a path with no answer is taken as not ignored")
	}
	if rules.MayMatch(filepath.Join(root, "hosts")) || !rules.MayMatch(filepath.Join(root, "a.secret")) {
		t.Error("the next answers are wrong")
	}
}
