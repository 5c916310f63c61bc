package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// absences caches what Loader.MayAppear needs. The zero value is ready to use.
type absences struct {
	submodules         memo.Map[string, []string]
	rules              memo.Map[string, *source.IgnoreRules]
	ignored, untracked memo.Map[string, bool]
}

// Top returns the top of the git repository around the root, or else the root.
func (l *Loader) Top() string { return cmp.Or(l.Upward(l.Root, ".git"), l.Root) }

// Submodules returns the folders that .gitmodules lists, whether or not they are checked out.
func (l *Loader) Submodules() []string {
	return l.absences.submodules.Get(l.Root, func() (dirs []string) {
		top := l.Top()
		file, err := l.Tree.Read(filepath.Join(top, ".gitmodules"))
		if err != nil {
			return nil
		}
		for line := range strings.Lines(file.Text) {
			if key, path, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
				dirs = append(dirs, source.Abs(top, strings.Trim(strings.TrimSpace(path), `"`)))
			}
		}
		return dirs
	})
}

// EmptySubmodules returns the submodules that are not checked out.
func (l *Loader) EmptySubmodules() []string {
	return lists.Keep(l.Submodules(), func(dir string) bool {
		entries, _ := l.Tree.List(dir)
		return len(entries) == 0
	})
}

// MayAppear reports whether something that is missing here may exist where Ansible runs. That is so outside the
// repository, in a submodule that is not checked out, among installed collections, and in a path that git ignores.
func (l *Loader) MayAppear(path string) bool {
	if l.AnsibleRunsHere {
		return false
	}
	path = l.Tree.Real(path)
	top := l.Tree.Real(l.Top())
	holdsIt := func(dir string) bool { return source.Within(l.Tree.Real(dir), path) }
	if !source.Within(top, path) || slices.ContainsFunc(l.EmptySubmodules(), holdsIt) ||
		slices.Contains(strings.Split(source.Rel(top, path), "/"), "ansible_collections") {
		return true
	}
	hasRules := source.Within(top, l.Upward(filepath.Dir(path), ".gitignore", ".git"))
	rules := l.absences.rules.Get(top, func() *source.IgnoreRules { return source.NewIgnoreRules(top) })
	return hasRules && l.absences.ignored.Get(path, func() bool { return rules.MayMatch(path) })
}

// IsPrivate reports whether a file is one that a clone lacks. A rule of git may also match a file that is committed.
func (l *Loader) IsPrivate(path string) bool {
	return l.MayAppear(path) && l.absences.untracked.Get(path, func() bool { return source.IsUntracked(l.Top(), path) })
}
