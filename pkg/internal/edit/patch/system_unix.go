//go:build unix

package patch

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run as root, as in a container, from taking over a user's files.
// Other users may set only a group of their own, and what they may not set stays theirs.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

func hasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// claim locks a file until it is closed or the process ends, and fails only if another process has it.
func claim(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
