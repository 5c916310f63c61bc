package server

import (
	"io/fs"
	"syscall"
)

func stampOf(info fs.FileInfo) stamp {
	if status, ok := info.Sys().(*syscall.Stat_t); ok {
		return stamp{status.Ino, status.Ctim.Nano()}
	}
	return stamp{}
}
