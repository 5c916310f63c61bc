package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"
	"time"
)

// FS is what a Tree reads from: the disk, a git revision, or the disk with pending edits. Paths are absolute, which
// io/fs does not allow. The methods behave like the functions of package os.
type FS interface {
	// ReadFile returns bytes that must never be modified, because a Tree uses them as a string without copying. It
	// fails if the file is not regular, or is larger than FileSize.
	ReadFile(path string) ([]byte, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Stat(path string) (fs.FileInfo, error)
	Readlink(path string) (string, error)
}

// Disk is the machine's file system.
type Disk struct{}

// ReadFile opens the file in non-blocking mode, so that a named pipe cannot block it. That also saves Go four of its
// ten system calls.
func (Disk) ReadFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	info, err := file.Stat()
	if err == nil {
		err = checkReadable(info)
	}
	if err != nil {
		return nil, err
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err
}

var errNotRegular = errors.New("not a regular file")

// ErrTooLarge is wrapped by the error for a file that is larger than FileSize.
var ErrTooLarge = errors.New("larger")

func checkReadable(info fs.FileInfo) error {
	switch {
	case !info.Mode().IsRegular():
		return errNotRegular
	case !FileSize.Allows(int(min(info.Size(), math.MaxInt))):
		return fmt.Errorf("%w than %v", ErrTooLarge, FileSize)
	}
	return nil
}

func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (Disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (Disk) Readlink(path string) (string, error)       { return os.Readlink(path) }

// Info returns the FileInfo of a file that is not on the disk.
func Info(name string, mode fs.FileMode, size int64) fs.FileInfo { return info{name, mode, size} }

type info struct {
	name string
	mode fs.FileMode
	size int64
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }

// NotFound returns the error that the disk gives for a missing path.
func NotFound(path string) error { return &fs.PathError{Op: "open", Path: path, Err: syscall.ENOENT} }
