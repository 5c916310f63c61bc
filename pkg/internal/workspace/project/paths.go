package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Locate returns the absolute path of something that must exist, or an error that suggests a similar path.
func Locate(tree *source.Tree, dir, path string) (string, error) {
	if path == "" {
		return "", errors.New("a path is empty")
	}
	abs := source.Abs(dir, path)
	switch tree.Entry(abs).Kind {
	case source.Missing:
	case source.Dangling:
		return "", fmt.Errorf("%q is a link that leads nowhere", path)
	default:
		return abs, nil
	}
	if near := NearPath(tree, abs); near != "" {
		return "", fmt.Errorf("%q does not exist; did you mean %q?", path, source.Rel(dir, near))
	}
	return "", fmt.Errorf("%q does not exist", path)
}

// NearPath returns the existing path that a missing one most likely refers to, or "".
func NearPath(tree *source.Tree, path string) string {
	if tree.Entry(path).Kind != source.Missing {
		return path
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return ""
	}
	if dir = NearPath(tree, dir); dir == "" {
		return ""
	}
	entries, _ := tree.List(dir)
	var names []string
	for _, entry := range entries {
		if entry.Name == name ||
			stem(entry.Name) == stem(name) && tree.Entry(filepath.Join(dir, name)).Kind == source.Missing {
			return filepath.Join(dir, entry.Name)
		}
		names = append(names, entry.Name)
	}
	if near, ok := similar.Closest(name, names); ok {
		return filepath.Join(dir, near)
	}
	return ""
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
