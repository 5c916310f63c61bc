//go:build unix

package patch

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func (p project) git(args ...string) string {
	p.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		p.t.Skip(err)
	}
	out, err := exec.Command("git", append([]string{"-C", p.root}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// newRepository tracks, against .gitignore, all of the project but group_vars/taken.yml.
func newRepository(t *testing.T) project {
	p := newProject(t)
	p.git("init", "-q")
	p.write(".git/info/exclude", "*\n", 0o644)
	p.git("add", "-f", ".", ":!group_vars/taken.yml")
	return p
}

func (p project) index() []string {
	return slices.Sorted(strings.SplitSeq(p.git("ls-files", "--stage", "-v"), "\n"))
}

// moved returns the lines of an index as a plan should leave them.
func (p project) moved(index []string, plan *Plan) []string {
	var lines []string
	for _, line := range index {
		head, name, _ := strings.Cut(line, "\t")
		lines = append(lines, head+"\t"+source.Rel(p.root, plan.Destination(p.path(name))))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestWhatIsTrackedStaysTracked(t *testing.T) {
	template, changed := newRepository(t), 0
	template.git("update-index", "--skip-worktree", "group_vars/old/main.yml")
	template.git("update-index", "--assume-unchanged", "group_vars/Db.yml")
	before := template.index()
	for _, folder := range []string{".git/hooks", ".git/branches"} {
		must(t, os.RemoveAll(template.path(folder)))
	}
	checkProperty(t, func(r *rapid.T) {
		p := newProject(t)
		plan := p.randomPlan(r)
		if len(plan.Moves()) == 0 {
			return
		}
		must(t, os.CopyFS(p.path(".git"), os.DirFS(template.path(".git"))))
		want := p.moved(before, plan)
		if p.applyWatched(plan, failingFrom(rapid.IntRange(0, 60).Draw(r, "steps"), new(bool))) != nil {
			cut, err := Recover(p.root)
			if must(t, err); !cut.Made {
				want = before
			}
		}
		if diff := cmp.Diff(want, p.index()); diff != "" {
			r.Fatal(diff)
		}
		if !slices.Equal(want, before) {
			changed++
		}
	})
	if changed < 10 {
		t.Errorf("only %d plans moved a tracked file", changed)
	}
}

func TestALockedIndexStopsTheWrite(t *testing.T) {
	p := newRepository(t)
	p.write(".git/index.lock", "", 0o644)
	before := p.onDisk()
	err := apply(p.busyPlan())
	wantError(t, err, "cannot move the tracked files in git's index")
	wantError(t, err, "nothing was changed")
	wantSame(t, before, p.onDisk())
}

func TestAFileMovesInTheRepositoryThatHoldsIt(t *testing.T) {
	p := newProject(t)
	p.git("init", "-q")
	p.git("-C", "group_vars", "init", "-q")
	p.git("-C", "group_vars", "add", "old/more.yml")
	must(t, apply(p.busyPlan()))
	wantSame(t, []string{"", "new/more.yml"}, []string{p.git("ls-files"), p.git("-C", "group_vars", "ls-files")})
}

func TestGitChanges(t *testing.T) {
	const file, moved = "group_vars/old/more.yml", "group_vars/new/more.yml"
	for _, c := range []struct{ name, rules, want string }{
		{".gitignore", file, "git would no longer ignore " + file},
		{".git/info/exclude", "old/\n!main.yml", "git would no longer ignore group_vars/old/main.yml"},
		{".gitignore", moved, "git would start to ignore " + file},
		{".gitattributes", file + " filter=crypt", file + " would lose the git attribute filter=crypt"},
		{".gitattributes", "more.yml filter=crypt", ""},
		{".gitignore", file + "\n" + moved, ""},
		{"group_vars/old/.gitattributes", "* filter=crypt", ""},
	} {
		p := newProject(t)
		p.git("init", "-q")
		p.write(c.name, c.rules+"\n", 0o644)
		got := ""
		if changes := p.busyPlan().GitChanges(t.Context()); len(changes) > 0 {
			got = changes[0].Message
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with %q: got %q, want %q", c.name, c.rules, got, c.want)
		}
	}
}

func TestWithoutGitTheIndexIsSaidToBeStale(t *testing.T) {
	p := newRepository(t)
	t.Setenv("PATH", "")
	remarks, err := p.busyPlan().Apply(Writer{})
	must(t, err)
	if len(remarks) != 1 || !strings.Contains(remarks[0], "git add -f") {
		t.Errorf("got %q", remarks)
	}
}
