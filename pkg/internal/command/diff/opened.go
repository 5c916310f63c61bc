package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the changed files that a task opens as files: through a program, a src or a lookup. Unlike a loose
// file, such a file may also be one that Ansible loads, so an edit counts even if it changes no value that is read.

// opened is what some tasks may open.
type opened struct {
	// named are the changed files that they name, or that are in a folder which they give as a path.
	named []string
	// namedIfSent are those in a path argument, which is on the machine that runs the task.
	namedIfSent []string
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
	top     string
	project *project.Project
	// given returns the extra variables of the project's commands, which its index lacks.
	given func() map[string][]*playbook.Var
	// namedAfterHosts returns the changed files in the folders that have the name of a host.
	namedAfterHosts func() []string
	// inValues returns what the lookups in each variable's value may open, if that may matter.
	inValues func() map[string]opened

	bodies      memo.Map[*playbook.Body, opened]
	files       memo.Map[fileInDir, opened]
	tasks       memo.Map[taskInDir, opened]
	values      memo.Map[string, *wording]
	scripts     memo.Map[wordingInDir, []*source.File]
	byFirstName memo.Map[string, map[string][]string]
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
	o := &openedFiles{looseFiles: f.loose, top: f.Past.Top(), project: p}
	o.given = sync.OnceValue(p.ExtraVars)
	o.namedAfterHosts = sync.OnceValue(o.findNamedAfterHosts)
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
		`first_found|password|sops|pipe|lines)['"]((?s:.*?)(?:\}\}|%\}|$))`)
	inlineValue = memo.Regexp(`^(?:\{\{.*?\}\}|\S)+`)
	// wholeProject is a src that is the playbook's folder, or one above it.
	wholeProject = memo.Regexp(`^(?:\.\.?|\{\{\s*playbook_dir\s*\}\})(?:/\.{0,2})*\s*$`)
)

// by returns what the tasks, the templates and the own variables of a play may open.
func (o *openedFiles) by(body *playbook.Body) opened {
	return o.bodies.Get(body, func() (all opened) {
		for _, step := range body.Steps {
			own := o.tasks.Get(taskInDir{step.Task, body.Dir}, func() opened { return o.byTask(body, step) })
			if (own.ifSent > own.onController || own.namedIfSent != nil) && o.isSentToController(body, step) {
				own.onController = max(own.onController, own.ifSent)
				all.named = append(all.named, own.namedIfSent...)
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
	module := task.Module[strings.LastIndexByte(task.Module, '.')+1:]
	loop := func(key string) bool { return key == "loop" || strings.HasPrefix(key, "with_") }
	loopRunsProgram := task.Loop != nil && (task.Loop.Plugin == "lines" || task.Loop.Plugin == "pipe")
	isFileLoop := task.Loop != nil && strings.HasPrefix(task.Loop.Plugin, "file")
	src := argumentOf(task, "src")
	switch {
	case step.Unread != nil && step.Unread.Kind == playbook.UnreadRole && step.Unread.Name == "":
		return opened{named: o.inRoles} // Only the run knows which role this is.
	case task.Kind != playbook.Other && task.Kind != playbook.Template:
		return opened{}
	case slices.Contains(programModules, module) || loopRunsProgram:
		dirs := []string{body.Dir}
		if step.Role != nil {
			dirs = append(dirs, step.Role.Dir)
		}
		isArgument := func(key string) bool { return key != "name" && key != "tags" && key != "when" }
		found := o.searchCommand(textUnder(task, isArgument), dirs)
		if loopRunsProgram {
			found.onController = found.ifSent
		}
		return found
	case src == "" && !isFileLoop:
		return opened{namedIfSent: o.searchSource(argumentOf(task, "path") + argumentOf(task, "paths")).named}
	}
	text := src + textUnder(task, loop)
	found := o.searchSource(text)
	if !isFileLoop && (!slices.Contains(uploadModules, module) || argumentOf(task, "remote_src") != "") {
		return opened{named: found.named, ifSent: found.onController}
	}
	if found.named = append(found.named, o.matching(text, body.Dir)...); wholeProject().MatchString(src) {
		found.onController = anyFile
	}
	return found
}

// textUnder returns the strings under some of a task's keys, one a line.
func textUnder(task *playbook.Task, isWanted func(key string) bool) (text string) {
	for _, pair := range task.WrittenKeys() {
		if isWanted(pair.Key.Text) {
			text += textOf(pair.Value.Value()) + "\n"
		}
	}
	return text
}

// argumentOf returns the strings in an argument of a task, one a line, or "".
func argumentOf(task *playbook.Task, name string) (text string) {
	for _, pair := range task.WrittenKeys() {
		if pair.Value.IsMap() && pair.Value.Get(name) != nil {
			text += textOf(pair.Value.Get(name).Value()) + "\n"
		} else if _, rest, ok := strings.Cut(pair.Value.Text, name+"="); ok && pair.Value.IsString() {
			text += strings.Trim(inlineValue().FindString(rest), `"'`) + "\n"
		}
	}
	return text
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
