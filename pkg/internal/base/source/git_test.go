//go:build unix

package source_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	settings := []string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func commitAll(t *testing.T, dir string) string {
	t.Helper()
	git(t, dir, "init", "-q")
	git(t, dir, "add", "-A")
	git(t, dir, "commit", "-qm", "Change")
	return git(t, dir, "rev-parse", "HEAD")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, root, name, text string) {
	t.Helper()
	path := filepath.Join(root, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func open(t *testing.T, dir, revision string) *source.Revision {
	t.Helper()
	r, err := source.OpenRevision(t.Context(), dir, revision, false)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

// wantTexts compares files with their text, which is "missing" for one that does not exist.
func wantTexts(t *testing.T, fsys source.FS, root string, want map[string]string) {
	t.Helper()
	tree, got := source.NewTree(fsys), map[string]string{}
	for name := range want {
		got[name] = "missing"
		if path := filepath.Join(root, name); tree.IsFile(path) {
			file, err := tree.Read(path)
			must(t, err)
			got[name] = strings.TrimSpace(file.Text)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

type gaps map[string]source.GapCause

func wantGaps(t *testing.T, r *source.Revision, root string, want gaps) {
	t.Helper()
	got := gaps{}
	for _, gap := range r.Gaps() {
		got[source.Rel(root, gap.Path)] = gap.Cause
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRevisionIsTheTreeAsItWasCommitted(t *testing.T) {
	root := testtree.Write(
		t, "-- site.yml --\nold\n-- a b/é\"\t.yml --\nodd\n-- deep/er/vars.yml --\nx: 1\n-- empty --\n-- run.py --\n",
	)
	write(t, root, "crlf.ini", "[web]\r\nweb1")
	write(t, root, "large", strings.Repeat("\x00\n0123456789", 20_000))
	must(t, os.Chmod(filepath.Join(root, "run.py"), 0o755))
	testtree.Link(t, root, "short", "deep/er")
	testtree.Link(t, root, "twice", "short/../er/vars.yml")
	testtree.Link(t, root, "absolute", filepath.Join(root, "site.yml"))
	testtree.Link(t, root, "circle", "circle")
	testtree.Link(t, root, "dangling", "later.yml")
	first := commitAll(t, root)
	want := testtree.Describe(source.Disk{}, root)

	write(t, root, "site.yml", "new")
	write(t, root, "later.yml", "new")
	must(t, os.RemoveAll(filepath.Join(root, "deep")))
	commitAll(t, root)
	write(t, root, "untracked.yml", "new")
	before := testtree.Describe(source.Disk{}, root)

	r := open(t, filepath.Join(root, "a b"), "HEAD~1")
	if r.Commit != first {
		t.Errorf("Commit = %s, want %s", r.Commit, first)
	}
	describe := func(int) map[string]string { return testtree.Describe(r, root) }
	for _, got := range memo.Parallel(make([]int, 4), describe) {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
	if diff := cmp.Diff(before, testtree.Describe(source.Disk{}, root)); diff != "" {
		t.Errorf("the working tree changed:\n%s", diff)
	}
	if _, err := r.ReadFile(filepath.Join(root, "later.yml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a later file gives %v", err)
	}
	if !source.NewTree(r).IsDir(filepath.Join(root, ".git")) {
		t.Error("the mark of the project's root is missing")
	}
	r.Close()
	if _, err := r.ReadFile(filepath.Join(root, "site.yml")); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a read after Close gives %v", err)
	}
}

func TestRevisionReadsOutsideTheRepositoryFromTheDisk(t *testing.T) {
	root := testtree.Write(t, "-- repo/hosts --\nold\n-- common/vars.yml --\nold\n")
	testtree.Link(t, root, "repo/out", "../common")
	testtree.Link(t, root, "in", "repo")
	commitAll(t, filepath.Join(root, "repo"))
	write(t, root, "repo/hosts", "new")
	write(t, root, "common/vars.yml", "new")
	wantTexts(t, open(t, filepath.Join(root, "in"), "HEAD"), root, map[string]string{
		"repo/hosts": "old", "in/hosts": "old", "common/vars.yml": "new", "repo/out/vars.yml": "new",
	})
}

func TestRevisionReadsIgnoredFilesFromTheDisk(t *testing.T) {
	root := testtree.Write(t, "-- inventory/sample/hosts --\nold\n-- vendor/role.yml --\nold\n-- forced.key --\nold\n")
	commitAll(t, root)
	git(t, root, "rm", "-rq", "--cached", "vendor", "forced.key")
	write(t, root, ".gitignore", "inventory/*\n!inventory/sample\nvendor/\n*.key\n")
	want := map[string]string{
		"inventory/sample/hosts": "old", "inventory/sample/added": "missing", "inventory/prod/hosts": "new",
		"vendor/role.yml": "old", "vendor/other.yml": "new", "forced.key": "old",
		"fresh/hosts": "missing", "fresh/deep/a.key": "new", "fresh/deep/b.yml": "missing",
	}
	for name := range want {
		write(t, root, name, "new")
	}
	write(t, root, "unread.key", "new")
	r := open(t, root, "HEAD")
	wantTexts(t, r, root, want)
	wantGaps(
		t,
		r,
		root,
		gaps{"fresh/deep/a.key": source.Ignored, "inventory/prod": source.Ignored, "vendor/other.yml": source.Ignored},
	)
}

func TestRevisionReadsSubmodulesAtTheirRecordedCommit(t *testing.T) {
	root := testtree.Write(
		t, "-- site.yml --\n-- kept/main.yml --\nold\n-- lost/main.yml --\nlost\n-- absent/main.yml --\nold\n",
	)
	for _, name := range []string{"kept", "lost", "absent", "."} {
		commitAll(t, filepath.Join(root, name))
	}
	write(t, root, "kept/main.yml", "new")
	commitAll(t, root+"/kept")
	must(t, os.RemoveAll(root+"/lost/.git"))
	write(t, root, "lost/main.yml", "new")
	commitAll(t, root+"/lost")
	must(t, os.RemoveAll(root+"/absent"))
	must(t, os.Mkdir(root+"/absent", 0o755))

	t.Setenv("GIT_DIR", root+"/.git") // as in a hook
	r := open(t, root, "HEAD")
	wantTexts(
		t, r, root, map[string]string{"kept/main.yml": "old", "lost/main.yml": "new", "absent/main.yml": "missing"},
	)
	wantGaps(t, r, root, gaps{"lost": source.SubmoduleLost})
	if !source.NewTree(r).IsDir(root + "/absent") {
		t.Error("a submodule that is not checked out is no folder")
	}
}

func TestRevisionRunsNoProgramOfTheRepository(t *testing.T) {
	root := testtree.Write(
		t, "-- hosts --\nold\n-- plain --\nold\n-- .gitattributes --\n* diff=mark ident\nhosts filter=mark\n",
	)
	commitAll(t, root)
	write(t, root, "hosts", "new")
	write(t, root, "plain", "new")
	for _, key := range []string{"core.fsmonitor", "filter.mark.clean", "filter.mark.smudge", "diff.mark.textconv"} {
		git(t, root, "config", key, "touch ran; cat /dev/null #")
	}
	wantTexts(t, open(t, root, "HEAD"), root, map[string]string{"hosts": "new", "plain": "old"})
	wantTexts(t, source.Disk{}, root, map[string]string{"ran": "missing"})
}

func TestRevisionReportsALostObjectAndGoesOn(t *testing.T) {
	root := testtree.Write(t, "-- a --\none\n-- b --\ntwo\n")
	commitAll(t, root)
	id := git(t, root, "rev-parse", "HEAD:a")
	must(t, os.Remove(filepath.Join(root, ".git/objects", id[:2], id[2:])))
	r := open(t, root, "HEAD")
	if _, err := r.ReadFile(root + "/a"); err == nil || !strings.Contains(err.Error(), "lacks object "+id) {
		t.Errorf("got %v", err)
	}
	wantTexts(t, r, root, map[string]string{"b": "two"})
	if err := r.Err(); err == nil || !strings.Contains(err.Error(), "cannot read a: ") {
		t.Errorf("Err() = %v", err)
	}
}

func TestOpenRevisionSaysWhatIsWrong(t *testing.T) {
	root := testtree.Write(t, "-- full/a --\n-- none/a --\n-- new/a --\n")
	t.Setenv("GIT_CEILING_DIRECTORIES", root)
	first := commitAll(t, root+"/full")
	write(t, root, "full/a", "new")
	commitAll(t, root+"/full")
	git(t, root, "clone", "-q", "--depth=1", "file://"+root+"/full", "shallow")
	git(t, root+"/new", "init", "-q")
	for _, c := range []struct{ dir, revision, want string }{
		{"none", "HEAD", "is not in a git repository"},
		{"new", "HEAD", "has no commits yet"},
		{"full", "nope", `"nope" names no commit`},
		{"full", "", `"" names no commit`},
		{"full", "HEAD:a", "names no commit"},
		{"full", "^HEAD", "names no commit"},
		{"full", "HEAD~1..HEAD", "names no commit"},
		{"full", "--all", `it starts with "-"`},
		{"shallow", "HEAD~1", `shallow clone lacks revision "HEAD~1"`},
		{"shallow", first, "git fetch --unshallow"},
	} {
		if _, err := source.OpenRevision(
			t.Context(), filepath.Join(root, c.dir), c.revision, false,
		); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %s: got %v, want %s", c.revision, c.dir, err, c.want)
		}
	}
	wantTexts(t, open(t, root+"/shallow", "HEAD"), root, map[string]string{"shallow/a": "new"})

	t.Setenv("PATH", root)
	if _, err := source.OpenRevision(
		t.Context(), root, "HEAD", false,
	); err == nil ||
		!strings.Contains(err.Error(), "needs git") {
		t.Errorf("without git: got %v", err)
	}
}
