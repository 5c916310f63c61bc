package diff

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// This file finds the loose files that the text of a play or of a variable names.

func (l *looseFiles) namedIn(file *source.File) *fileSet {
	if file == nil || len(l.byText) == 0 {
		return setOf()
	}
	return l.inFile.Get(file, func() *fileSet { return l.namedInText(file.Text) })
}

// namedInText returns a set whose parts are those of byText that text names.
func (l *looseFiles) namedInText(text string) *fileSet {
	var named []*fileSet
	for _, word := range l.words.In(source.NewFile("", text).Span(0, len(text))) {
		named = append(named, l.byText[word.Text()])
		if folder := l.byText[folderMark+word.Text()]; folder != nil && isFolderAt(word) {
			named = append(named, folder)
		}
	}
	return setOf(lists.Unique(named)...)
}

// isFolderAt reports whether a word is a folder in a relative path, or the whole of a src. An absolute path is taken to
// be one on the managed host.
func isFolderAt(at source.Span) bool {
	text, start, end := at.File.Text, at.Start, at.End
	word := strings.LastIndexAny(text[:start], " \t\r\n\"'=") + 1
	isPath := strings.HasPrefix(text[end:], "/") || strings.HasSuffix(text[:start], "/")
	isSource := strings.HasSuffix(strings.TrimRight(text[:word], " \"'=:"), "src")
	isRemote := text[word] == '/' || strings.Contains(text[word:start], "://")
	return (isSource || isPath && !isRemote) && !namesOneFile().MatchString(text[end:])
}

// namesOneFile matches the rest of a path that is written out up to a file's extension.
var namesOneFile = memo.Regexp(`^/[\w./-]*\w\.\w+(?:$|[\s,}]|['"]\s*[^\s~+%.])`)

// computesPath matches code that may use a file which it does not name.
var computesPath = memo.Regexp(`(?:src|script|include_vars|file|dir)\s*[:=].*\{\{|with_(?:file|first_found)|` +
	`\b(?:lookup|query|q)\(\s*['"][\w.]*(?:file|template|fileglob|filetree|first_found|ini|pipe)\b|` +
	`\{%[-+]?\s*(?:include|import|extends|from)\s|src\s*[:=]\s*['"]?(?:\./)?(?:files|templates)/?['"\s]`)

type computesPathKey struct{}

// namedBy returns the files that the code of a play names, and those that a computed path may lead to.
func (l *looseFiles) namedBy(body *playbook.Body) *fileSet {
	if len(l.byText) == 0 {
		return nil
	}
	named, code := l.namedInText(textAround(body.Play)), codeOf(body)
	for _, file := range code {
		named.include(l.namedIn(file.Source))
	}
	near := l.nearby.get(body.Dir, func(s *fileSet) {
		s.add(lists.Keep(l.outsideRoles.paths, func(path string) bool { return l.isInSearchPath(body, path) })...)
	})
	isUnread := func(step *playbook.Step) bool { return step.Unread != nil }
	computes := func(file *playbook.File) bool {
		return source.Parsed(file.Source, computesPathKey{}, func(f *source.File) bool {
			return computesPath().MatchString(f.Text)
		})
	}
	if near.has(hasFiles) && (slices.ContainsFunc(body.Steps, isUnread) ||
		computesPath().MatchString(textAround(body.Play)) || slices.ContainsFunc(code, computes)) {
		named.include(near)
	}
	return named
}

// isInSearchPath reports whether Ansible finds path by a name without a folder of the project's own in it.
func (l *looseFiles) isInSearchPath(body *playbook.Body, path string) bool {
	folder, _, isInFolder := strings.Cut(source.Rel(l.tree.Real(body.Dir), path), "/")
	return !isInFolder || slices.Contains([]string{"files", "templates", "vars", "tasks"}, folder)
}
