//go:build unix

package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// failingFrom lets some steps pass and fails all after them, which leaves the disk as the death of the process would.
func failingFrom(first int, failed *bool) func(string) error {
	return func(string) error {
		if first--; first >= 0 {
			return nil
		}
		*failed = true
		return syscall.EIO
	}
}

func (p project) recoverWatched(before func(step string) error) (*Interrupted, error) {
	root, err := os.OpenRoot(p.root)
	must(p.t, err)
	defer root.Close()
	return recoverIn(root, watchedDisk{rootedDisk{root}, before})
}

func TestAWriteThatDiesAtAnyStepIsFinishedOrUndone(t *testing.T) {
	finished, undone := 0, 0
	for step, died := 0, true; died; step++ {
		p := newProject(t)
		want, plan := p.onDisk(), p.busyPlan()
		after := p.seenIn(plan.FS())
		died = false
		if err := p.applyWatched(plan, failingFrom(step, &died)); !died {
			must(t, err)
			break
		}
		if FindInterrupted(p.path("group_vars")) == nil {
			t.Fatalf("step %d: nothing shows that the write was cut short", step)
		}
		cut, err := Recover(p.root)
		must(t, err)
		if cut.Made {
			want, finished = after, finished+1
		} else {
			undone++
		}
		wantSame(t, want, p.onDisk())
	}
	wantSame(t, []int{4, 19}, []int{finished, undone})
}

func TestAnyPlanSurvivesDyingTwice(t *testing.T) {
	deaths := 0
	checkProperty(t, func(r *rapid.T) {
		p := newProject(t)
		want, plan := p.onDisk(), p.randomPlan(r)
		after, died := p.seenIn(plan.FS()), false
		if p.applyWatched(plan, failingFrom(rapid.IntRange(0, 24).Draw(r, "steps"), &died)) == nil {
			want = after
		} else {
			cut, err := p.recoverWatched(failingFrom(rapid.IntRange(0, 8).Draw(r, "steps of recovery"), &died))
			if deaths++; err != nil {
				cut, err = Recover(p.root)
			}
			if must(t, err); cut.Made {
				want = after
			}
		}
		if diff := cmp.Diff(want, p.onDisk()); diff != "" {
			r.Fatal(diff)
		}
	})
	if deaths < 30 {
		t.Errorf("only %d writes died", deaths)
	}
}

func TestRecoverKeepsWhatWasWrittenSince(t *testing.T) {
	p := newProject(t)
	want := p.onDisk()
	wantError(t, p.applyWatched(p.busyPlan(), failingFrom(12, new(bool))), "undoing failed too")
	p.write("site.yml", "mine", 0o644)
	_, err := Recover(p.root)
	wantError(t, err, `"site.yml" has changed since the write`)
	wantSame(t, "the command", FindInterrupted(p.root).Command)
	backup := strings.Split(err.Error(), `"`)[3]
	must(t, os.Remove(p.path(backup)))
	_, err = Recover(p.root)
	must(t, err)
	want["project/site.yml"] = "644 4 mine"
	wantSame(t, want, p.onDisk())
}

func TestRecoverLeavesALiveWriteAlone(t *testing.T) {
	p := newProject(t)
	must(t, p.applyWatched(p.busyPlan(), func(step string) error {
		if step == "rename" {
			_, err := Recover(p.root)
			wantError(t, err, "another invcheck is writing")
		}
		return nil
	}))
}

func TestAStoredJournalIsUndone(t *testing.T) {
	archive, err := os.ReadFile("../../../../fixtures/formats/journal.txtar")
	must(t, err)
	root := testtree.Write(t, string(archive))
	cut, err := Recover(root)
	must(t, err)
	wantSame(t, "invcheck rename web www", cut.Command)
	before := testtree.Write(t, "-- hosts --\n[web]\nweb1\n-- group_vars/web.yml --\nport: 80\n")
	wantSame(t, testtree.Describe(source.Disk{}, before), testtree.Describe(source.Disk{}, root))
}

func TestADamagedJournalChangesNothing(t *testing.T) {
	for _, text := range []string{
		"words\n",
		`{"from":"a","to":"site.yml"}` + "\n",
		`{"writer":{}}` + "\n" + `{"from":"../a","to":"site.yml"}` + "\n",
		`{"writer":{},"files":[{"path":"hosts","fresh":"site.yml","backup":"site.yml"}]}` + "\n",
	} {
		p := newProject(t)
		p.write(JournalName, text, 0o644)
		before := p.onDisk()
		_, err := Recover(p.root)
		wantError(t, err, "is damaged")
		wantSame(t, before, p.onDisk())
	}
}

func TestSplittingAHardLinkIsSaid(t *testing.T) {
	p := newProject(t)
	must(t, os.Link(p.path("site.yml"), p.path("../outside/site.yml")))
	remarks, err := p.busyPlan().Apply(Writer{})
	must(t, err)
	wantSame(t, []string{
		"site.yml was a hard link and is now a file of its own; the other links to it keep their text",
	}, remarks)
}

func TestWriteFileKeepsLinksAndModes(t *testing.T) {
	p := newProject(t)
	testtree.Link(t, p.root, "ahead", "new.json")
	want := p.onDisk()
	must(t, WriteFile(p.path("prod/hosts"), "text"))
	must(t, WriteFile(p.path("ahead"), "more"))
	wantError(t, WriteFile(p.path("nowhere/file"), "text"), "no such file")
	got := p.onDisk()
	want["project/hosts"], want["project/prod/hosts"] = "640 4 text", "link to ../hosts: 640 4 text"
	want["project/new.json"] = got["project/new.json"]
	want["project/ahead"] = "link to new.json: " + got["project/new.json"]
	wantSame(t, want, got)
	wantSame(t, "more", project{t, p.root, p.after(p.plan()).tree}.file("new.json").Text)
}

func TestAFailedWriteFileKeepsTheOldText(t *testing.T) {
	// The limit holds for a whole process, and would break the log that go test keeps of this one.
	const inChild = "PATCH_TEST_IN_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	p := newProject(t)
	want := p.onDisk()
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := WriteFile(filepath.Join(p.root, "hosts"), strings.Repeat("x", 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	wantError(t, err, "file too large")
	wantSame(t, want, p.onDisk())
}
