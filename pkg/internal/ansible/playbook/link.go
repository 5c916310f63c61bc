package playbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	// maxSteps limits the tasks of one play, counting a file once for each time that it is included.
	maxSteps = 200_000
	// maxIncludeDepth limits how deep roles and includes may nest.
	maxIncludeDepth = 100
)

// bodyLinker expands one play.
type bodyLinker struct {
	*Linker
	body    *Body
	noRoles *rolePath
	// open are the task files and roles being linked, outermost first, and openers the steps that include them.
	open     []string
	openers  []*Step
	handlers []func()
	// done holds the last call for each role that Ansible would not run again.
	done map[roleRun]roleCall
	// entries are the steps that use each role.
	entries  map[*Role][]*Step
	reported map[*Task]bool
}

func (k *Linker) linkBody(play *Play) *Body {
	body := &Body{Play: play, Dir: source.Dir(play.Span.Path()), Facts: map[string][]*Step{}, lib: k.lib}
	b := &bodyLinker{
		Linker: k, body: body,
		done: map[roleRun]roleCall{}, entries: map[*Role][]*Step{}, reported: map[*Task]bool{},
	}
	b.noRoles = k.rolePath(body.Dir, nil)
	for _, entry := range play.varsFiles.Items() {
		choice := b.varsChoice(nil, b.varsFiles(nil, entry.Items(), nil))
		if choice.Names = entry.Items(); len(choice.Files) == 0 {
			b.noteMissing(nil, choice.Names, body.searchDirs(nil, "vars"))
		}
		body.VarsFiles = append(body.VarsFiles, choice)
	}
	b.tasks(play.tasks, nil)
	b.onDemand(play.handlers, nil)
	for i := 0; i < len(b.handlers); i++ { // A handler may include a role with handlers of its own.
		b.handlers[i]()
	}
	return body
}

// step appends a step, links what fill puts under it, and closes it.
func (b *bodyLinker) step(task *Task, parent *Step, fill func(*Step)) {
	if len(b.body.Steps) >= maxSteps {
		reason := fmt.Sprintf("has a play of more than the limit of %d tasks; the rest is not followed", maxSteps)
		b.skip(nil, diag.OverLimit, reason)
		return
	}
	step := &Step{
		Task: task, Index: len(b.body.Steps), Parent: parent,
		Looped: task.Loop != nil, IgnoresErrors: task.IgnoresErrors || b.body.Play.ignoresErrors,
	}
	if parent == nil {
		step.inherit(b.body.Play.Keywords)
		step.roles = b.noRoles
	} else {
		step.inherit(parent.inherited)
		step.Role, step.roles = parent.Role, parent.roles
		step.Looped = step.Looped || parent.Looped
		step.IgnoresErrors = step.IgnoresErrors || parent.IgnoresErrors
	}
	b.body.Steps = append(b.body.Steps, step)
	fill(step)
	step.End = len(b.body.Steps)
}

func (b *bodyLinker) tasks(tasks []*Task, parent *Step) {
	for _, task := range tasks {
		b.step(task, parent, b.content)
	}
}

func (b *bodyLinker) onDemand(tasks []*Task, parent *Step) {
	if len(tasks) > 0 {
		b.step(section, parent, func(step *Step) {
			if step.OnDemand = true; parent == nil {
				step.makeHandlers()
			}
			b.tasks(tasks, step)
		})
	}
}

func (b *bodyLinker) content(step *Step) {
	task := step.Task
	for name := range task.Facts {
		b.body.Facts[name] = append(b.body.Facts[name], step)
	}
	b.body.Opaque = b.body.Opaque || task.Kind == SetFact && task.Args.Template() != nil
	switch task.Kind {
	case Block:
		forgiven := step.IgnoresErrors
		step.IgnoresErrors = forgiven || len(task.rescue) > 0
		b.tasks(task.block, step)
		step.IgnoresErrors = forgiven
		b.onDemand(task.rescue, step)
		b.tasks(task.always, step)
	case IncludeTasks:
		b.includeTasks(step)
	case IncludeRole, ImportRole:
		b.includeRole(step)
	case IncludeVars:
		b.includeVars(step)
	case Meta:
		if task.Args.literal(freeForm) == "refresh_inventory" {
			step.Unread = &Unread{Kind: Refresh, Span: task.Span}
		}
	case Template:
		b.templates(step, step.Arg("src"))
	}
	for _, name := range task.mayRender {
		b.templates(step, name)
	}
	for _, text := range task.Texts {
		b.reachRendered(text, Inclusion{}, step)
	}
}

// reach reads a file, and records it unless it is among the files of the step's role.
func (b *bodyLinker) reach(path string, kind fileKind, at *Step) *File {
	file := b.lib.file(path, kind)
	if !isInRole(path, at) && !slices.Contains(b.body.Files, file) {
		b.body.Files = append(b.body.Files, file)
	}
	return file
}

func isInRole(path string, at *Step) bool {
	return at != nil && at.Role != nil && source.Within(at.Role.Dir, path) && !at.Role.hasInFolder("files", path)
}

func (b *bodyLinker) includeTasks(step *Step) {
	name := step.Task.Args.Get(freeForm, "file")
	found := b.once(step, name, func() candidates { return b.files(step, name, b.includeDirs(step, name)) })
	paths, certain := found.paths, found.certain
	if !certain && isAmong(step, paths) {
		return
	}
	if !certain {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			isYAML := strings.HasSuffix(path, ".yml") || strings.HasSuffix(path, ".yaml")
			return !isYAML || slices.Contains(b.open, path) || path == b.body.Play.Span.Path()
		})
		if step.Role == nil || !source.Within(step.Role.Dir, step.Task.Span.Path()) {
			paths = slices.DeleteFunc(paths, b.lib.IsPlaybook)
		}
	}
	switch {
	case len(paths) == 0 && certain:
		step.Unread = unread(UnreadTasks, step.Task, name)
		if step.Task.Module == "import_tasks" && b.noteMissing(step, []*Data{name}, b.includeDirs(step, name)) {
			b.body.Opaque = true
		} else {
			b.skip(step.Task, diag.NotFound, "includes a file that is not there")
		}
	case len(paths) == 0:
		step.Unread = unread(UnreadTasks, step.Task, name)
		b.skip(step.Task, diag.NamedAtRunTime, "includes a file whose name is not known until the run")
	case certain:
		if b.taskFile(paths[0], step); b.lib.TasksFile(paths[0]).ProblemKind == diag.Encrypted {
			step.Unread = unread(UnreadTasks, step.Task, name)
		}
	default:
		b.choices(step, name, paths)
	}
}

func (b *bodyLinker) choices(step *Step, name *Data, paths []string) {
	included := map[string]bool{}
	for _, path := range paths {
		noteIncludes(b.lib.file(path, tasksFile).taskList, source.Dir(path), included)
	}
	for _, path := range paths {
		b.step(section, step, func(option *Step) {
			option.Choice = &Choice{Name: name, Path: path, Indirect: included[path]}
			b.taskFile(path, option)
		})
	}
}

// isAmong reports whether a step is itself inside one of its candidates, chosen in the same way.
// Candidates that include each other would be expanded in every order.
func isAmong(step *Step, paths []string) bool {
	return step != nil && (step.Choice != nil && slices.Contains(paths, step.Choice.Path) ||
		isAmong(step.Parent, paths))
}

func noteIncludes(tasks []*Task, dir string, included map[string]bool) {
	for _, task := range tasks {
		if name := task.Args.literal(freeForm, "file"); task.Kind == IncludeTasks && name != "" {
			included[source.Abs(dir, name)] = true
		}
		noteIncludes(slices.Concat(task.block, task.rescue, task.always), dir, included)
	}
}

func (b *bodyLinker) taskFile(path string, parent *Step) {
	b.within(path, parent, func() { b.tasks(b.reach(path, tasksFile, parent).taskList, parent) })
}

// within calls link for what a step includes, unless path is being linked already. Such a retry adds no task, but runs
// the same ones again, as a loop does.
func (b *bodyLinker) within(path string, at *Step, link func()) {
	switch i := slices.Index(b.open, path); {
	case len(b.open) >= maxIncludeDepth:
		reason := fmt.Sprintf("nests roles and includes deeper than the limit of %d", maxIncludeDepth)
		b.skip(nil, diag.OverLimit, reason)
	case i < 0:
		b.open, b.openers = append(b.open, path), append(b.openers, at)
		link()
		b.open, b.openers = b.open[:len(b.open)-1], b.openers[:len(b.openers)-1]
	case at.IsUnderInclude() && !b.openers[i].Looped:
		for _, step := range b.body.Steps[b.openers[i].Index:] {
			step.Looped = true
		}
	}
}

func (b *bodyLinker) includeVars(step *Step) {
	name := step.Task.Args.Get(freeForm, "file")
	choice := b.varsChoice(step, b.once(step, name, func() candidates {
		return b.varsFiles(step, name.Items(), step.Task.Args.Get("dir"))
	}))
	if step.Task.Args.Get("name") != nil {
		return
	}
	step.Loads = &choice
	for _, file := range choice.Files {
		for name := range file.Vars {
			if steps := b.body.Facts[name]; len(steps) == 0 || steps[len(steps)-1] != step {
				b.body.Facts[name] = append(steps, step)
			}
		}
	}
}

func (b *bodyLinker) varsChoice(step *Step, found candidates) VarsChoice {
	choice := VarsChoice{Certain: found.certain, partial: found.partial}
	for _, path := range found.paths {
		choice.Files = append(choice.Files, b.reach(path, varsFile, step))
	}
	b.body.Opaque = b.body.Opaque || choice.isUnread()
	return choice
}

// skip records that a task, or the play if task is nil, is not fully followed.
func (b *bodyLinker) skip(task *Task, kind diag.UncheckedKind, reason string) {
	if b.reported[task] {
		return
	}
	b.reported[task] = true
	if task == nil {
		b.omit(diag.Unchecked{Path: b.body.Play.Span.Path(), Reason: reason, Kind: kind})
	} else {
		reason = fmt.Sprintf("line %d %s", task.Span.From().Line, reason)
		b.omit(diag.Unchecked{Path: task.Span.Path(), Reason: reason, Kind: kind})
	}
}

func (b *bodyLinker) omit(item diag.Unchecked) {
	b.body.Opaque = true
	b.body.Unchecked = append(b.body.Unchecked, item)
}
