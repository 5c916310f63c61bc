//go:build unix

package source_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/base/testtree"
)

// wantUnchanged checks that a checkout reads the same as its HEAD.
func wantUnchanged(t *testing.T, root string, want gaps) {
	t.Helper()
	r := open(t, root, "HEAD")
	if diff := cmp.Diff(testtree.Describe(source.Disk{}, root), testtree.Describe(r, root)); diff != "" {
		t.Error(diff)
	}
	wantGaps(t, r, root, want)
}

func TestRevisionLeavesOutWhatASparseCheckoutDoes(t *testing.T) {
	for _, how := range []string{"--cone in/prod", "--cone --sparse-index in/prod", "--no-cone /in/prod/"} {
		root := testtree.Write(
			t,
			"-- in/prod/hosts --\nold\n-- in/same/hosts --\n-- in/edited/hosts --\n"+
				"-- in/less/hosts --\n-- in/less/more --\n-- in/more/hosts --\n",
		)
		commitAll(t, root)
		write(t, root, "in/edited/hosts", "new")
		write(t, root, "in/more/more", "new")
		must(t, os.Remove(root+"/in/less/more"))
		commitAll(t, root)
		git(t, root, append([]string{"sparse-checkout", "set"}, strings.Fields(how)...)...)
		wantUnchanged(t, root, gaps{})

		must(t, os.RemoveAll(root+"/in"))
		r := open(t, root, "HEAD~1")
		wantTexts(
			t,
			r,
			root,
			map[string]string{"in/prod/hosts": "old", "in/same/hosts": "missing", "in/less/more": "missing"},
		)
		wantGaps(
			t,
			r,
			root,
			gaps{"in/edited": source.NotCheckedOut, "in/less": source.NotCheckedOut, "in/more": source.NotCheckedOut},
		)
	}
}

func TestRevisionReadsASkippedFileThatIsOnTheDisk(t *testing.T) {
	root := testtree.Write(t, "-- hosts --\nold\n")
	commitAll(t, root)
	git(t, root, "update-index", "--skip-worktree", "hosts")
	write(t, root, "hosts", "new")
	wantTexts(t, open(t, root, "HEAD"), root, map[string]string{"hosts": "old"})
}

func TestRevisionRunsAFilterOnlyWhenAsked(t *testing.T) {
	root := testtree.Write(
		t,
		"-- same --\nold\n-- edited --\nold\n-- staged --\nold\n-- gone --\nold\n-- locked --\nold\n"+
			"-- .gitattributes --\n[segs]* filter=rot.13\nlocked filter=unknown\n",
	)
	git(t, root, "init", "-q")
	git(t, root, "config", "filter.rot.13.clean", "tr a-z n-za-m")
	git(t, root, "config", "filter.rot.13.smudge", ": >.git/ran; tr a-z n-za-m")
	commitAll(t, root)
	wantUnchanged(t, root, gaps{})

	for _, name := range []string{"edited", "staged", "locked"} {
		write(t, root, name, "newer")
	}
	git(t, root, "add", "staged")
	must(t, os.Remove(root+"/gone"))
	r := open(t, root, "HEAD")
	wantTexts(
		t,
		r,
		root,
		map[string]string{
			"same":     "old",
			"edited":   "newer",
			"staged":   "newer",
			"gone":     "missing",
			"locked":   "old",
			".git/ran": "missing",
		},
	)
	wantGaps(t, r, root, gaps{"edited": source.Filtered, "staged": source.Filtered, "gone": source.Filtered})

	r, err := source.OpenRevision(t.Context(), root, "HEAD", true)
	must(t, err)
	defer r.Close()
	wantTexts(t, r, root, map[string]string{"same": "old", "edited": "old", "staged": "old", "gone": "old"})
	wantGaps(t, r, root, gaps{})
}

func TestRevisionConvertsAsGitItselfDoes(t *testing.T) {
	root := testtree.Write(t, "-- vars.yml --\n$Id$\n-- .gitattributes --\n*.yml ident\n")
	commitAll(t, root)
	write(t, root, "vars.yml", "new")
	wantTexts(
		t,
		open(t, root, "HEAD"),
		root,
		map[string]string{"vars.yml": "$Id: " + git(t, root, "rev-parse", "HEAD:vars.yml") + " $"},
	)
}

func TestRevisionOnADiskThatIgnoresModes(t *testing.T) {
	root := testtree.Write(t, "-- hosts --\nold\n")
	commitAll(t, root)
	git(t, root, "config", "core.fileMode", "false")
	must(t, os.Chmod(root+"/hosts", 0o777))
	wantUnchanged(t, root, gaps{})
}

func TestRevisionNamesASubmoduleThatGitRefuses(t *testing.T) {
	root := testtree.Write(t, "-- site.yml --\n-- theirs/hosts --\nold\n")
	commitAll(t, root+"/theirs")
	commitAll(t, root)
	settings := filepath.Join(t.TempDir(), "gitconfig")
	git(t, root, "config", "--file", settings, "safe.directory", root)
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	wantUnchanged(t, root, gaps{"theirs": source.SubmoduleRefused})
}

func TestRevisionOfAPartialCloneFetchesOnlyWhatIsRead(t *testing.T) {
	top := testtree.Write(
		t, "-- origin/a --\nold a\n-- origin/b --\nold b\n-- origin/c --\nold c\n-- origin/unread --\nold\n",
	)
	origin, root := top+"/origin", top+"/clone"
	commitAll(t, origin)
	for _, name := range []string{"a", "b", "c", "unread"} {
		write(t, origin, name, "new")
	}
	commitAll(t, origin)
	git(t, origin, "config", "uploadpack.allowFilter", "true")
	git(t, top, "clone", "-q", "--filter=blob:none", "file://"+origin, root)
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	packs := func() int {
		found, err := filepath.Glob(root + "/.git/objects/pack/*.pack")
		must(t, err)
		return len(found)
	}
	cloned := packs()

	r := open(t, root, "HEAD~1")
	if source.NewTree(r).IsExecutable(root + "/unread") {
		t.Error("a plain file is executable")
	}
	r.Expect([]string{root + "/a", root + "/b", root + "/absent"})
	wantTexts(t, r, root, map[string]string{"a": "old a", "b": "old b", "c": "old c"})
	if fetches := packs() - cloned; fetches != 2 {
		t.Errorf("%d fetches, want one for the expected files and one for the other", fetches)
	}

	must(t, os.RemoveAll(origin))
	if _, err := r.ReadFile(root + "/unread"); err == nil || r.Err() == nil {
		t.Errorf("a file that cannot be fetched gives %v, and Err() = %v", err, r.Err())
	}
}
