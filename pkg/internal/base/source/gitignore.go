package source

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// MayBeIgnored reports whether git ignores a path under top, or the contents of a folder at that path. The path need
// not exist, and top need not be a repository. It returns true if git cannot be run.
func MayBeIgnored(top, path string) bool {
	args := []string{"check-ignore", "--no-index", "-z", "--stdin"}
	if _, err := os.Stat(filepath.Join(top, ".git")); err != nil {
		// An exported tree still has its .gitignore files, but git reads them only inside a repository.
		gitDir, err := os.MkdirTemp("", "invcheck-")
		if err != nil {
			return true
		}
		defer os.RemoveAll(gitDir)
		err = errors.Join(
			os.Mkdir(filepath.Join(gitDir, "objects"), 0o700),
			os.Mkdir(filepath.Join(gitDir, "refs"), 0o700),
			os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
		if err != nil {
			return true
		}
		args = append([]string{"--git-dir", gitDir, "--work-tree", top}, args...)
	}
	name := "./" + Rel(top, path)
	_, err := (&repository{ctx: context.Background(), top: top}).feed(name+"\x00"+name+"/any\x00", args...)
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	return !hasExited || exit.ExitCode() != 1
}

// IsUntracked reports whether the index of the repository at top lacks a file. It returns false if git cannot tell, as
// in an exported tree.
func IsUntracked(top, path string) bool {
	repo := &repository{ctx: context.Background(), top: top}
	out, err := repo.run("--literal-pathspecs", "ls-files", "--", Rel(top, path))
	return err == nil && out == ""
}
