package patch

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// WriteFile gives the file at an absolute path all of text, or leaves it as it was. It follows links, and keeps the
// mode and owner. What cannot be replaced is written in place: a device, a pipe, a mounted file, or one in a folder
// that takes no new file.
func WriteFile(path, text string) error {
	inPlace := func() error { return os.WriteFile(path, []byte(text), 0o666) }
	like, err := os.Stat(path)
	if strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") ||
		strings.HasPrefix(path, "/proc/") ||
		err == nil && !like.Mode().IsRegular() {
		return inPlace()
	}
	if err == nil { // Replacing a file would get round its being read-only.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = file.Close()
	}
	err = replace(source.NewTree(source.Disk{}).Real(path), text, like)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EROFS) {
		return inPlace()
	}
	return err
}

func replace(path, text string, like fs.FileInfo) error {
	spare, mode := spareBeside(path), fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := os.OpenFile(spare, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file, text, like); err == nil {
		err = os.Rename(spare, path)
	}
	if err != nil {
		_ = os.Remove(spare) // The first failure is the one to report.
	}
	return err
}
