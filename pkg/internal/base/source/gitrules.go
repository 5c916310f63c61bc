package source

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// GitRules is how git treats one path.
type GitRules struct {
	// Attributes are sorted, and written as name=value.
	Attributes []string
	// IsIgnored is set if an ignore rule matches the path, even if it is tracked.
	IsIgnored bool
	IsTracked bool
}

// AskGitRules returns how the repository at top would treat some paths under it, if its .gitignore and .gitattributes
// files were as fsys has them. The paths need not exist. It returns nil if top is not a repository.
func AskGitRules(ctx context.Context, top string, fsys FS, paths []string) (map[string]*GitRules, error) {
	repo := &repository{ctx: ctx, top: top}
	gitDir, err := repo.run("rev-parse", "--absolute-git-dir")
	if err != nil {
		if strings.Contains(err.Error(), "not a git repository") {
			err = nil
		}
		return nil, err
	}
	// Git reads these rules only from a work tree, so it gets one that holds nothing else.
	scratch, err := os.MkdirTemp("", "invcheck-rules-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It is in the system's temporary folder.
	if err := copyRuleFiles(fsys, top, scratch, paths); err != nil {
		return nil, err
	}
	rules, input := map[string]*GitRules{}, new(strings.Builder)
	for _, path := range paths {
		rules[path] = new(GitRules)
		input.WriteString("./" + Rel(top, path) + "\x00")
	}
	ask := func(args ...string) ([]string, error) {
		args = append([]string{"--git-dir=" + gitDir, "--work-tree=."}, args...)
		out, err := (&repository{ctx: ctx, top: scratch}).feed(input.String(), args...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
			return nil, nil // This is how check-ignore says that nothing is ignored.
		}
		return strings.Split(string(out), "\x00"), err
	}
	attributes, attributesErr := ask("check-attr", "--all", "-z", "--stdin")
	ignored, ignoredErr := ask("check-ignore", "--no-index", "-z", "--stdin")
	tracked, trackedErr := repo.run("ls-files", "-z")
	for fields := range slices.Chunk(attributes, 3) { // The path, the attribute and its value.
		if r := rules[filepath.Join(top, fields[0])]; r != nil && len(fields) == 3 {
			r.Attributes = append(r.Attributes, fields[1]+"="+fields[2])
			slices.Sort(r.Attributes)
		}
	}
	for _, name := range ignored {
		if r := rules[filepath.Join(top, name)]; r != nil {
			r.IsIgnored = true
		}
	}
	for _, name := range records(tracked) {
		if r := rules[filepath.Join(top, name)]; r != nil {
			r.IsTracked = true
		}
	}
	return rules, errors.Join(attributesErr, ignoredErr, trackedErr)
}

// GitRuleFiles returns the .gitignore and .gitattributes files, from top down, that may apply to some paths.
func GitRuleFiles(fsys FS, top string, paths []string) (files []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		for dir := Dir(path); Within(top, dir) && !seen[dir]; dir = Dir(dir) {
			seen[dir] = true
			for _, name := range []string{".gitignore", ".gitattributes"} {
				if info, err := fsys.Stat(Join(dir, name)); err == nil && info.Mode().IsRegular() {
					files = append(files, Join(dir, name))
				}
			}
		}
	}
	return files
}

func copyRuleFiles(fsys FS, top, to string, paths []string) error {
	for _, file := range GitRuleFiles(fsys, top, paths) {
		text, err := fsys.ReadFile(file)
		copied := filepath.Join(to, Rel(top, file))
		if err == nil {
			err = os.MkdirAll(Dir(copied), 0o700)
		}
		if err == nil {
			err = os.WriteFile(copied, text, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
