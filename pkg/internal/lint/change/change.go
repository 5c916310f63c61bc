// Package change checks two versions of a project and finds what the later one breaks.
// It serves lint --since, the hooks and diff.
package change

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Version is one version of a project, with its check.
type Version struct {
	Tree *source.Tree
	// Outcome is empty if the version has nothing to check.
	*check.Outcome
	Projects []*project.Project
}

func versionOf(tree *source.Tree, outcome *check.Outcome) *Version {
	if outcome == nil {
		return &Version{Tree: tree, Outcome: &check.Outcome{}}
	}
	return &Version{Tree: outcome.Workspace().Tree, Outcome: outcome, Projects: outcome.Workspace().Projects}
}

// Comparison is a project before and after a change.
type Comparison struct {
	Before, After *Version
	Past          *source.Revision
	// Files returns the files that differ.
	Files func() source.Changes
	// Inventories returns the inventories of both versions.
	Inventories func() []InventoryPair

	ctx     context.Context
	request discover.Request
	// renames returns the old path of each file that was renamed.
	renames func() map[string]string
	// paths returns all of Files, sorted.
	paths func() []string
}

// Compare checks what request asks for at an earlier revision, and compares it with after, which is the check of the
// request itself, or nil if that found nothing to check. past is the tree of revision.
func Compare(
	ctx context.Context, request discover.Request, after *check.Outcome, past *source.Tree,
) (*Comparison, error) {
	revision := past.FS().(*source.Revision)
	c := &Comparison{Before: versionOf(past, nil), Past: revision, ctx: ctx, request: request}
	c = c.with(versionOf(request.Tree, after))
	revision.Expect(request.Tree.Asked())
	before, err := c.checkBefore()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case revision.Err() != nil:
		return nil, revision.Err()
	case err != nil && !errors.Is(err, discover.ErrNothingToCheck):
		return nil, err
	}
	c.Before = versionOf(past, before)
	return c, nil
}

// With returns the comparison with another later version, such as the project after its fixes.
func (c *Comparison) With(after *check.Outcome) *Comparison { return c.with(versionOf(nil, after)) }

func (c *Comparison) with(after *Version) *Comparison {
	next := &Comparison{Before: c.Before, After: after, Past: c.Past, ctx: c.ctx, request: c.request}
	next.Files = sync.OnceValue(func() source.Changes { return c.Past.Changes(after.Tree) })
	next.renames = sync.OnceValue(func() map[string]string { return c.Past.Renames(after.Tree, next.Files()) })
	next.paths = sync.OnceValue(func() []string { return next.Files().All() })
	next.Inventories = sync.OnceValue(next.pairInventories)
	return next
}

func (c *Comparison) checkBefore() (*check.Outcome, error) {
	return CheckPart(c.ctx, c.request, func(r *discover.Request) {
		r.Tree, r.RunScripts = c.Before.Tree, false // Only today's version of a script is on the disk to be run.
		r.Paths, r.Sources, r.Playbooks = c.oldPaths(r.Paths), c.oldPaths(r.Sources), c.oldPaths(r.Playbooks)
		r.ExtraVars = slices.DeleteFunc(slices.Clone(r.ExtraVars), func(arg string) bool {
			path, isFile := strings.CutPrefix(arg, "@")
			return isFile && c.isAdded(source.Abs(r.Dir, path))
		})
	})
}

// CheckPart checks a request on a version that may lack some of its paths, which narrow removes.
// If no source or no playbook is left, it does not fall back on the others that the project has.
func CheckPart(ctx context.Context, request discover.Request, narrow func(*discover.Request)) (*check.Outcome, error) {
	part := request
	narrow(&part)
	if len(part.Sources) == 0 && len(request.Sources) > 0 {
		return nil, discover.ErrNothingToCheck
	}
	w, err := discover.Open(ctx, part)
	if err != nil {
		return nil, err
	}
	outcome, err := check.Run(ctx, w)
	if err == nil && len(part.Playbooks) == 0 && len(request.Playbooks) > 0 {
		outcome.Runs = nil
	}
	return outcome, err
}

// Touches reports whether the change adds, removes or edits path, or a file under it.
func (c *Comparison) Touches(path string) bool { return len(c.FilesUnder(path)) > 0 }

// FilesUnder returns the changed files at or under path, with links resolved.
func (c *Comparison) FilesUnder(path string) []string {
	all, real := c.paths(), c.After.Tree.Real(path)
	if i, found := slices.BinarySearch(all, real); found {
		return all[i : i+1]
	}
	prefix := real + string(filepath.Separator)
	start, _ := slices.BinarySearch(all, prefix)
	end := start
	for end < len(all) && strings.HasPrefix(all[end], prefix) {
		end++
	}
	return all[start:end]
}

// oldPaths returns the paths of a request as they were before the change, without those that it adds.
func (c *Comparison) oldPaths(paths []string) (old []string) {
	for _, path := range paths {
		if abs := source.Abs(c.request.Dir, path); !c.isAdded(abs) {
			old = append(old, path)
		} else if origin := c.Origin(abs); origin != abs {
			old = append(old, origin)
		}
	}
	return old
}

func (c *Comparison) isAdded(path string) bool {
	return c.Before.Tree.Entry(path).Kind == source.Missing && c.After.Tree.Entry(path).Kind != source.Missing
}

// Origin returns the old path of a file or folder that the change renamed. It returns any other path as it is.
func (c *Comparison) Origin(path string) string {
	if path == "" || !c.isAdded(path) {
		return path
	}
	real := c.After.Tree.Real(path)
	old := c.renames()[real]
	if c.After.Tree.IsDir(path) {
		old = c.folderOrigin(real)
	}
	if old == "" {
		return path
	}
	// Git's paths have no links, and the working directory may.
	dir := c.request.Dir
	return source.Abs(dir, source.Rel(c.After.Tree.Real(dir), old))
}

// folderOrigin returns the removed folder from which most of dir's files came, or "".
func (c *Comparison) folderOrigin(dir string) (best string) {
	votes, added := map[string]int{}, c.Files().Added
	for _, path := range added {
		if !source.Within(dir, path) {
			continue
		}
		if old, ok := strings.CutSuffix(c.renames()[path], path[len(dir):]); ok && !c.After.Tree.IsDir(old) {
			if votes[old]++; votes[old] > votes[best] {
				best = old
			}
		}
	}
	return best
}

// Blind returns an error if a part of the earlier version was read from the disk although it may have changed,
// and it is not known which findings that hides. This is so for a submodule that lacks its old commit.
func (c *Comparison) Blind() error {
	for _, gap := range c.Past.Gaps() {
		switch path := source.Rel(c.After.Tree.Real(c.request.Dir), gap.Path); gap.Cause {
		case source.SubmoduleLost:
			return fmt.Errorf("the submodule %s lacks its earlier commit; fetch its full history", path)
		case source.SubmoduleRefused:
			return fmt.Errorf("git refuses to read the submodule %s; `git status` in it says why", path)
		}
	}
	return c.Past.Err()
}
