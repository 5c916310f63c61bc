package testtree

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Describe returns everything under root except .git, so that two trees can be compared. It describes a file by its
// mode, size and text, and a link by its target and the target's content.
func Describe(fsys source.FS, root string) map[string]string {
	found := map[string]string{}
	var visit func(dir string)
	visit = func(dir string) {
		entries, err := fsys.ReadDir(dir)
		if err != nil {
			found[source.Rel(root, dir)] = err.Error()
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			switch name := source.Rel(root, path); {
			case entry.Name() == ".git":
			case entry.Type()&fs.ModeSymlink != 0:
				target, _ := fsys.Readlink(path)
				found[name] = "link to " + filepath.ToSlash(target) + ": " + describe(fsys, path)
			case entry.IsDir():
				found[name] = describe(fsys, path)
				visit(path)
			default:
				found[name] = describe(fsys, path)
			}
		}
	}
	visit(root)
	return found
}

func describe(fsys source.FS, path string) string {
	info, err := fsys.Stat(path)
	if err != nil {
		return "nothing"
	}
	if info.IsDir() {
		return "folder"
	}
	data, err := fsys.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%o %d %s", info.Mode().Perm(), info.Size(), data)
}
