//go:build !linux && !darwin

package server

import "io/fs"

func stampOf(fs.FileInfo) stamp { return stamp{} }
