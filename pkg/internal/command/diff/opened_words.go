package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the changed files that a text names, itself or through variables and scripts.

// wording is what one text says: a task's arguments, a variable's values or a script.
type wording struct {
	// named are the changed files that it gives as paths, or whose folders it does.
	named []string
	// folders are the unloaded files in a folder that a whole value, a string or a host's name gives.
	folders []string
	// variables are the project's variables that it may read.
	variables []string
	// paths are its words that may lead to a script.
	paths []string
	// startsAnsible is set if it has a command that reads inventories, and namesController if it has localhost.
	startsAnsible, namesController bool
	// takesOutput is set if it reads the output of a program.
	takesOutput bool
}

var controllerNames = []string{"local", "ansible.builtin.local", "localhost", "127.0.0.1"}

var (
	programOutput = memo.Regexp(`[.'"]stdout|['".](?:pipe|lines)['"]\s*,`)
	wholeWord     = memo.Regexp(`(?m)^([\w.-]+)$|['"]([\w.-]+)['"]`)
	// computedWord starts a word of a command that may be a path, and that a shell or another program gives.
	// A path that starts with a folder's name is found by that name.
	computedWord = memo.Regexp(`(?m)(?:^|[^:]\s|<)["']?(?:\./|\{\{\s*playbook_dir\s*\}\}/)?` +
		`(?:\x60|\$\(|\$\{?\w+\}?"?/[$*]|\*[/.]|\{\{[^}]*\.stdout)`)
)

func (o *openedFiles) read(text string) *wording {
	w, isTemplated := &wording{}, jinja.IsTemplated(text) || strings.Contains(text, "}}")
	w.takesOutput = isTemplated && programOutput().MatchString(text)
	for _, match := range wholeWord().FindAllStringSubmatch(text, -1) {
		w.folders = append(w.folders, o.byFolder[match[1]+match[2]]...)
	}
	if strings.Contains(text, "inventory_hostname") {
		w.folders = append(w.folders, o.namedAfterHosts()...)
	}
	isUnloaded := func(path string) bool { _, ok := slices.BinarySearch(o.unloaded, path); return ok }
	w.folders = lists.Keep(w.folders, isUnloaded)
	for _, word := range union(pathWords(text), nil) {
		tail, isPath := tailOf(word), strings.Contains(word, "/")
		if w.named = append(w.named, o.byTail[tail]...); isPath {
			w.named = append(w.named, o.byFolder[tail]...)
		}
		name, _, _ := strings.Cut(word, ".")
		if isTemplated && (o.project.Index.Defines(name) || o.given()[name] != nil) {
			w.variables = append(w.variables, name)
		}
		if word == "make" {
			w.paths = append(w.paths, "Makefile")
		} else if (isPath || strings.Contains(word, ".")) && !convention.HasYAMLExtension(word) {
			w.paths = append(w.paths, word)
		}
		w.startsAnsible = w.startsAnsible || strings.HasSuffix(word, "ansible-inventory") ||
			strings.HasSuffix(word, "ansible-playbook")
		w.namesController = w.namesController || slices.Contains(controllerNames, word)
	}
	return w
}

// withValues reads text, and the values of the variables that it may read, directly or through others.
func (o *openedFiles) withValues(text string) []*wording {
	all, seen := []*wording{o.read(text)}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, name := range all[i].variables {
			if !seen[name] {
				seen[name], all = true, append(all, o.readValues(name))
			}
		}
	}
	return all
}

func (o *openedFiles) readValues(variable string) *wording {
	return o.values.Get(variable, func() *wording {
		var values []string
		for _, v := range slices.Concat(o.project.Index.Definitions(variable), o.given()[variable]) {
			if v.Data != nil {
				values = append(values, textOf(v.Data.Written()))
			}
		}
		return o.read(strings.Join(union(values, nil), "\n"))
	})
}

var (
	expression  = memo.Regexp(`(?s)\{\{.*?\}\}`)
	playbookDir = memo.Regexp(`\{\{\s*playbook_dir\s*\}\}/`)
)

// foldersAmongWords returns the changed files in the folders that text has as plain words, outside expressions.
func (o *openedFiles) foldersAmongWords(text string) (paths []string) {
	isFolder := func(word string) bool { return o.byFolder[word] != nil }
	if !slices.ContainsFunc(pathWords(text), isFolder) {
		return nil
	}
	for _, word := range pathWords(expression().ReplaceAllString(text, " ")) {
		paths = append(paths, o.byFolder[word]...)
	}
	return paths
}

func (o *openedFiles) findNamedAfterHosts() (paths []string) {
	for folder, files := range o.byFolder {
		hasHost := func(inv *project.Inventory) bool { return inv.HasHost(folder) }
		if slices.ContainsFunc(o.project.Inventories, hasHost) {
			paths = append(paths, files...)
		}
	}
	return paths
}

// matching returns the unloaded files that the paths in text may lead to from dir, if each expression is one name.
// A path that is all expressions leads to none.
func (o *openedFiles) matching(text, dir string) (paths []string) {
	dir = o.tree.Real(dir)
	byFirstName := o.byFirstName.Get(dir, func() map[string][]string {
		found := map[string][]string{}
		for _, path := range o.unloaded {
			first, _, _ := strings.Cut(source.Rel(dir, path), "/")
			found[first] = append(found[first], path)
		}
		return found
	})
	text = expression().ReplaceAllString(playbookDir().ReplaceAllString(text, ""), "*")
	for line := range strings.Lines(text) {
		globs := strings.Split(filepath.ToSlash(filepath.Clean(strings.TrimSpace(line))), "/")
		if !strings.Contains(line, "*") || strings.Trim(line, "*/ \n") == "" {
			continue
		}
		fits := func(path string) bool {
			names := strings.Split(source.Rel(dir, path), "/")
			return len(names) >= len(globs) && slices.EqualFunc(globs, names[:len(globs)], pattern.Glob)
		}
		for first, files := range byFirstName {
			if pattern.Glob(globs[0], first) {
				paths = append(paths, lists.Keep(files, fits)...)
			}
		}
	}
	return paths
}

// searchSource returns what the text of a src or of a lookup names.
func (o *openedFiles) searchSource(text string) opened {
	found := opened{named: o.foldersAmongWords(text)}
	for _, w := range o.withValues(text) {
		if found.named = append(append(found.named, w.named...), w.folders...); w.takesOutput {
			found.onController = anyFile
		}
	}
	return found
}

// searchCommand returns what a command names, itself or in the scripts that it names. Those may be in one of dirs.
func (o *openedFiles) searchCommand(text string, dirs []string) opened {
	found := opened{onHost: otherFiles, ifSent: otherFiles, inWords: o.foldersAmongWords(text)}
	seen := map[*source.File]bool{}
	dirs = append(slices.Clip(dirs), o.top)
	for queue := o.withValues(text); len(queue) > 0; queue = queue[1:] {
		if found.named = append(found.named, queue[0].named...); queue[0].startsAnsible {
			found.named = append(found.named, o.known...)
		}
		for _, dir := range dirs {
			for _, script := range o.scriptsOf(queue[0], dir) {
				if isProgram(script) {
					found.ifSent = anyFile
					if !strings.Contains(source.Rel(o.top, script.Path), "files/") { // Those are copied to any host.
						found.onHost = anyFile
					}
				}
				if !seen[script] {
					seen[script] = true
					queue = append(queue, o.scriptWords.Get(script, func() *wording { return o.read(script.Text) }))
					if own := source.Dir(script.Path); !slices.Contains(dirs, own) {
						dirs = append(dirs, own)
					}
				}
			}
		}
	}
	// A command that is written for any host cannot count on the repository's being there.
	if computedWord().MatchString(text) {
		found.ifSent = anyFile
	}
	return found
}

var programName = memo.Regexp(`(?:\.(?:sh|bash|zsh|ps1|py|rb|pl|php|js|ts|go|mk)|Makefile)$`)

// isProgram reports whether a file is a program of the project's own, which may well know how to find its files.
func isProgram(file *source.File) bool {
	return strings.HasPrefix(file.Text, "#!") || programName().MatchString(file.Path)
}

// maxScriptSize is the size above which a file that a command names is data, such as a dump, and names no others.
const maxScriptSize = 1 << 20

type wordingInDir struct {
	*wording
	dir string
}

// scriptsOf returns the repository's text files that w names from dir or from its files folder.
func (o *openedFiles) scriptsOf(w *wording, dir string) []*source.File {
	if len(w.paths) == 0 {
		return nil
	}
	return o.scripts.Get(wordingInDir{w, dir}, func() (scripts []*source.File) {
		for _, word := range w.paths {
			for _, path := range []string{source.Abs(dir, word), source.Abs(source.Join(dir, "files"), word)} {
				if !source.Within(o.top, path) || !o.tree.IsFile(path) || isDocument(word) {
					continue
				}
				if size, err := o.tree.Size(path); err != nil || size > maxScriptSize {
					continue
				}
				if file, err := o.tree.Read(path); err == nil && strings.IndexByte(file.Text, 0) < 0 {
					scripts = append(scripts, file)
				}
			}
		}
		return scripts
	})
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
