package source

import (
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/lists"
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

// Within tells whether path is dir or lies under it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
