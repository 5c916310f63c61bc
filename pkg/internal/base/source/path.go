package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Rel returns path as people should see it from dir, with forward slashes.
func Rel(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// RelAll is Rel for each of paths.
func RelAll(dir string, paths []string) []string {
	return lists.Map(paths, func(path string) string { return Rel(dir, path) })
}

// Abs returns path, taken from dir if it is relative.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Join is filepath.Join for a clean dir, without the cost of cleaning that again.
func Join(dir, name string) string {
	if !isPlainName(name) || dir == "" || dir == "." || os.IsPathSeparator(dir[len(dir)-1]) {
		return filepath.Join(dir, name)
	}
	return dir + string(filepath.Separator) + name
}

// isPlainName tells whether name can be an entry of a folder.
func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/") && !strings.ContainsRune(name, filepath.Separator)
}

// Dir is filepath.Dir for a clean path.
func Dir(path string) string {
	dir, _ := split(path)
	return dir
}

// split gives the Dir and the Base of a clean path, without the cost of cleaning it again.
func split(path string) (dir, name string) {
	dir, name = filepath.Split(path)
	if name == "" || len(dir) <= len(filepath.VolumeName(dir))+1 {
		return filepath.Dir(path), filepath.Base(path)
	}
	return dir[:len(dir)-1], name
}

// Within tells whether path is dir or lies under it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
