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
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Apply writes the plan to the disk. If a file has changed since it was read, or a write or move fails,
// the project is left as it was. Should undoing or tidying up fail too, the error says what is left where.
func (p *Plan) Apply() error {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return fmt.Errorf("cannot open the project: %w", err)
	}
	defer root.Close()
	return p.apply(rootedDisk{root})
}

func (p *Plan) apply(d disk) error {
	t := &transaction{Plan: p, all: p.outcome(), disk: d}
	err := t.check()
	if err == nil {
		err = t.write()
	}
	if err != nil {
		if failure := t.rollBack(); failure != nil {
			return fmt.Errorf("%w; %w", err, failure)
		}
		return fmt.Errorf("%w; nothing was changed", err)
	}
	if err := t.removeSpares(); err != nil {
		return fmt.Errorf("all changes were made, but %w", err)
	}
	return nil
}

// transaction is one attempt to write a plan.
type transaction struct {
	*Plan
	all  outcome
	disk disk
	// spares are the temporary files, by the paths at which they were made.
	spares []string
	// undo takes back the renames so far, when made last to first. It needs no room on the disk.
	undo []diag.Move
}

// check looks at the disk afresh, before anything is written.
func (t *transaction) check() error {
	tree := source.NewTree(source.Disk{})
	for _, path := range slices.Sorted(maps.Keys(t.all.rewrites)) {
		if tree.Real(path) != path || !t.isAsRead(path) {
			return fmt.Errorf("%q %w", t.name(path), errChanged)
		}
	}
	for i, m := range t.all.moves {
		before := source.NewTree(outcome{moves: t.all.moves[:i]}.over(source.Disk{}))
		if reason := t.obstacle(before, m); reason != "" {
			return t.cannotMove(m, reason)
		}
	}
	return nil
}

func (t *transaction) isAsRead(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && string(data) == t.all.rewrites[path].before
}

// write prepares every new file before it replaces the first, so a full disk stops it while nothing has changed.
func (t *transaction) write() error {
	paths := slices.Sorted(maps.Keys(t.all.rewrites))
	staged := make([]stagedFile, len(paths))
	for i, path := range paths {
		var err error
		if staged[i], err = t.stage(path); err != nil {
			return t.cannotWrite(path, err)
		}
	}
	for i, path := range paths {
		if !t.isAsRead(path) {
			return fmt.Errorf("%q %w", t.name(path), errChanged)
		}
		if err := t.disk.rename(staged[i].fresh, path); err != nil {
			return t.cannotWrite(path, err)
		}
		t.undo = append(t.undo, diag.Move{From: staged[i].backup, To: path})
	}
	for _, m := range t.all.moves {
		if err := t.move(m); err != nil {
			return t.cannotMove(m, source.Reason(err).Error())
		}
	}
	return nil
}

func (t *transaction) cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %q: %w", t.name(path), source.Reason(err))
}

type stagedFile struct{ fresh, backup string }

// stage puts a file's new text and its old one beside it.
func (t *transaction) stage(path string) (stagedFile, error) {
	staged := stagedFile{fresh: spareBeside(path), backup: spareBeside(path)}
	like, err := os.Lstat(path)
	if err != nil {
		return staged, err
	}
	t.spares = append(t.spares, staged.fresh, staged.backup)
	change := t.all.rewrites[path]
	// A hard link brings back the very file, times and all, but not every file system has them.
	if t.disk.link(path, staged.backup) != nil {
		if err := t.disk.create(staged.backup, change.before, like); err != nil {
			return staged, err
		}
	}
	return staged, t.disk.create(staged.fresh, change.after, like)
}

// spareBeside returns an unused name of a kind that Ansible passes over, in case a crash leaves it behind.
func spareBeside(path string) string {
	return filepath.Join(filepath.Dir(path), ".invcheck-"+rand.Text()+"~")
}

func (t *transaction) move(m diag.Move) error {
	stops := []string{m.From, m.To}
	if changesCaseOnly(m) { // Where case is ignored, To is taken until From has gone.
		stops = []string{m.From, spareBeside(m.From), m.To}
	}
	for i, to := range stops[1:] {
		if _, err := os.Lstat(to); err == nil {
			return errors.New(reasonExists)
		}
		if err := t.disk.rename(stops[i], to); err != nil {
			return err
		}
		t.undo = append(t.undo, diag.Move{From: to, To: stops[i]})
	}
	return nil
}

// rollBack stops at a failure: the steps before it name paths that no longer hold, and the backups must stay.
func (t *transaction) rollBack() error {
	for i, m := range slices.Backward(t.undo) {
		if err := t.disk.rename(m.From, m.To); err != nil {
			var steps strings.Builder
			for _, left := range slices.Backward(t.undo[:i+1]) {
				fmt.Fprintf(&steps, "\n  %q to %q", t.name(left.From), t.name(left.To))
			}
			return fmt.Errorf("undoing failed too: %w; to restore the project, move in this order:%s", source.Reason(err), &steps)
		}
	}
	t.all.moves = nil
	return t.removeSpares()
}

func (t *transaction) removeSpares() error {
	var failures []error
	for _, spare := range t.spares {
		spare = t.all.moves.destination(spare)
		if _, err := os.Lstat(spare); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := t.disk.remove(spare); err != nil {
			failures = append(failures, fmt.Errorf("cannot remove the temporary file %q: %w", t.name(spare), source.Reason(err)))
		}
	}
	return errors.Join(failures...)
}
