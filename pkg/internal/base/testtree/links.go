package testtree

import (
	"os"
	"path/filepath"
	"testing"
)

// Link creates a symbolic link called name under root. It skips the test if the system does not allow that.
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
