package testtree

import (
	"os"
	"path/filepath"
	"testing"
)

// Link makes name, under root, a symbolic link. It skips the test where users may not make links.
func Link(t testing.TB, root, name, target string) {
	t.Helper()
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.FromSlash(target), path); err != nil {
		t.Skip(err)
	}
}
