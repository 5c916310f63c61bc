package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// ruleFileName is a file whose lines are globs of paths. Those of linters and formatters do not bear on a run.
var ruleFileName = memo.Regexp(`(\.(docker|container|gcloud|hg|rsync|git)ignore|\.gitattributes|\.rsync-filter)$`)

// isAskedOfGit reports whether git itself says what a file's rules do to a move.
func (f *finder) isAskedOfGit(path string) bool {
	return isOneOf(filepath.Base(path), ".gitignore .gitattributes") && f.w.Holds(f.w.Top(), ".git")
}

// notePathRules records each line of a file of rules.
func (f *finder) notePathRules(file *source.File) {
	if f.isAskedOfGit(file.Path) {
		return
	}
	offset := 0
	for line := range strings.Lines(file.Text) {
		if words := strings.Fields(strings.TrimLeft(line, "!+- "+source.BOM)); len(words) > 0 {
			start := offset + strings.Index(line, words[0])
			f.hints = append(f.hints, hint{file.Path, start, start + len(words[0]), pathRule})
		}
		offset += len(line)
	}
}

// coversOneName reports whether a rule covers an entry of group_vars or host_vars under only one of its two names.
// A rule that spells out the entry's path does not count, since it is edited.
func (r *Review) coversOneName(rule source.Span, s Subject) bool {
	isEdited := func(w Word) bool { return w.Meaning == InVarsPath && isOnSameLine(w.Span, rule) }
	globs := strings.Split(strings.Trim(strings.TrimPrefix(rule.Text(), "./"), "/"), "/")
	// Docker matches every rule from the top. The others match a rule without a slash at any depth.
	isAnchored := strings.HasSuffix(rule.Path(), "dockerignore") || strings.HasSuffix(rule.Path(), "containerignore")
	if !isAnchored && len(globs) == 1 && !strings.HasPrefix(rule.Text(), "/") {
		globs = []string{"**", globs[0]}
	}
	return slices.ContainsFunc(r.Places, func(p Place) bool {
		dir, entry := source.Dir(rule.Path()), p.Span.Path()
		if p.Kind != VarsEntryPlace || !source.Within(dir, entry) {
			return false
		}
		folders := strings.Split(source.Rel(dir, source.Dir(entry)), "/")
		covers := func(name string) bool {
			return coversPath(globs, append(slices.Clip(folders), name+strings.TrimPrefix(filepath.Base(entry), s.Old)))
		}
		return covers(s.Old) != covers(s.New)
	}) && !slices.ContainsFunc(r.Words, isEdited)
}

// coversPath reports whether a rule matches a path, a folder around it, or by the path's last name something in it.
func coversPath(globs, names []string) bool {
	switch {
	case len(globs) == 0 || len(names) == 0:
		return true
	case globs[0] == "**":
		return coversPath(globs[1:], names) || len(names) > 1 && coversPath(globs, names[1:])
	}
	return pattern.Glob(globs[0], names[0]) && coversPath(globs[1:], names[1:])
}
