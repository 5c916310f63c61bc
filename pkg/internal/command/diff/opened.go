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
	always *fileSet
	// ifLocal counts on a host that is the controller, and ifSent if the task is written to run there.
	ifLocal, ifSent *fileSet
	// ifGiven counts if the run gives a variable that the project does not set.
	ifGiven *fileSet
}

// openedFiles searches the code of one project.
type openedFiles struct {
	*looseFiles
	changed *changedFiles
	top     string
	project *project.Project
	values  project.Values
	// namedAfterHosts returns the loose files in the folders that have the name of a host.
	namedAfterHosts func() *fileSet
	// inValues returns the changed files that the lookups in each variable's value may open.
	inValues func() fileSets[string]
	// roleFiles returns the files of all roles, by the paths that their tasks may give.
	roleFiles func() map[string][]string

	bodies memo.Map[*playbook.Body, opened]
	tasks  memo.Map[inDir[*playbook.Task], opened]
	files  memo.Map[inDir[*playbook.File], *fileSet]
	// variables has what each variable leads to in a command that starts in a folder, and without a folder in a path.
	variables, roleScripts, scripts, globs fileSets[inDir[string]]
	// unset has needsUnset for the variables that need one which is set nowhere.
	unset fileSets[string]
}

// inDir is something as the playbooks in one folder see it.
type inDir[T any] struct {
	item T
	dir  string
}

func newOpenedFiles(f *changedFiles, p *project.Project) *openedFiles {
	type sets = fileSets[inDir[string]]
	o := &openedFiles{
		looseFiles: f.loose, changed: f, top: f.Past.Top(), project: p, values: p.Values(),
		variables: sets{}, roleScripts: sets{}, scripts: sets{}, globs: sets{}, unset: fileSets[string]{},
	}
	o.namedAfterHosts, o.roleFiles = sync.OnceValue(o.findNamedAfterHosts), sync.OnceValue(o.findRoleFiles)
	o.inValues = sync.OnceValue(o.findInValues)
	return o
}

func (o *openedFiles) findInValues() fileSets[string] {
	byName := fileSets[string]{}
	for _, file := range o.project.Files {
		if file.Vars == nil || file.Source == nil || !mayHaveLookup(file.Source.Text) {
			continue
		}
		for _, v := range file.Defines {
			if found := o.byLookups(textOf(v.Data.Written()), o.project.Dir, roleDirOf(file)); found.has(hasFiles) {
				byName[v.Name] = setOf(byName[v.Name], found)
			}
		}
	}
	return byName
}

// roleDirOf returns the folder of the role that has a file, if one does.
func roleDirOf(file *playbook.File) string { return source.Dir(source.Dir(file.Path)) }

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

// byPlay returns what the tasks, the templates and the own variables of a play may open. It sets always and ifLocal.
func (o *openedFiles) byPlay(body *playbook.Body) opened {
	return o.bodies.Get(body, func() opened {
		all := opened{always: setOf(o.byLookups(textAround(body.Play), body.Dir)), ifLocal: setOf()}
		for _, step := range body.Steps {
			key := inDir[*playbook.Task]{step.Task, body.Dir}
			own := o.tasks.Get(key, func() opened { return o.byTask(body, step) })
			all.always.include(own.always)
			all.ifLocal.include(own.ifLocal)
			if own.ifSent.has(hasFiles) && o.isSentToController(body, step) {
				all.always.include(own.ifSent)
			}
			// Under a condition, an unset variable mostly belongs to a feature that is off. Any file would be too many.
			if own.ifGiven.has(hasFiles) && isConditional(step) {
				own.ifGiven = o.outsideRoles
			}
			all.always.include(own.ifGiven)
		}
		for _, file := range codeOf(body) {
			all.always.include(o.files.Get(inDir[*playbook.File]{file, body.Dir}, func() *fileSet {
				return o.byLookups(file.Source.Text, body.Dir, roleDirOf(file))
			}))
		}
		return all
	})
}

func isConditional(step *playbook.Step) bool {
	return step != nil && (len(step.Task.When) > 0 || isConditional(step.Parent))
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
		return opened{always: o.inRoles} // Only the run knows which role this is.
	case task.Kind != playbook.Other && task.Kind != playbook.Template:
		return opened{}
	case slices.Contains(programModules, module) || loopRunsProgram:
		dirs := []string{body.Dir}
		if step.Role != nil {
			dirs = append(dirs, step.Role.Dir)
		}
		isArgument := func(key string) bool { return key != "name" && key != "tags" && key != "when" }
		found := o.byCommand(textUnder(task, isArgument), dirs)
		if loopRunsProgram { // A loop runs on the controller.
			found.always = found.ifSent
		}
		return found
	case src == "" && !isFileLoop:
		return opened{ifSent: o.inPath(argumentOf(task, "path") + argumentOf(task, "paths"))}
	}
	text := src + textUnder(task, loop)
	named := o.inPath(text)
	if !isFileLoop && (!slices.Contains(uploadModules, module) || argumentOf(task, "remote_src") != "") {
		return opened{always: named, ifSent: o.allIf(named.has(takesOutput))}
	}
	isAny := named.has(takesOutput) || wholeProject().MatchString(src)
	found := opened{always: named.include(o.matching(text, body.Dir), o.allIf(isAny))}
	if o.unsetIn(setOf(), text).has(needsUnset) {
		found.ifGiven = o.matchingAnywhere(src)
	}
	return found
}

func (o *openedFiles) allIf(isAny bool) *fileSet {
	if isAny {
		return o.all
	}
	return nil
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
func (o *openedFiles) byLookups(text string, dirs ...string) *fileSet {
	if !mayHaveLookup(text) {
		return nil
	}
	all := setOf()
	for _, match := range fileLookup().FindAllStringSubmatch(text, -1) {
		if match[1] == "pipe" || match[1] == "lines" {
			all.include(o.byCommand(match[2], dirs).ifSent)
		} else {
			named := o.inPath(match[0])
			all.include(named, o.allIf(named.has(takesOutput)))
		}
	}
	return all
}

func mayHaveLookup(text string) bool { return containsAny(text, "lookup(", "query(", "q(") }

func (o *openedFiles) isSentToController(body *playbook.Body, step *playbook.Step) bool {
	isLocal := func(d *playbook.Data) bool { return d != nil && o.inPath(textOf(d.Written())).has(namesController) }
	if body.Play.Local || isControllerName(body.Play.Pattern()) ||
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
