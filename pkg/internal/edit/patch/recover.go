package patch

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Interrupted is a write that was interrupted.
type Interrupted struct {
	// Writer is empty if the write ended before it had said who makes it.
	Writer
	Root string
	// Made is set if every file had been changed, so that recovering finishes the write and does not undo it.
	Made bool
}

// FindInterrupted returns the write that was cut short in dir or a folder above it, or nil. It changes nothing.
func FindInterrupted(dir string) *Interrupted {
	for ; ; dir = filepath.Dir(dir) {
		if text, ok := regularText(filepath.Join(dir, JournalName)); ok {
			j := &journal{root: dir}
			_ = j.load([]byte(text)) // A damaged journal still shows a write.
			return j.cutShort()
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
	}
}

func (j *journal) cutShort() *Interrupted {
	cut := &Interrupted{Root: j.root, Made: slices.ContainsFunc(j.entries, func(e entry) bool { return e.Done })}
	if len(j.entries) > 0 {
		cut.Writer = *j.entries[0].Writer
	}
	return cut
}

// Recover finishes or undoes the write that was cut short in a project's root, and returns it. It returns nil if there
// is none.
func Recover(dir string) (*Interrupted, error) {
	dir = source.NewTree(source.Disk{}).Real(dir)
	if !exists(filepath.Join(dir, JournalName)) {
		return nil, nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the project: %w", err)
	}
	defer root.Close()
	return recoverIn(root, rootedDisk{root})
}

func recoverIn(root *os.Root, d disk) (*Interrupted, error) {
	file, err := root.OpenFile(JournalName, os.O_RDWR, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", JournalName, source.Reason(err))
	}
	defer file.Close()
	if !claim(file) {
		return nil, errBusy
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", JournalName, source.Reason(err))
	}
	j := &journal{disk: d, root: root.Name(), file: file}
	if err := j.load(text); err != nil {
		return nil, err
	}
	cut := j.cutShort()
	if !cut.Made {
		return cut, j.undo()
	}
	for _, moves := range j.entries[len(j.entries)-1].Index {
		if err := d.track(moves); err != nil {
			return cut, fmt.Errorf("cannot move the tracked files in git's index: %w", err)
		}
	}
	return cut, j.tidy()
}
