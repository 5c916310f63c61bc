package patch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// JournalName is the file, in a project's root, that is there from the first step of a write to the last.
const JournalName = ".invcheck-journal"

// Writer says who makes a write, for whoever finds it cut short.
type Writer struct {
	// Command is what to type to make it again.
	Command string `json:"command"`
	// Unproved is set if the command would end by saying that something differs or is left.
	Unproved bool `json:"unproved,omitempty"`
}

// entry is a line of the journal, written before the step that it describes. Paths are from the root.
// The first has Writer and Files, each move has From and To, and the last has Done and Index.
type entry struct {
	Writer *Writer             `json:"writer,omitempty"`
	Files  []stagedFile        `json:"files,omitempty"`
	From   string              `json:"from,omitempty"`
	To     string              `json:"to,omitempty"`
	Done   bool                `json:"done,omitempty"`
	Index  []source.IndexMoves `json:"index,omitempty"`

	offset int64
}

// stagedFile is a file that gets new text, with the temporary files beside it and the digests of both texts.
type stagedFile struct {
	Path   string `json:"path"`
	Fresh  string `json:"fresh"`
	Backup string `json:"backup"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// journal is a stack of steps. Undoing one only shortens the file, so it needs no room on the disk, and may itself be
// cut short.
type journal struct {
	disk    disk
	root    string
	file    *os.File
	entries []entry
	size    int64
	// tracked counts the indexes of the last entry that have been changed.
	tracked int
}

var errBusy = errors.New("another invcheck is writing in this project")

func createJournal(d disk, root string) (*journal, error) {
	file, err := os.OpenFile(filepath.Join(root, JournalName), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil, errBusy
	case err != nil:
		return nil, fmt.Errorf("cannot write %q: %w", JournalName, source.Reason(err))
	case !claim(file):
		return nil, errors.Join(errBusy, file.Close())
	}
	return &journal{disk: d, root: root, file: file}, nil
}

// load reads the entries. A line without its end was cut short, so its step was never begun.
func (j *journal) load(text []byte) error {
	for line := range bytes.Lines(text) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		e := entry{offset: j.size}
		if json.Unmarshal(line, &e) != nil || (e.Writer != nil) != (j.size == 0) || !j.isSound(e) {
			return fmt.Errorf(
				"%q is damaged at line %d; restore the project from version control, and remove that file",
				JournalName,
				len(j.entries)+1,
			)
		}
		j.entries, j.size = append(j.entries, e), j.size+int64(len(line))
	}
	return nil
}

// isSound reports whether an entry keeps to the project's files, and has only temporary ones to remove.
func (j *journal) isSound(e entry) bool {
	isOurs := func(path string) bool {
		return filepath.IsLocal(path) && !slices.Contains(strings.Split(path, "/"), ".git")
	}
	isSpare := func(path string) bool { return isOurs(path) && strings.HasPrefix(filepath.Base(path), sparePrefix) }
	isStrange := func(index source.IndexMoves) bool {
		return index.Top != gitTop(j.root) && !source.Within(j.root, index.Top)
	}
	return (e.Writer != nil || e.Done || isOurs(e.From) && isOurs(e.To)) && !slices.ContainsFunc(e.Index, isStrange) &&
		!slices.ContainsFunc(e.Files,
			func(f stagedFile) bool { return !isOurs(f.Path) || !isSpare(f.Fresh) || !isSpare(f.Backup) })
}

func (j *journal) abs(path string) string { return filepath.Join(j.root, filepath.FromSlash(path)) }

func (j *journal) push(e entry) error {
	line, err := json.Marshal(e)
	if err == nil {
		err = j.disk.record(j.file, append(line, '\n'))
	}
	if err == nil {
		e.offset = j.size
		j.entries, j.size = append(j.entries, e), j.size+int64(len(line)+1)
		if e.From == "" {
			err = j.file.Sync()
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", JournalName, source.Reason(err))
	}
	return nil
}

// destination returns where the journal's moves have left what was at a path from the root.
func (j *journal) destination(path string, moves map[string][]int) string {
	for next := 0; ; {
		first := len(j.entries)
		for part := path; part != "."; part = filepath.ToSlash(filepath.Dir(part)) {
			if i, _ := slices.BinarySearch(moves[part], next); i < len(moves[part]) {
				first = min(first, moves[part][i])
			}
		}
		if first == len(j.entries) {
			return path
		}
		path, next = j.entries[first].To+path[len(j.entries[first].From):], first+1
	}
}

// undo takes back every step, the last first, and stops at a failure.
func (j *journal) undo() error {
	for len(j.entries) > 1 {
		last := j.entries[len(j.entries)-1]
		for ; last.Done && j.tracked > 0; j.tracked-- {
			if err := j.disk.track(last.Index[j.tracked-1].Reversed()); err != nil {
				return err
			}
		}
		if !last.Done && !exists(j.abs(last.From)) && exists(j.abs(last.To)) {
			if err := j.disk.rename(j.abs(last.To), j.abs(last.From)); err != nil {
				return fmt.Errorf("cannot move %q back to %q: %w", last.To, last.From, source.Reason(err))
			}
		}
		if err := j.disk.erase(j.file, last.offset); err != nil {
			return fmt.Errorf("cannot write %q: %w", JournalName, source.Reason(err))
		}
		j.entries = j.entries[:len(j.entries)-1]
	}
	for _, f := range j.files() {
		if err := j.restore(f); err != nil {
			return err
		}
	}
	return j.tidy()
}

func (j *journal) files() []stagedFile {
	if len(j.entries) == 0 {
		return nil
	}
	return j.entries[0].Files
}

// restore brings back a file's old text, but never over what somebody has written since.
func (j *journal) restore(f stagedFile) error {
	backup, _ := regularText(j.abs(f.Backup))
	text, _ := regularText(j.abs(f.Path))
	switch {
	case exists(j.abs(f.Fresh)), digest(text) == f.Before, !exists(j.abs(f.Backup)) && digest(text) != f.After:
		return nil // It was never replaced, or has been restored.
	case digest(text) != f.After:
		return fmt.Errorf("%q has changed since the write; its text from before is in %q: "+
			"copy that over it, or remove that to keep the file as it is", f.Path, f.Backup)
	case digest(backup) != f.Before:
		return fmt.Errorf("the old text of %q is gone; restore it from version control", f.Path)
	}
	if err := j.disk.rename(j.abs(f.Backup), j.abs(f.Path)); err != nil {
		return fmt.Errorf("cannot restore %q from %q: %w", f.Path, f.Backup, source.Reason(err))
	}
	return nil
}

// tidy removes the temporary files, and then the journal.
func (j *journal) tidy() error {
	moves := map[string][]int{}
	for i, e := range j.entries {
		moves[e.From] = append(moves[e.From], i)
	}
	var failures []error
	remove := func(name string) {
		if !exists(j.abs(name)) {
			return
		}
		if err := j.disk.remove(j.abs(name)); err != nil {
			failures = append(failures, fmt.Errorf("cannot remove the temporary file %q: %w", name, source.Reason(err)))
		}
	}
	for _, f := range j.files() { // A backup without the fresh file beside it would mean that the file was replaced.
		if remove(j.destination(f.Backup, moves)); failures == nil {
			remove(j.destination(f.Fresh, moves))
		}
	}
	if failures == nil {
		_ = j.file.Close() // Windows removes no open file.
		remove(JournalName)
	}
	return errors.Join(failures...)
}
