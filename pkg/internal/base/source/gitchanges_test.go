//go:build unix

package source_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestChangesAndRenames(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			root, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			git(t, root, "init", "-q", "--object-format="+format)
			for name, text := range map[string]string{
				".gitignore": "ignored", "same": "a\n", "crlf": "b\n", "edited": "c\n", "moved": "d\n",
				"old/name": "e\n", "folder": "f\n",
			} {
				write(t, root, name, text)
			}
			must(t, os.Symlink("same", filepath.Join(root, "link")))
			commitAll(t, root)
			for _, name := range []string{"moved", "old", "folder", "link"} {
				must(t, os.RemoveAll(filepath.Join(root, name)))
			}
			for name, text := range map[string]string{
				"ignored": "x\n", "crlf": "b\r\n", "edited": "C\n", "there": "d\n",
				"new/name": "E\n", "folder/file": "g\n",
			} {
				write(t, root, name, text)
			}
			must(t, os.Symlink("edited", filepath.Join(root, "link")))

			past, disk := open(t, root, "HEAD"), source.NewTree(source.Disk{})
			old := past.Tree(disk)
			changes := past.Changes(disk)
			got := [][]string{
				source.RelAll(
					root, changes.Added,
				),
				source.RelAll(root, changes.Removed),
				source.RelAll(root, changes.Edited),
			}
			want := [][]string{
				{"folder/file", "new/name", "there"}, {"folder", "moved", "old/name"}, {"edited", "link"},
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			at := func(name string) string { return filepath.Join(root, name) }
			renames := map[string]string{at("there"): at("moved"), at("new/name"): at("old/name")}
			if diff := cmp.Diff(renames, past.Renames(disk, changes)); diff != "" {
				t.Error(diff)
			}
			for name, wantShared := range map[string]bool{"same": true, "crlf": true, "edited": false} {
				before, err := old.Read(at(name))
				must(t, err)
				after, err := disk.Read(at(name))
				must(t, err)
				if (before == after) != wantShared {
					t.Errorf("%s: shared between the two trees is %v, want %v", name, before == after, wantShared)
				}
			}
		})
	}
}
