package source

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// idleTime is how long git is kept running after a question.
const idleTime = time.Second

// IgnoreRules asks git which paths it ignores. A check may ask about thousands, so one process answers them all. That
// ends by itself, and needs no closing. IgnoreRules is safe for concurrent use.
type IgnoreRules struct {
	top string

	mu sync.Mutex
	// git is nil while no process runs.
	git *gitProcess
	// idle stops git once the questions have ended. It is nil before the first.
	idle *time.Timer
}

// NewIgnoreRules returns the rules of the folder top, which need not be a repository.
func NewIgnoreRules(top string) *IgnoreRules { return &IgnoreRules{top: top} }

// MayMatch reports whether git ignores a path under top, or the contents of a folder at that path. The path need not
// exist. It returns true if git gives no answer.
func (r *IgnoreRules) MayMatch(path string) bool {
	if strings.ContainsRune(path, 0) { // No file has such a name, and git would take it for two.
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.git == nil {
		cleanUp, err := r.start()
		defer cleanUp()
		if err != nil {
			return true
		}
	}
	if r.idle != nil {
		r.idle.Stop()
	}
	defer func() { r.idle = time.AfterFunc(idleTime, r.stopWhenIdle) }()
	name := "./" + Rel(r.top, path)
	return r.mayMatchName(name) || r.mayMatchName(name+"/any")
}

// start starts git. cleanUp must be called once git has answered, or has failed to.
func (r *IgnoreRules) start() (cleanUp func(), err error) {
	cleanUp = func() {}
	args := []string{"check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"}
	if _, err := os.Stat(filepath.Join(r.top, ".git")); err != nil {
		// An exported tree still has its .gitignore files, but git reads them only inside a repository.
		gitDir, err := os.MkdirTemp("", "invcheck-")
		if err != nil {
			return cleanUp, err
		}
		cleanUp = func() { os.RemoveAll(gitDir) }
		if err := makeEmptyRepository(gitDir); err != nil {
			return cleanUp, err
		}
		args = append([]string{"--git-dir", gitDir, "--work-tree", r.top}, args...)
	}
	git := new(gitProcess)
	if err := git.start((&repository{ctx: context.Background(), top: r.top}).command(args...)); err != nil {
		return cleanUp, err
	}
	r.git = git
	return cleanUp, nil
}

func makeEmptyRepository(gitDir string) error {
	return errors.Join(
		os.Mkdir(filepath.Join(gitDir, "objects"), 0o700),
		os.Mkdir(filepath.Join(gitDir, "refs"), 0o700),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
}

func (r *IgnoreRules) stopWhenIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stop()
}

func (r *IgnoreRules) stop() {
	if r.git != nil {
		r.git.stop()
		r.git = nil
	}
}

func (r *IgnoreRules) mayMatchName(name string) bool {
	_, err := io.WriteString(r.git.requests, name+"\x00")
	var fields [4]string // The file of the last rule that matches, its line, its pattern, and the name.
	for i := 0; i < len(fields) && err == nil; i++ {
		fields[i], err = r.git.answers.ReadString(0)
	}
	if err != nil { // Git exits at a path that it refuses, such as one behind a link.
		r.stop()
		return true
	}
	return fields[2] != "\x00" && !strings.HasPrefix(fields[2], "!")
}

// IsUntracked reports whether the index of the repository at top lacks a file. It returns false if git cannot tell, as
// in an exported tree.
func IsUntracked(top, path string) bool {
	repo := &repository{ctx: context.Background(), top: top}
	out, err := repo.run("--literal-pathspecs", "ls-files", "--", Rel(top, path))
	return err == nil && out == ""
}
