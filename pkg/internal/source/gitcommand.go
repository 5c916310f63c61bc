package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const gitFolder = fs.ModeDir | 0o755

// gitModes gives the mode of each kind of tree entry that is no plain file. A submodule is a folder.
var gitModes = map[string]fs.FileMode{"100755": 0o755, "120000": fs.ModeSymlink | 0o777, "160000": gitFolder}

// hookVariables are set by git for its hooks. They would make every folder, a submodule too, read as the hook's repository.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}

// repository asks the git command about one working tree.
type repository struct {
	ctx context.Context
	top string

	mu sync.Mutex
	// One `git cat-file --batch`, started on first need, serves every file.
	batch    *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	closed   bool
}

type gitFile struct {
	path, id string
	mode     fs.FileMode
	size     int64
}

func findRepository(ctx context.Context, dir string) (*repository, error) {
	repo := &repository{ctx: ctx, top: dir}
	top, err := repo.run("rev-parse", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("reading a revision needs git, which is not on PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%q is not in a git repository, so it has no revisions", dir)
	case err != nil:
		return nil, err
	}
	repo.top = filepath.Clean(top)
	return repo, nil
}

func (r *repository) command(args ...string) *exec.Cmd {
	// core.fsmonitor names a program that git would run on reading the index.
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"-C", r.top, "-c", "core.fsmonitor="}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(hookVariables, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

func (r *repository) run(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// commit returns the ID of the commit that revision names.
func (r *repository) commit(revision string) (string, error) {
	if strings.HasPrefix(revision, "-") {
		return "", fmt.Errorf(`%q is not a revision: it starts with "-"`, revision)
	}
	if id, err := r.run("rev-parse", "--verify", "--quiet", revision); err == nil {
		if id, err = r.run("rev-parse", "--verify", "--quiet", id+"^{commit}"); err == nil && !strings.HasPrefix(id, "^") {
			return id, nil
		}
	}
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	if shallow, _ := r.run("rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("this shallow clone lacks revision %q; run `git fetch --unshallow`, or in CI check out the full history", revision)
	}
	if first, err := r.run("rev-list", "--all", "--max-count=1"); err == nil && first == "" {
		return "", fmt.Errorf("there is no revision %q: the repository has no commits yet", revision)
	}
	return "", fmt.Errorf("%q names no commit of this repository", revision)
}

// files lists the files, links and submodules of a commit.
func (r *repository) files(commit string) ([]gitFile, error) {
	out, err := r.run("ls-tree", "-r", "-z", "--long", commit)
	var files []gitFile
	for _, record := range records(out) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // mode, type, ID, size
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree: unexpected line %q", record)
		}
		file := gitFile{path: filepath.Join(r.top, name), id: fields[2], mode: 0o644}
		if mode, ok := gitModes[fields[0]]; ok {
			file.mode = mode
		}
		file.size, _ = strconv.ParseInt(fields[3], 10, 64) // A submodule has none.
		files = append(files, file)
	}
	return files, err
}

// ignored lists what git ignores in the working tree, a whole folder as one path.
func (r *repository) ignored() ([]string, error) {
	out, err := r.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	paths := records(out)
	for i, name := range paths {
		paths[i] = filepath.Join(r.top, name)
	}
	return paths, err
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

// blob returns the content of a file.
func (r *repository) blob(id string) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, fs.ErrClosed
	}
	data, err := r.fetch(id)
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data, nil
}

func (r *repository) fetch(id string) ([]byte, error) {
	if r.batch == nil {
		if err := r.startBatch(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(r.requests, id); err != nil {
		return nil, err
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, id+" blob")))
	if err != nil {
		return nil, fmt.Errorf("this clone lacks object %s", id)
	}
	data := make([]byte, size+len("\n"))
	_, err = io.ReadFull(r.answers, data)
	return data[:size], err
}

func (r *repository) startBatch() error {
	cmd := r.command("cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.batch, r.requests, r.answers = cmd, requests, bufio.NewReader(answers)
	return nil
}

func (r *repository) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.batch != nil && !r.closed {
		r.requests.Close()
		_ = r.batch.Wait() // A failure has shown in the read that met it.
	}
	r.closed = true
}
