package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// literalPath is the end of a path, back to the nearest glob, variable, ".." or space.
var literalPath = memo.Regexp(`(?:^|[^\w.-])((?:\.?[\w-][\w.-]*/)*)$`)

// FollowPaths edits the paths that lead to the entries of group_vars or host_vars which the change moves: in code,
// in scripts and in git's rules. It returns the other words. A path that also fits an entry that stays is not edited.
func (c *Change) FollowPaths(w *discover.Workspace, s Subject, r *Review) (rest []Word) {
	moving := map[string]bool{}
	for _, m := range c.Moves {
		moving[entryPath(w, m.From)] = true
	}
	for _, word := range r.Words {
		if word.Meaning != InVarsPath {
			rest = append(rest, word)
			continue
		}
		at, fitsMoving, fitsStaying := word.Span, false, false
		folders := ""
		if match := literalPath().FindStringSubmatch(lineBefore(at)); match != nil {
			folders = match[1]
		}
		for _, place := range r.Places {
			if place.Kind == VarsEntryPlace && mayLeadTo(w, at, folders, place.Span.Path()) {
				moves := moving[entryPath(w, place.Span.Path())]
				fitsMoving, fitsStaying = fitsMoving || moves, fitsStaying || !moves
			}
		}
		// A path that fits no entry may be for a file that each user makes, or that is reached through a link.
		anyStays := slices.ContainsFunc(r.Places, func(p Place) bool {
			return p.Kind == VarsEntryPlace && !moving[entryPath(w, p.Span.Path())] ||
				p.Kind == DeclaredPlace && !p.Unreached && !c.edits(p.Span)
		})
		switch reason := ReadOnly(w, at); {
		case !fitsMoving && (fitsStaying || anyStays), word.InGitRule && (fitsStaying || reason != ""):
			word.Meaning = OtherThing
			rest = append(rest, word)
		case fitsStaying:
			c.block(at, "this path may lead to variables that move, or to others that stay")
		case reason != "":
			c.block(at, "this path leads to variables that move, and it is %s", reason)
		default:
			c.edit(at, s.New)
		}
	}
	return rest
}

// mayLeadTo reports whether a path in a file may lead to an entry. folders is the path's literal part before the name.
func mayLeadTo(w *discover.Workspace, at source.Span, folders, entry string) bool {
	endsSo := func(path string) bool { return strings.HasSuffix(filepath.ToSlash(source.Dir(path))+"/", "/"+folders) }
	if folders == "" { // The rule's file is in the folder itself.
		return w.Tree.Real(source.Dir(at.Path())) == w.Tree.Real(source.Dir(entry))
	}
	return endsSo(entry) || endsSo(entryPath(w, entry))
}

// entryPath resolves the links in the folders of a path.
func entryPath(w *discover.Workspace, path string) string {
	return source.Join(w.Tree.Real(source.Dir(path)), filepath.Base(path))
}

func (c *Change) edits(at source.Span) bool {
	for _, e := range c.Edits[c.indexed:] {
		if c.edited == nil {
			c.edited = map[source.Span]bool{}
		}
		c.edited[e.Span] = true
	}
	c.indexed = len(c.Edits)
	return c.edited[at]
}
