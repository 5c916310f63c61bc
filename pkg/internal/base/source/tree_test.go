//go:build unix

package source_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

func oddFolder(t *testing.T) (*source.Tree, string) {
	root := testtree.Write(t, "-- file --\ntext\n-- Dir/deep/x --\n-- Dir/y --\n")
	must(t, syscall.Mkfifo(root+"/pipe", 0o600))
	for name, target := range map[string]string{
		"to-file": "file", "to-deep": "Dir/deep", "up": "to-deep/../y", "broken": "gone", "circle": "circle",
		"whole": root + "/to-file",
	} {
		testtree.Link(t, root, name, target)
	}
	return source.NewTree(source.Disk{}), root
}

func TestListFollowsLinksForTheKind(t *testing.T) {
	tree, root := oddFolder(t)
	got, err := tree.List(root)
	must(t, err)
	want := []source.Entry{
		{Name: "Dir", Kind: source.Folder},
		{Name: "broken", Kind: source.Dangling, Link: true},
		{Name: "circle", Kind: source.Dangling, Link: true},
		{Name: "file", Kind: source.Regular},
		{Name: "pipe", Kind: source.Special},
		{Name: "to-deep", Kind: source.Folder, Link: true},
		{Name: "to-file", Kind: source.Regular, Link: true},
		{Name: "up", Kind: source.Regular, Link: true},
		{Name: "whole", Kind: source.Regular, Link: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"gone", "gone/x", "file/x", "pipe/x", "FILE"} {
		if kind := tree.Entry(filepath.Join(root, name)).Kind; kind != source.Missing {
			t.Errorf("%s has kind %d", name, kind)
		}
	}
	if !tree.IsDir("/") || !tree.IsFile(root+"/to-deep/x") || tree.IsFile(root+"/pipe") {
		t.Error("wrong kind for the root, a file behind a link, or a pipe")
	}
}

func TestReadRefusesWhatCouldBlockOrFlood(t *testing.T) {
	tree, root := oddFolder(t)
	write(t, root, "huge", "")
	must(t, os.Truncate(root+"/huge", int64(source.FileSize.Max())+1))
	for name, want := range map[string]string{
		"pipe": "not a regular file", "Dir": "not a regular file", "broken": "no such file or directory",
		"huge": "larger than the limit of 128 MiB for one file (INVCHECK_SIZE_FACTOR=2 doubles it)",
	} {
		if _, err := tree.Read(filepath.Join(root, name)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	if _, err := tree.Read(root + "/gone"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestReadGivesOneFileForAPath(t *testing.T) {
	tree, root := oddFolder(t)
	first, err := tree.Read(root + "/file")
	must(t, err)
	write(t, root, "file", "changed")
	if second, _ := tree.Read(root + "/file"); second != first || first.Text != "text\n" {
		t.Errorf("read %q, then %q", first.Text, second.Text)
	}
}

func TestReal(t *testing.T) {
	tree, root := oddFolder(t)
	for name, want := range map[string]string{
		"file": "file", "whole": "file", "to-deep/x": "Dir/deep/x", "to-deep/new/x": "Dir/deep/new/x",
		"up": "Dir/y", "broken": "gone", "circle": "circle", "circle/x": "circle/x",
	} {
		if got := source.Rel(root, tree.Real(filepath.Join(root, name))); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestMode(t *testing.T) {
	tree, root := oddFolder(t)
	must(t, os.Chmod(root+"/file", 0o751))
	if linked, broken := tree.Mode(root+"/to-file"), tree.Mode(root+"/broken"); linked != 0o751 || broken != 0 {
		t.Errorf("got %v and %v", linked, broken)
	}
}

type unlistable struct{ source.Disk }

func (unlistable) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrPermission }

func TestEntryLooksIntoAFolderThatCannotBeListed(t *testing.T) {
	_, root := oddFolder(t)
	if tree := source.NewTree(unlistable{}); !tree.IsFile(root+"/file") || tree.IsFile(root+"/gone") {
		t.Error("wrong kind")
	}
}
