//go:build unix

package patch

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// watchedDisk asks before each step whether it should fail.
type watchedDisk struct {
	disk
	before func(step string) error
}

func (d watchedDisk) create(path, text string, like fs.FileInfo) error {
	if err := d.before("create"); err != nil {
		return errors.Join(d.disk.create(path, text[:len(text)/2], like), err)
	}
	return d.disk.create(path, text, like)
}

func (d watchedDisk) link(from, to string) error {
	return d.attempt("link", func() error { return d.disk.link(from, to) })
}

func (d watchedDisk) rename(from, to string) error {
	return d.attempt("rename", func() error { return d.disk.rename(from, to) })
}

func (d watchedDisk) remove(path string) error {
	return d.attempt("remove", func() error { return d.disk.remove(path) })
}

func (d watchedDisk) record(journal *os.File, line []byte) error {
	if err := d.before("record"); err != nil {
		return errors.Join(d.disk.record(journal, line[:len(line)/2]), err)
	}
	return d.disk.record(journal, line)
}

func (d watchedDisk) erase(journal *os.File, size int64) error {
	return d.attempt("erase", func() error { return d.disk.erase(journal, size) })
}

func (d watchedDisk) track(moves source.IndexMoves) error {
	return d.attempt("track", func() error { return d.disk.track(moves) })
}

func apply(plan *Plan) error {
	_, err := plan.Apply(Writer{})
	return err
}

func (d watchedDisk) attempt(step string, do func() error) error {
	if err := d.before(step); err != nil {
		return err
	}
	return do()
}

func (p project) applyWatched(plan *Plan, before func(step string) error) error {
	root, err := os.OpenRoot(p.root)
	must(p.t, err)
	defer root.Close()
	_, err = plan.apply(watchedDisk{rootedDisk{root}, before}, Writer{Command: "the command"})
	return err
}

// busyPlan edits three files and makes three moves, over two rounds.
func (p project) busyPlan() *Plan {
	first := p.plan(
		p.replace("prod/hosts", "old", "new"), p.replace("site.yml", "old", "new"),
		p.move("group_vars/old", "group_vars/new"), p.move("group_vars/Db.yml", "group_vars/db.yml"),
	)
	q, plan := p.after(first), first.Next()
	must(p.t, plan.Add(join(
		q.replace("group_vars/new/main.yml", "old", "new"), q.move("prod/hosts", "prod/inventory"),
	)))
	return plan
}

func TestApplyChangesOnlyWhatThePlanSays(t *testing.T) {
	p := newProject(t)
	must(t, os.Chmod(p.path("site.yml"), 0o555))
	must(t, apply(p.busyPlan()))
	wantSame(t, map[string]string{
		"outside":                         "folder",
		"outside/vars.yml":                "644 4 old\n",
		"project":                         "folder",
		"project/dangling":                "link to nowhere: nothing",
		"project/group_vars":              "folder",
		"project/group_vars/db.yml":       "644 0 ",
		"project/group_vars/new":          "folder",
		"project/group_vars/new/main.yml": "644 10 name: new\n",
		"project/group_vars/new/more.yml": "644 0 ",
		"project/group_vars/taken.yml":    "644 0 ",
		"project/hosts":                   "640 23 [new]\r\nweb1\r\n[old:vars]",
		"project/out":                     "link to ../outside: folder",
		"project/prod":                    "folder",
		"project/prod/group_vars":         "link to ../group_vars: folder",
		"project/prod/inventory":          "link to ../hosts: 640 23 [new]\r\nweb1\r\n[old:vars]",
		"project/site.yml":                "555 13 - hosts: new\n",
	}, p.onDisk())
}

func TestApplyKeepsTheOwner(t *testing.T) {
	p := newProject(t)
	if err := os.Chown(p.path("hosts"), 1234, 5678); err != nil {
		t.Skip(err)
	}
	must(t, apply(p.busyPlan()))
	info, err := os.Stat(p.path("hosts"))
	must(t, err)
	stat := info.Sys().(*syscall.Stat_t)
	wantSame(t, []uint32{1234, 5678}, []uint32{stat.Uid, stat.Gid})
}

func TestAFailureAtAnyStepLosesNothing(t *testing.T) {
	// Three files are created and renamed, and three moves take four renames. The journal records those, the
	// start and the end.
	// Without hard links, backups are created too.
	for hardLinks, steps := range map[bool]int{true: 16, false: 19} {
		p := newProject(t)
		before, plan := p.onDisk(), p.busyPlan()
		after := p.seenIn(plan.FS())
		for failing := 1; failing <= steps+1; failing++ {
			made := 0
			err := p.applyWatched(plan, func(step string) error {
				if step == "link" && !hardLinks {
					return errors.ErrUnsupported
				}
				if step == "create" || step == "rename" || step == "record" {
					if made++; made == failing {
						return syscall.ENOSPC
					}
				}
				return nil
			})
			if failing > steps {
				must(t, err)
				wantSame(t, after, p.onDisk())
				break
			}
			wantError(t, err, "no space left on device; nothing was changed")
			wantSame(t, before, p.onDisk())
		}
	}
}

func TestApplyLeavesWhatOthersChanged(t *testing.T) {
	swapForLink := func(name string) func(project) {
		return func(p project) {
			must(t, os.Rename(p.path(name), p.path("../outside/swapped")))
			testtree.Link(t, p.root, name, p.path("../outside/swapped"))
		}
	}
	for want, change := range map[string]func(project){
		`"site.yml" has changed since it was read`: func(p project) { p.write("site.yml", "- hosts: all\n", 0o644) },
		`"site.yml" has changed`:                   func(p project) { must(t, os.Remove(p.path("site.yml"))) },
		`"hosts" has changed`:                      swapForLink("hosts"),
		`"group_vars/old/main.yml" has changed`:    swapForLink("group_vars"),
		`there is no folder "prod"`:                swapForLink("prod"),
		`"group_vars/new": that exists already`: func(p project) {
			must(t, os.Mkdir(p.path("group_vars/new"), 0o755))
		},
		"it does not exist": func(p project) { must(t, os.Remove(p.path("group_vars/Db.yml"))) },
	} {
		p := newProject(t)
		plan := p.busyPlan()
		change(p)
		before := p.onDisk()
		wantError(t, p.applyWatched(plan, func(step string) error {
			t.Errorf("%s: step %q comes before the check", want, step)
			return nil
		}), want)
		wantSame(t, before, p.onDisk())
	}
}

func TestApplyLeavesWhatOthersChangeMeanwhile(t *testing.T) {
	for name, want := range map[string]string{
		"site.yml": "has changed since it was read", "prod/inventory": "that exists already",
	} {
		p := newProject(t)
		expected := p.onDisk()
		expected["project/"+name] = "644 6 theirs"
		wantError(t, p.applyWatched(p.busyPlan(), func(step string) error {
			if step == "rename" {
				p.write(name, "theirs", 0o644)
			}
			return nil
		}), want)
		wantSame(t, expected, p.onDisk())
	}
}

func TestAFailedUndoIsTakenUpAgain(t *testing.T) {
	p := newProject(t)
	before, renames := p.onDisk(), 0
	err := p.applyWatched(p.busyPlan(), func(step string) error {
		if step == "rename" {
			if renames++; renames > 5 {
				return syscall.EROFS
			}
		}
		return nil
	})
	wantError(t, err, "read-only file system; run the command again")
	_, err = Recover(p.root)
	must(t, err)
	wantSame(t, before, p.onDisk())
}

func TestALeftoverIsNamed(t *testing.T) {
	p := newProject(t)
	err := p.applyWatched(p.busyPlan(), func(step string) error {
		if step == "remove" {
			return syscall.EBUSY
		}
		return nil
	})
	wantError(t, err, `all changes were made, but cannot remove the temporary file "group_vars/new/.invcheck-`)
	for name := range p.onDisk() {
		if strings.HasSuffix(name, "~") {
			wantError(t, err, strings.TrimPrefix(name, "project/"))
		}
	}
}
