package rewrite

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Left is what keeps an old name after a change, or may. A line is listed once.
type Left struct {
	// Blocked must be changed or looked at by hand.
	Blocked []diag.Related
	// Words are known to mean something else, and Prose has no effect on a run.
	Words, Prose []source.Span
	// Untraced take a whole name from an argument, another program, a lookup or a filter. It may be the old one.
	Untraced []source.Span
	// OtherFiles hold the name, and have nothing to do with Ansible, git or a command.
	OtherFiles []string
	// Unread are the encrypted files, the sources that were not run, and the roles and files that are not here.
	Unread []diag.Unchecked
}

// Left sorts out what a change leaves.
func (f *Found) Left(blocked []diag.Related, words []Word, otherFiles []string) Left {
	type line struct {
		path   string
		number int
	}
	w, seen := f.finder.w, map[line]bool{}
	isFirst := func(at source.Span) bool {
		key := line{w.Tree.Real(at.Path()), at.From().Line}
		repeats := seen[key]
		seen[key] = true
		return !repeats
	}
	var left Left
	for _, place := range slices.Concat(blocked, UnknownWords(words)) {
		if isFirst(place.Span) {
			left.Blocked = append(left.Blocked, place)
		}
	}
	untraced := slices.Clone(f.finder.untraced)
	for _, kind := range f.finder.traces.Keys() {
		untraced = append(untraced, f.finder.traceOf(kind).untraced...)
	}
	slices.SortFunc(untraced, source.Span.Compare)
	left.Untraced = lists.Keep(untraced, func(at source.Span) bool {
		return w.Tree.IsFile(at.Path()) && // The text of -e is in no file.
			f.finder.affectsProject(at.Path()) && isFirst(at)
	})
	for _, word := range words {
		switch {
		case !isFirst(word.Span):
		case word.Meaning == InProse:
			left.Prose = append(left.Prose, word.Span)
		default:
			left.Words = append(left.Words, word.Span)
		}
	}
	unread := slices.Clone(f.Unsearched)
	for _, p := range w.Projects {
		for _, item := range p.Unchecked {
			if item.Kind == diag.NotRun || item.Kind == diag.NotInstalled || item.Kind == diag.NotFound {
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
	left.OtherFiles = slices.Compact(slices.Sorted(slices.Values(otherFiles)))
	return left
}

// UnknownWords returns the words that may mean the name, each with the reason.
func UnknownWords(words []Word) (unknown []diag.Related) {
	for _, word := range words {
		if word.Meaning == Unknown {
			unknown = append(unknown, diag.Related{Span: word.Span, Message: word.Why})
		}
	}
	return unknown
}
