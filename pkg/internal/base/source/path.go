package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Rel returns path relative to dir and with forward slashes, for display.
func Rel(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// RelAll calls Rel for each path.
func RelAll(dir string, paths []string) []string {
	return lists.Map(paths, func(path string) string { return Rel(dir, path) })
}

// Abs returns path, joined to dir if it is relative.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Join is a faster filepath.Join for a dir that is already clean.
func Join(dir, name string) string {
	if !isPlainName(name) || dir == "" || dir == "." || os.IsPathSeparator(dir[len(dir)-1]) {
		return filepath.Join(dir, name)
	}
	return dir + string(filepath.Separator) + name
}

// isPlainName reports whether name is a single path element other than . and ..
func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/") &&
		!strings.ContainsRune(name, filepath.Separator)
}

// Dir is a faster filepath.Dir for a path that is already clean.
func Dir(path string) string {
	dir, _ := split(path)
	return dir
}

// split returns the Dir and the Base of a path that is already clean.
func split(path string) (dir, name string) {
	dir, name = filepath.Split(path)
	if name == "" || len(dir) <= len(filepath.VolumeName(dir))+1 {
		return filepath.Dir(path), filepath.Base(path)
	}
	return dir[:len(dir)-1], name
}

// Within reports whether path is dir or lies under it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
