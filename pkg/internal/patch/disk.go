package patch

import (
	"cmp"
	"io/fs"
	"os"

	"github.com/invcheck/invcheck/pkg/internal/source"
)

// disk is every way in which a plan changes the disk. Paths are absolute.
type disk interface {
	// create makes a new file with the mode and owner of another.
	create(path, text string, like fs.FileInfo) error
	link(from, to string) error
	rename(from, to string) error
	remove(path string) error
}

// rootedDisk cannot leave the project, even if a folder turns into a link while it works.
type rootedDisk struct{ root *os.Root }

func (d rootedDisk) rel(path string) string { return source.Rel(d.root.Name(), path) }

func (d rootedDisk) link(from, to string) error   { return d.root.Link(d.rel(from), d.rel(to)) }
func (d rootedDisk) rename(from, to string) error { return d.root.Rename(d.rel(from), d.rel(to)) }
func (d rootedDisk) remove(path string) error     { return d.root.Remove(d.rel(path)) }

func (d rootedDisk) create(path, text string, like fs.FileInfo) error {
	file, err := d.root.OpenFile(d.rel(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	keepOwner(file, like)
	return cmp.Or(err, file.Chmod(like.Mode()), file.Sync(), file.Close())
}
