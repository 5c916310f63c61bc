package patch

import (
	"cmp"
	"io"
	"io/fs"
	"os"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// disk is every way in which a plan changes the disk. Paths are absolute.
type disk interface {
	// create makes a new file with the mode and owner of another.
	create(path, text string, like fs.FileInfo) error
	link(from, to string) error
	rename(from, to string) error
	remove(path string) error
	// record adds a line to the journal, and erase cuts the journal to a size.
	record(journal *os.File, line []byte) error
	erase(journal *os.File, size int64) error
	// track changes git's index.
	track(moves source.IndexMoves) error
}

// rootedDisk cannot leave the project, even if a folder turns into a link while it works.
type rootedDisk struct{ root *os.Root }

func (d rootedDisk) rel(path string) string { return source.Rel(d.root.Name(), path) }

func (d rootedDisk) link(from, to string) error   { return d.root.Link(d.rel(from), d.rel(to)) }
func (d rootedDisk) rename(from, to string) error { return d.root.Rename(d.rel(from), d.rel(to)) }
func (d rootedDisk) remove(path string) error     { return d.root.Remove(d.rel(path)) }

func (rootedDisk) track(moves source.IndexMoves) error      { return moves.Apply() }
func (rootedDisk) erase(journal *os.File, size int64) error { return journal.Truncate(size) }

func (rootedDisk) record(journal *os.File, line []byte) error {
	end, err := journal.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = journal.WriteAt(line, end)
	}
	return err
}

func (d rootedDisk) create(path, text string, like fs.FileInfo) error {
	file, err := d.root.OpenFile(d.rel(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return fill(file, text, like)
}

// fill writes and closes a new file, and gives it the mode and owner of another, if there is one.
func fill(file *os.File, text string, like fs.FileInfo) error {
	_, err := file.WriteString(text)
	if like != nil {
		keepOwner(file, like)
		err = cmp.Or(err, file.Chmod(like.Mode()))
	}
	return cmp.Or(err, file.Sync(), file.Close())
}
