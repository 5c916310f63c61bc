package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the changed files that a text names, itself or through variables.

// isControllerName reports whether a name is a host or a connection that means the controller.
func isControllerName(name string) bool {
	return inventory.IsLocalhost(name) || name == "local" || name == "ansible.builtin.local"
}

var (
	programOutput = memo.Regexp(`[.'"]stdout|['".](?:pipe|lines)['"]\s*,`)
	wholeWord     = memo.Regexp(`(?m)^([\w.-]+)$|['"]([\w.-]+)['"]`)
)

// inPath returns what the text of a src or of a lookup names.
func (o *openedFiles) inPath(text string) *fileSet {
	named := setOf(o.foldersAmongWords(text))
	o.readPath(named, text)
	return named
}

// readPath adds to a set what a text that goes into a path may name. There, any whole value or string may be a folder.
func (o *openedFiles) readPath(to *fileSet, text string) {
	for _, match := range wholeWord().FindAllStringSubmatch(text, -1) {
		to.include(o.looseByFolder[match[1]+match[2]])
	}
	if strings.Contains(text, "inventory_hostname") {
		to.include(o.namedAfterHosts())
	}
	if mayHaveExpression(text) && programOutput().MatchString(text) {
		to.mark(takesOutput)
	}
	o.readWords(to, text, "", o.readPath)
}

// readWords adds to a set the files and folders that a text gives as paths, and returns its words. readValues adds
// what the values of its variables lead to. It is called once for each variable and dir.
func (o *openedFiles) readWords(to *fileSet, text, dir string, readValues func(*fileSet, string)) []string {
	words, hasVariables := lists.Unique(pathWords(text)), mayHaveExpression(text)
	// An IPv6 address is no word of a path, because a colon ends one.
	if slices.ContainsFunc(words, isControllerName) || slices.ContainsFunc(strings.Fields(text), isControllerName) {
		to.mark(namesController)
	}
	for _, word := range words {
		if to.include(o.byTail[tailOf(word)]); strings.Contains(word, "/") {
			to.include(o.byFolder[tailOf(word)])
		}
		if name, _, _ := strings.Cut(word, "."); hasVariables && o.values.Has(name) {
			to.include(o.variables.get(inDir[string]{name, dir}, func(s *fileSet) { readValues(s, o.valuesOf(name)) }))
		}
	}
	return words
}

// mayHaveExpression also holds for a text that starts inside one.
func mayHaveExpression(text string) bool { return containsAny(text, "{{", "{%", "}}") }

// valuesOf returns the strings in all the values of a variable, one a line.
func (o *openedFiles) valuesOf(variable string) string {
	return strings.Join(lists.Unique(lists.Map(o.values.Written(variable), textOf)), "\n")
}

var expression = memo.Regexp(`(?s)\{\{.*?\}\}`)

// foldersAmongWords returns the changed files in the folders that text has as plain words, outside expressions.
func (o *openedFiles) foldersAmongWords(text string) *fileSet {
	folder := func(word string) *fileSet { return o.byFolder[word] }
	return setOf(lists.Map(pathWords(expression().ReplaceAllString(text, " ")), folder)...)
}

func (o *openedFiles) findNamedAfterHosts() *fileSet {
	named := setOf()
	for folder, files := range o.looseByFolder {
		hasHost := func(inv *project.Inventory) bool { return inv.HasHost(folder) }
		if slices.ContainsFunc(o.project.Inventories, hasHost) {
			named.include(files)
		}
	}
	return named
}

// afterExpression makes a relative path of what follows an expression. A quote may end that, as in "$(pwd)"/x.
var afterExpression = strings.NewReplacer(
	"}/", " ./", ")/", " ./", `}"/`, " ./", `)"/`, " ./", "~ '/", " ./", "+ '/", " ./",
)

// pathWords returns the words of text that may be paths. A path after a variable or an expression, as in
// "{{ playbook_dir }}/x" or "$HERE/x", is returned as a relative one.
func pathWords(text string) (words []string) {
	endsPath := func(c rune) bool { return c != '/' && c != '.' && c != '$' && !source.IsNameRune(c) }
	for word := range strings.FieldsFuncSeq(afterExpression.Replace(text), endsPath) {
		if variable, rest, isPath := strings.Cut(word, "/"); isPath && strings.Contains(variable, "$") {
			word = "./" + rest
		}
		words = append(words, word)
	}
	return words
}

// tailOf returns a path without the dots that lead to its first name.
func tailOf(word string) string {
	tail := filepath.ToSlash(filepath.Clean(word))
	for strings.HasPrefix(tail, "../") {
		tail = tail[len("../"):]
	}
	return tail
}
