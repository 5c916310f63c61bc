package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// This file finds the changed files that fit a src with a glob or an expression in it.

var playbookDir = memo.Regexp(`\{\{\s*playbook_dir\s*\}\}/`)

// globsIn returns the paths in text that have a glob or an expression, with a star for each expression. It leaves out
// those that have one only as their first folder, since the rest is found as a word.
func globsIn(text string) (globs []string) {
	for line := range strings.Lines(expression().ReplaceAllString(playbookDir().ReplaceAllString(text, ""), "*")) {
		glob := filepath.ToSlash(filepath.Clean(strings.TrimSpace(line)))
		if strings.Contains(strings.TrimPrefix(glob, "*/"), "*") {
			globs = append(globs, glob)
		}
	}
	return globs
}

// matching returns the loose files that the paths in text may lead to from dir, if each expression is one name.
// A path that is all expressions leads to none.
func (o *openedFiles) matching(text, dir string) *fileSet {
	return setOf(lists.Map(globsIn(text), func(glob string) *fileSet {
		fixed := glob[:strings.LastIndexByte(glob[:strings.IndexByte(glob, '*')], '/')+1]
		folder, parts := o.tree.Real(source.Abs(dir, fixed+".")), strings.Split(glob[len(fixed):], "/")
		fits := func(path string) bool {
			names := strings.Split(source.Rel(folder, path), "/")
			return !o.isKnown[path] && len(names) >= len(parts) &&
				slices.EqualFunc(parts, names[:len(parts)], pattern.Glob)
		}
		if strings.Trim(glob, "*/") == "" || !source.Within(o.top, folder) {
			return nil
		}
		return o.globs.get(inDir[string]{glob, dir}, func(s *fileSet) {
			s.add(lists.Keep(o.changed.FilesUnder(folder), fits)...)
		})
	})...)
}

// matchingAnywhere is matching for expressions that may give any path, at the start of one.
func (o *openedFiles) matchingAnywhere(text string) *fileSet {
	return setOf(lists.Map(globsIn(text), func(glob string) *fileSet {
		if glob[0] != '*' || strings.Trim(glob, "*/") == "" {
			return o.allIf(glob[0] == '*')
		}
		fits := func(path string) bool { return pattern.Glob(glob, path) || pattern.Glob(glob+"/*", path) }
		return o.globs.get(inDir[string]{item: glob}, func(s *fileSet) {
			s.add(lists.Keep(o.changed.Files().All(), fits)...)
		})
	})...)
}

// pathValue is a line of a value that may be a whole path, and that starts with an expression.
var pathValue = memo.Regexp(`(?m)^(?:\w*(?:src|path|file): )?(\{\{.*)`)

// unsetIn marks and returns a set if a path in text needs a variable that the project does not set, itself or through
// others. A path does not count if it gives the rest in full, since that is found as a word.
func (o *openedFiles) unsetIn(to *fileSet, text string) *fileSet {
	visit := func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.Name:
			if o.values.Has(n.Name) {
				to.include(o.unset.get(n.Name, func(s *fileSet) { o.unsetIn(s, o.valuesOf(n.Name)) }))
			} else if !playbook.IsBuiltIn(n.Name) {
				to.mark(needsUnset)
			}
		case *jinja.Filter:
			return n.Name != "default" && n.Name != "d"
		case *jinja.Call:
			_, isFunction := n.Func.(*jinja.Name)
			return !isFunction
		case *jinja.Cond, *jinja.Test:
			return false
		}
		return true
	}
	for _, match := range pathValue().FindAllStringSubmatch(text, -1) {
		if template, err := jinja.ParseTemplate(match[1]); err == nil && globsIn(match[1]) != nil {
			jinja.Walk(template, visit)
		}
	}
	return to
}
