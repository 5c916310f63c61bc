package rewrite

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// Left is what keeps an old name after a change, or may. A line is listed once.
type Left struct {
	// Blocked must be changed or looked at by hand.
	Blocked []diag.Related
	// Words may mean the group, and Prose has no effect on a run.
	Words, Prose []source.Span
	// OtherFiles hold the name, and are of kinds that Ansible does not read or are not the project's.
	OtherFiles []string
	// Unread are the encrypted files, the sources that were not run and the roles that are not installed.
	Unread []diag.Unchecked
}

// NewLeft sorts out what a change in w leaves.
func NewLeft(w *discover.Workspace, found *Found, blocked []diag.Related, words []Word) Left {
	type line struct {
		path   string
		number int
	}
	seen := map[line]bool{}
	isFirst := func(at source.Span) bool {
		key := line{w.Tree.Real(at.Path()), at.From().Line}
		repeats := seen[key]
		seen[key] = true
		return !repeats
	}
	var left Left
	for _, place := range blocked {
		if isFirst(place.Span) {
			left.Blocked = append(left.Blocked, place)
		}
	}
	for _, word := range words {
		switch at := word.Span; {
		case !isFirst(at):
		case word.In == OtherFile:
			left.OtherFiles = append(left.OtherFiles, at.Path())
		case word.InProse:
			left.Prose = append(left.Prose, at)
		default:
			left.Words = append(left.Words, at)
		}
	}
	unread := slices.Clone(found.Unsearched)
	for _, p := range w.Projects {
		for _, item := range p.Unchecked {
			if item.Kind == diag.NotRun || item.Kind == diag.NotInstalled {
				unread = append(unread, item)
			}
		}
	}
	said := map[diag.Unchecked]bool{}
	for _, item := range unread {
		if !said[item] && !seen[line{w.Tree.Real(item.Path), 0}] {
			said[item], left.Unread = true, append(left.Unread, item)
		}
	}
	slices.SortFunc(left.Blocked, func(a, b diag.Related) int { return a.Span.Compare(b.Span) })
	slices.SortFunc(left.Words, source.Span.Compare)
	slices.SortFunc(left.Prose, source.Span.Compare)
	left.OtherFiles = slices.Compact(slices.Sorted(slices.Values(left.OtherFiles)))
	return left
}
