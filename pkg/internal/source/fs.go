package source

import (
	"io/fs"
	"os"
)

// FS is where a Tree reads from: the disk, a git revision, or the disk with edits laid over it.
// Paths are absolute, which is why io/fs will not do. The methods behave as those of package os.
type FS interface {
	ReadFile(path string) ([]byte, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Stat(path string) (fs.FileInfo, error)
	Readlink(path string) (string, error)
}

// Disk is the machine's file system.
type Disk struct{}

func (Disk) ReadFile(path string) ([]byte, error)       { return os.ReadFile(path) }
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (Disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (Disk) Readlink(path string) (string, error)       { return os.Readlink(path) }
