package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCacheKeepsAFileWhileItsTextIsTheSame(t *testing.T) {
	type key struct{}
	var cache Cache
	path, parses := filepath.Join(t.TempDir(), "hosts"), 0
	expect := func(text string, wantParses int) {
		t.Helper()
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := cache.Tree(Disk{}).Read(path)
		if err != nil {
			t.Fatal(err)
		}
		got := Parsed(file, key{}, func(f *File) string { parses++; return f.Text })
		if got != text || parses != wantParses {
			t.Errorf("got %q after %d parses, want %q after %d", got, parses, text, wantParses)
		}
	}
	expect("[web]", 1)
	expect("[web]", 1)
	expect("[wbe]", 2)
	cache.Sweep()
	expect("[wbe]", 2)
	cache.Sweep()
	cache.Sweep()
	expect("[wbe]", 3)
}
