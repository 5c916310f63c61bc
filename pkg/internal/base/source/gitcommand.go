package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const gitFolder = fs.ModeDir | 0o755

// gitModes gives the mode of each kind of tree entry that is not a plain file. A submodule is a folder.
var gitModes = map[string]fs.FileMode{"100755": 0o755, "120000": fs.ModeSymlink | 0o777, "160000": gitFolder}

// hookVariables are set by git for its hooks. They would make every folder, a submodule too, read as the hook's
// repository.
var hookVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
}

// repository runs git commands in one working tree.
type repository struct {
	ctx         context.Context
	top, gitDir string
	// partial is set for a clone that fetches files as they are read.
	partial bool
	// filters are the names of the filters that have a program.
	filters map[string]bool
	// ignoresModes is set where the file system does not record which files are executable.
	ignoresModes bool
	// index is the file to use instead of the repository's own index, if any.
	index string

	objects objects
	// current is set once a Revision has read the index.
	current *checkout
}

type gitFile struct {
	path, id string
	mode     fs.FileMode
}

func findRepository(ctx context.Context, dir string) (*repository, error) {
	repo := &repository{ctx: ctx, top: dir}
	out, err := repo.run("rev-parse", "--show-toplevel", "--absolute-git-dir")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("reading a revision needs git, which is not on PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%q is not in a git repository, so it has no revisions", dir)
	case err != nil:
		return nil, err
	}
	top, gitDir, _ := strings.Cut(out, "\n")
	repo.top, repo.gitDir = filepath.Clean(top), filepath.Clean(gitDir)
	return repo, repo.readConfig()
}

func (r *repository) readConfig() error {
	out, err := r.run("config", "--list", "-z")
	r.filters = map[string]bool{}
	for _, record := range records(out) {
		key, setting, _ := strings.Cut(record, "\n")
		section, rest, _ := strings.Cut(key, ".")
		switch last := path.Ext(rest); {
		case key == "extensions.partialclone", section == "remote" && last == ".promisor":
			r.partial = true
		case section == "filter" && setting != "" && slices.Contains([]string{".clean", ".smudge", ".process"}, last):
			r.filters[strings.TrimSuffix(rest, last)] = true
		case key == "core.filemode":
			r.ignoresModes = setting == "false"
		}
	}
	return err
}

func (r *repository) command(args ...string) *exec.Cmd {
	// core.fsmonitor names a program that git would run on reading the index, and a hook would run on writing it.
	cmd := exec.CommandContext(
		r.ctx,
		"git",
		append([]string{"-C", r.top, "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(hookVariables, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	return cmd
}

// run returns what git prints, without the last line break.
func (r *repository) run(args ...string) (string, error) {
	out, err := r.feed("", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// feed returns what git prints for an input.
func (r *repository) feed(input string, args ...string) ([]byte, error) {
	cmd := r.command(args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exit.Stderr)), "fatal: "))
	}
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

// commit returns the ID of the commit that revision names.
func (r *repository) commit(revision string) (string, error) {
	if strings.HasPrefix(revision, "-") {
		return "", fmt.Errorf(`%q is not a revision: it starts with "-"`, revision)
	}
	if id, err := r.run("rev-parse", "--verify", "--quiet", revision); err == nil {
		if id, err = r.run(
			"rev-parse", "--verify", "--quiet", id+"^{commit}",
		); err == nil &&
			!strings.HasPrefix(id, "^") {
			return id, nil
		}
	}
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	if r.isShallow() {
		return "", shallowError(fmt.Sprintf("revision %q", revision))
	}
	if first, err := r.run("rev-list", "--all", "--max-count=1"); err == nil && first == "" {
		return "", fmt.Errorf("there is no revision %q: the repository has no commits yet", revision)
	}
	return "", fmt.Errorf("%q names no commit of this repository", revision)
}

// files lists the files, links and submodules of a commit. It does not ask for sizes, because a partial clone would
// then fetch every file.
func (r *repository) files(commit string) ([]gitFile, error) {
	out, err := r.run("ls-tree", "-r", "-z", commit)
	var files []gitFile
	for _, record := range records(out) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // mode, type, ID
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-tree: unexpected line %q", record)
		}
		files = append(files, r.file(name, fields[0], fields[2]))
	}
	return files, err
}

func (r *repository) file(name, mode, id string) gitFile {
	return gitFile{path: filepath.Join(r.top, name), id: id, mode: cmp.Or(gitModes[mode], 0o644)}
}

// ignored lists what git ignores in the working tree. A fully ignored folder is one path.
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
