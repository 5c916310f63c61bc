package diff

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the changed files that a task opens as files: through a program, a src or a lookup. Unlike a loose
// file, such a file may also be one that Ansible loads, so an edit counts even if it changes no value that is read.

// opened is what some tasks may open.
type opened struct {
	// named are the changed files that they name, or that are in a folder which they give as a path.
	named []string
	// inWords are those in a folder that is only a word of a command, which means little on another machine.
	inWords []string
	// runsProgram is set if one of them starts a program, and runsOnController if it does so there for any host.
	runsProgram, runsOnController bool
}

func (o *opened) add(other opened) {
	o.named, o.inWords = append(o.named, other.named...), append(o.inWords, other.inWords...)
	o.runsProgram = o.runsProgram || other.runsProgram
	o.runsOnController = o.runsOnController || other.runsOnController
}

// openedFiles searches the code of one project.
type openedFiles struct {
	tree  *source.Tree
	top   string
	index *playbook.Index
	// byTail has the changed files by each end of their paths, and byFolder by each end of a folder above them.
	byTail, byFolder map[string][]string
	// known are the changed inventories, variables and playbooks, which another Ansible command may read.
	known []string
	// byVariable returns what the lookups in each variable's value may open, if that may matter.
	byVariable func() map[string]opened

	bodies memo.Map[*playbook.Body, opened]
	files  memo.Map[fileInDir, opened]
	tasks  memo.Map[taskInDir, opened]
	values memo.Map[string, string]
}

type fileInDir struct {
	file *playbook.File
	dir  string
}

type taskInDir struct {
	task *playbook.Task
	dir  string
}

func newOpenedFiles(f *changedFiles, p *project.Project) *openedFiles {
	o := &openedFiles{
		tree: f.After.Tree, top: f.Past.Top(), index: p.Index, known: f.loose.known,
		byTail: map[string][]string{}, byFolder: map[string][]string{},
	}
	for _, path := range f.Files().All() {
		o.byTail[path] = []string{path}
		parts := strings.Split(source.Rel(o.top, path), "/")
		for start := range parts {
			for end := start + 1; end <= len(parts); end++ {
				to, key := o.byFolder, strings.Join(parts[start:end], "/")
				if end == len(parts) {
					to = o.byTail
				}
				to[key] = append(to[key], path)
			}
		}
	}
	o.byVariable = sync.OnceValue(func() map[string]opened { return o.byValues(p, len(f.loose.outsideRoles) > 0) })
	return o
}

func (o *openedFiles) byValues(p *project.Project, hasLoose bool) map[string]opened {
	byName := map[string]opened{}
	for _, file := range p.Files {
		if file.Vars == nil || file.Source == nil || !mayHaveLookup(file.Source.Text) {
			continue
		}
		for _, v := range file.Defines {
			found := o.byLookups(textOf(v.Data.Written()), p.Dir, source.Dir(source.Dir(file.Path)))
			if len(found.named)+len(found.inWords) > 0 || found.runsProgram && hasLoose {
				found.add(byName[v.Name])
				byName[v.Name] = found
			}
		}
	}
	return byName
}

// programModules start a program, or a tool that reads a folder of its own files.
var programModules = strings.Fields(`command shell script raw expect make terraform win_command win_shell
	win_powershell docker_compose docker_compose_v2 docker_image docker_image_build podman_image helm helm_template`)

var (
	// fileLookup matches a lookup that opens a file or runs a program, up to the end of its expression.
	fileLookup = memo.Regexp(`\b(?:lookup|query|q)\(\s*['"](?:\w+\.)*(file|fileglob|filetree|csvfile|ini|unvault|` +
		`pipe|lines)['"](?s:.*?)(?:\}\}|%\}|$)`)
	startsAnsible = memo.Regexp(`\bansible-(?:inventory|playbook)\b`)
)

// by returns what the tasks, the templates and the own variables of a play may open.
func (o *openedFiles) by(body *playbook.Body) opened {
	return o.bodies.Get(body, func() (all opened) {
		for _, step := range body.Steps {
			own := o.tasks.Get(taskInDir{step.Task, body.Dir}, func() opened { return o.byTask(body, step) })
			own.runsOnController = own.runsOnController || own.runsProgram && o.isSentToController(body, step)
			all.add(own)
		}
		all.add(o.byLookups(textAround(body.Play), body.Dir))
		for _, file := range codeOf(body) {
			all.add(o.files.Get(fileInDir{file, body.Dir}, func() opened {
				return o.byLookups(file.Source.Text, body.Dir, source.Dir(source.Dir(file.Path)))
			}))
		}
		all.named, all.inWords = union(all.named, nil), union(all.inWords, nil)
		return all
	})
}

func (o *openedFiles) byTask(body *playbook.Body, step *playbook.Step) opened {
	task := step.Task
	if task.Kind != playbook.Other && task.Kind != playbook.Template {
		return opened{}
	}
	isProgram := slices.Contains(programModules, task.Module[strings.LastIndexByte(task.Module, '.')+1:])
	loopRunsProgram := task.Loop != nil && (task.Loop.Plugin == "lines" || task.Loop.Plugin == "pipe")
	isFileLoop := task.Loop != nil && strings.HasPrefix(task.Loop.Plugin, "file")
	if !isProgram && !loopRunsProgram && !isFileLoop && !hasSource(task) {
		return opened{}
	}
	var texts []string
	for _, pair := range task.WrittenKeys() {
		switch key := pair.Key.Text; {
		case key == "name" || key == "tags" || key == "when":
		case isProgram, key == "loop" || strings.HasPrefix(key, "with_"):
			texts = append(texts, stringsIn(pair.Value)...)
		case pair.Value.IsMap():
			texts = append(texts, stringsIn(pair.Value.Get("src"))...)
		case pair.Value.IsString():
			texts = append(texts, inlineSource().FindString(pair.Value.Text))
		}
	}
	dirs := []string{body.Dir}
	if step.Role != nil {
		dirs = append(dirs, step.Role.Dir)
	}
	found := o.search(strings.Join(texts, "\n"), isProgram || loopRunsProgram, dirs)
	found.runsOnController = loopRunsProgram
	return found
}

var inlineSource = memo.Regexp(`\bsrc=(?:\{\{.*?\}\}|\S)+`)

func hasSource(task *playbook.Task) bool {
	return slices.ContainsFunc(task.WrittenKeys(), func(pair yamlsrc.Pair) bool {
		return pair.Value.IsMap() && pair.Value.Get("src") != nil ||
			pair.Value.IsString() && strings.Contains(pair.Value.Text, "src=")
	})
}

func stringsIn(n *yamlsrc.Node) []string {
	if n == nil {
		return nil
	}
	return []string{textOf(n.Value())}
}

// byLookups returns what the lookups in text may open. They always run on the controller.
func (o *openedFiles) byLookups(text string, dirs ...string) (all opened) {
	if !mayHaveLookup(text) {
		return all
	}
	for _, match := range fileLookup().FindAllStringSubmatch(text, -1) {
		found := o.search(match[0], match[1] == "pipe" || match[1] == "lines", dirs)
		found.runsOnController = found.runsProgram
		all.add(found)
	}
	return all
}

func mayHaveLookup(text string) bool {
	return strings.Contains(text, "lookup(") || strings.Contains(text, "query(") || strings.Contains(text, "q(")
}

func (o *openedFiles) isSentToController(body *playbook.Body, step *playbook.Step) bool {
	isLocal := func(d *playbook.Data) bool {
		return d != nil && controllerName().MatchString(strings.Join(o.withValues(textOf(d.Written())), "\n"))
	}
	if body.Play.Local || step.Keywords != nil && isLocal(step.Keywords.Connection) {
		return true
	}
	for ; step != nil; step = step.Parent {
		if delegate, local := step.Task.Applied(); local || step.Task.Local || isLocal(delegate) ||
			isLocal(step.Task.DelegateTo) {
			return true
		}
	}
	return false
}

var controllerName = memo.Regexp(`\blocal(?:host)?\b|127\.0\.0\.1|::1`)

// withValues returns text, and the values of the variables that it may read, directly or through others.
func (o *openedFiles) withValues(text string) []string {
	texts, seen := []string{text}, map[string]bool{}
	endsName := func(c rune) bool { return c == '-' || !source.IsNameRune(c) }
	for i := 0; i < len(texts); i++ {
		if !jinja.IsTemplated(texts[i]) && !strings.Contains(texts[i], "}}") {
			continue
		}
		for name := range strings.FieldsFuncSeq(texts[i], endsName) {
			if o.index.Defines(name) && !seen[name] {
				seen[name], texts = true, append(texts, o.valuesOf(name))
			}
		}
	}
	return texts
}

func (o *openedFiles) valuesOf(variable string) string {
	return o.values.Get(variable, func() string {
		var values []string
		for _, v := range o.index.Definitions(variable) {
			if v.Data != nil {
				values = append(values, textOf(v.Data.Written()))
			}
		}
		return strings.Join(union(values, nil), "\n")
	})
}

// search returns the changed files that text names. For a command, it also searches the scripts that it names, which
// may be in one of dirs.
func (o *openedFiles) search(text string, isCommand bool, dirs []string) opened {
	found, texts, seen := opened{runsProgram: isCommand}, o.withValues(text), map[string]bool{}
	dirs = append(slices.Clip(dirs), o.top)
	for i := 0; i < len(texts); i++ {
		if isCommand && strings.Contains(texts[i], "ansible-") && startsAnsible().MatchString(texts[i]) {
			found.named = append(found.named, o.known...)
		}
		for _, word := range pathWords(texts[i]) {
			if seen[word] {
				continue
			}
			seen[word] = true
			tail := tailOf(word)
			found.named = append(found.named, o.byTail[tail]...)
			if strings.Contains(word, "/") || !isCommand && i == 0 {
				found.named = append(found.named, o.byFolder[tail]...)
			} else if i == 0 {
				found.inWords = append(found.inWords, o.byFolder[tail]...)
			}
			if isCommand {
				if script := o.script(word, dirs); script != nil && !seen[script.Path] {
					seen[script.Path] = true
					texts, dirs = append(texts, script.Text), append(dirs, source.Dir(script.Path))
				}
			}
		}
	}
	return found
}

// script returns the file of the repository that a word of a command names, unless it is YAML, prose or binary.
func (o *openedFiles) script(word string, dirs []string) *source.File {
	if word == "make" {
		word = "Makefile"
	}
	if convention.HasYAMLExtension(word) || isDocument(word) {
		return nil
	}
	for _, dir := range dirs {
		for _, path := range []string{source.Abs(dir, word), source.Abs(source.Join(dir, "files"), word)} {
			if !source.Within(o.top, path) || !o.tree.IsFile(path) {
				continue
			}
			if file, err := o.tree.Read(path); err == nil && strings.IndexByte(file.Text, 0) < 0 {
				return file
			}
		}
	}
	return nil
}

// afterExpression makes a relative path of what follows an expression. A quote may end that, as in "$(pwd)"/x.
var afterExpression = strings.NewReplacer(
	"}/", " ./", ")/", " ./", `}"/`, " ./", `)"/`, " ./", "~ '/", " ./", "+ '/", " ./",
)

// pathWords returns the words of text that may be paths. A path after a variable or an expression, as in
// "{{ playbook_dir }}/x" or "$HERE/x", is returned as a relative one.
func pathWords(text string) (words []string) {
	isPathRune := func(c rune) bool { return c == '/' || c == '.' || c == '$' || source.IsNameRune(c) }
	for word := range strings.FieldsFuncSeq(afterExpression.Replace(text), func(c rune) bool { return !isPathRune(c) }) {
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
