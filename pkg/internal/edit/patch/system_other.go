//go:build !unix

package patch

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func hasOtherNames(fs.FileInfo) bool { return false }

func claim(*os.File) bool { return true }
