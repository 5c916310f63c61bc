package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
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
	// onController is what they may read without naming it. They may read onHost too if their host is the controller,
	// and ifSent if they are written to run there.
	onController, onHost, ifSent reach
}

// reach says which of the repository's files a task may read without naming them.
type reach uint8

const (
	namedFiles reach = iota
	// otherFiles are those that Ansible does not load, as an installed tool reads its own files.
	otherFiles
	// anyFile is for a program that may compute a path.
	anyFile
)

func (o *opened) add(other opened) {
	o.named, o.inWords = append(o.named, other.named...), append(o.inWords, other.inWords...)
	o.onHost, o.onController = max(o.onHost, other.onHost), max(o.onController, other.onController)
}

// openedFiles searches the code of one project.
type openedFiles struct {
	*looseFiles
	top   string
	index *playbook.Index
	// inValues returns what the lookups in each variable's value may open, if that may matter.
	inValues func() map[string]opened

	bodies      memo.Map[*playbook.Body, opened]
	files       memo.Map[fileInDir, opened]
	tasks       memo.Map[taskInDir, opened]
	values      memo.Map[string, *wording]
	scripts     memo.Map[wordingInDir, []*source.File]
	scriptWords memo.Map[*source.File, *wording]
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
	o := &openedFiles{looseFiles: f.loose, top: f.Past.Top(), index: p.Index}
	o.inValues = sync.OnceValue(func() map[string]opened { return o.byValues(p) })
	return o
}

func (o *openedFiles) byValues(p *project.Project) map[string]opened {
	byName := map[string]opened{}
	for _, file := range p.Files {
		if file.Vars == nil || file.Source == nil || !mayHaveLookup(file.Source.Text) {
			continue
		}
		for _, v := range file.Defines {
			found := o.byLookups(textOf(v.Data.Written()), p.Dir, source.Dir(source.Dir(file.Path)))
			if len(found.named)+len(found.inWords) > 0 || found.onController == anyFile ||
				found.onController == otherFiles && len(o.outsideRoles) > 0 {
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

// uploadModules take their src from the controller.
var uploadModules = strings.Fields("copy template unarchive synchronize patch win_copy win_template")

var (
	// fileLookup matches a lookup that opens a file or runs a program, up to the end of its expression.
	fileLookup = memo.Regexp(`\b(?:lookup|query|q)\(\s*['"](?:\w+\.)*(file|fileglob|filetree|csvfile|ini|unvault|` +
		`pipe|lines)['"]((?s:.*?)(?:\}\}|%\}|$))`)
	inlineSource = memo.Regexp(`\bsrc=(?:\{\{.*?\}\}|\S)+`)
)

// by returns what the tasks, the templates and the own variables of a play may open.
func (o *openedFiles) by(body *playbook.Body) opened {
	return o.bodies.Get(body, func() (all opened) {
		for _, step := range body.Steps {
			own := o.tasks.Get(taskInDir{step.Task, body.Dir}, func() opened { return o.byTask(body, step) })
			if own.ifSent > own.onController && o.isSentToController(body, step) {
				own.onController = own.ifSent
			}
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
	module := task.Module[strings.LastIndexByte(task.Module, '.')+1:]
	isProgram := slices.Contains(programModules, module)
	loopRunsProgram := task.Loop != nil && (task.Loop.Plugin == "lines" || task.Loop.Plugin == "pipe")
	isFileLoop := task.Loop != nil && strings.HasPrefix(task.Loop.Plugin, "file")
	if !isProgram && !loopRunsProgram && !isFileLoop && !hasArgument(task, "src") {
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
		case pair.Value.IsString() && strings.Contains(pair.Value.Text, "src="):
			texts = append(texts, inlineSource().FindString(pair.Value.Text))
		}
	}
	if !isProgram && !loopRunsProgram {
		found := o.searchSource(strings.Join(texts, "\n"))
		if !isFileLoop && (!slices.Contains(uploadModules, module) || hasArgument(task, "remote_src")) {
			found.ifSent, found.onController = found.onController, namedFiles
		}
		return found
	}
	dirs := []string{body.Dir}
	if step.Role != nil {
		dirs = append(dirs, step.Role.Dir)
	}
	found := o.searchCommand(strings.Join(texts, "\n"), dirs)
	if loopRunsProgram {
		found.onController = found.ifSent
	}
	return found
}

func hasArgument(task *playbook.Task, name string) bool {
	return slices.ContainsFunc(task.WrittenKeys(), func(pair yamlsrc.Pair) bool {
		return pair.Value.IsMap() && pair.Value.Get(name) != nil ||
			pair.Value.IsString() && strings.Contains(pair.Value.Text, name+"=")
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
		if match[1] == "pipe" || match[1] == "lines" {
			found := o.searchCommand(match[2], dirs)
			found.onController = found.ifSent
			all.add(found)
		} else {
			all.add(o.searchSource(match[0]))
		}
	}
	return all
}

func mayHaveLookup(text string) bool {
	return strings.Contains(text, "lookup(") || strings.Contains(text, "query(") || strings.Contains(text, "q(")
}

func (o *openedFiles) isSentToController(body *playbook.Body, step *playbook.Step) bool {
	isLocal := func(d *playbook.Data) bool {
		return d != nil &&
			slices.ContainsFunc(o.withValues(textOf(d.Written())), func(w *wording) bool { return w.namesController })
	}
	if body.Play.Local || slices.Contains(controllerNames, body.Play.Pattern()) ||
		step.Keywords != nil && isLocal(step.Keywords.Connection) {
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
