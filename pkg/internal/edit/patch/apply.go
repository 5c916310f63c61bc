package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Apply writes the plan to the disk, and moves tracked files in git's index too. It returns what the user should know
// of side effects. If a file has changed since it was read, or any step fails, the project is left as it was. Should
// undoing or tidying up fail too, or the process die, Recover takes it from there.
func (p *Plan) Apply(by Writer) (remarks []string, err error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return nil, fmt.Errorf("cannot open the project: %w", err)
	}
	defer root.Close()
	return p.apply(rootedDisk{root}, by)
}

func (p *Plan) apply(d disk, by Writer) ([]string, error) {
	t := &transaction{Plan: p, all: p.outcome()}
	if len(t.all.rewrites)+len(t.all.moves) == 0 {
		return nil, nil
	}
	err := t.check()
	if err == nil {
		t.journal, err = createJournal(d, p.root)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	defer t.journal.file.Close()
	if err := t.write(by); err != nil {
		if failure := t.journal.undo(); failure != nil {
			return nil, fmt.Errorf("%w; undoing failed too: %w; run the command again to finish or undo the write",
				err, failure)
		}
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	if err := t.journal.tidy(); err != nil {
		return nil, fmt.Errorf("all changes were made, but %w", err)
	}
	return t.remarks, nil
}

// transaction is one attempt to write a plan.
type transaction struct {
	*Plan
	all     outcome
	journal *journal
	remarks []string
}

// check looks at the disk afresh, before anything is written.
func (t *transaction) check() error {
	tree := source.NewTree(source.Disk{})
	for _, path := range slices.Sorted(maps.Keys(t.all.rewrites)) {
		if tree.Real(path) != path || !t.isAsRead(path) {
			return fmt.Errorf("%q %w", t.name(path), errChanged)
		}
	}
	for i, round := range t.all.moves {
		before := source.NewTree(outcome{moves: t.all.moves[:i]}.over(source.Disk{}))
		for _, m := range round.inOrder() {
			if reason := t.obstacle(before, m); reason != "" {
				return t.cannotMove(m, reason)
			}
		}
	}
	return nil
}

func (t *transaction) isAsRead(path string) bool {
	text, ok := regularText(path)
	return ok && text == t.all.rewrites[path].before
}

func regularText(path string) (string, bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

// write prepares every new file before it replaces the first, so a full disk stops it while nothing has changed.
func (t *transaction) write(by Writer) error {
	j, paths := t.journal, slices.Sorted(maps.Keys(t.all.rewrites))
	start := entry{Writer: &by}
	for _, path := range paths {
		change := t.all.rewrites[path]
		start.Files = append(start.Files, stagedFile{
			Path: t.name(path), Fresh: t.name(spareBeside(path)), Backup: t.name(spareBeside(path)),
			Before: digest(change.before), After: digest(change.after),
		})
	}
	tracking := t.askGit()
	if err := j.push(start); err != nil {
		return err
	}
	for i, path := range paths {
		if err := t.stage(path, start.Files[i]); err != nil {
			return t.cannotWrite(path, err)
		}
	}
	for i, path := range paths {
		if !t.isAsRead(path) {
			return fmt.Errorf("%q %w", t.name(path), errChanged)
		}
		if err := j.disk.rename(j.abs(start.Files[i].Fresh), path); err != nil {
			return t.cannotWrite(path, err)
		}
	}
	for _, m := range t.all.moves.inOrder() {
		if err := t.move(m); err != nil {
			return t.cannotMove(m, source.Reason(err).Error())
		}
	}
	return t.commit(tracking)
}

func (t *transaction) cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %q: %w", t.name(path), source.Reason(err))
}

// stage puts a file's new text and its old one beside it.
func (t *transaction) stage(path string, staged stagedFile) error {
	like, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if hasOtherNames(like) {
		name := t.name(t.all.moves.destination(path))
		t.remarks = append(t.remarks,
			fmt.Sprintf("%s was a hard link and is now a file of its own; the other links to it keep their text", name))
	}
	j, change := t.journal, t.all.rewrites[path]
	// A hard link brings back the very file, times and all, but not every file system has them.
	if j.disk.link(path, j.abs(staged.Backup)) != nil {
		if err := j.disk.create(j.abs(staged.Backup), change.before, like); err != nil {
			return err
		}
	}
	return j.disk.create(j.abs(staged.Fresh), change.after, like)
}

const sparePrefix = ".invcheck-"

// spareBeside returns an unused name of a kind that Ansible passes over.
func spareBeside(path string) string {
	return filepath.Join(filepath.Dir(path), sparePrefix+rand.Text()+"~")
}

func (t *transaction) move(m diag.Move) error {
	stops := []string{m.From, m.To}
	if changesCaseOnly(m) { // Where case is ignored, To is taken until From has gone.
		stops = []string{m.From, spareBeside(m.From), m.To}
	}
	for i, to := range stops[1:] {
		if err := t.journal.push(entry{From: t.name(stops[i]), To: t.name(to)}); err != nil {
			return err
		}
		if exists(to) {
			return errors.New(reasonExists)
		}
		if err := t.journal.disk.rename(stops[i], to); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
