package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// TaskKind distinguishes the tasks that matter to following a run.
type TaskKind uint8

const (
	Other TaskKind = iota
	Block
	// IncludeTasks also covers import_tasks and the old bare include.
	IncludeTasks
	IncludeRole
	// ImportRole also covers an entry of a play's roles or of a role's dependencies.
	ImportRole
	IncludeVars
	SetFact
	GroupBy
	AddHost
	Template
	Meta
)

var taskKinds = map[string]TaskKind{
	"include": IncludeTasks, "include_tasks": IncludeTasks, "import_tasks": IncludeTasks,
	"include_role": IncludeRole, "import_role": ImportRole, "include_vars": IncludeVars,
	"set_fact": SetFact, "group_by": GroupBy, "add_host": AddHost, "meta": Meta,
}

// keywords are the keys of a task or a role entry that are neither a module nor a parameter.
var keywords = strings.Fields(`action always any_errors_fatal args async become become_exe become_flags become_method
	become_user block changed_when check_mode collections connection debugger delay delegate_facts delegate_to diff
	environment failed_when ignore_errors ignore_unreachable listen local_action loop loop_control module_defaults name
	no_log notify poll port register remote_user rescue retries run_once static sudo sudo_user tags throttle timeout
	until vars when always_run`)

// Task is a task, a block or a role entry.
type Task struct {
	Kind   TaskKind
	Name   string
	Span   source.Span
	Module string
	// Args are kept for every kind but Other, and for fail and assert.
	Args Args
	// Texts are the templates that are rendered when the task runs.
	Texts []*Text
	When  []*Text
	// Checks are the task's other lists of conditions: that, until, failed_when and changed_when.
	Checks [][]*Text
	// That are the conditions of an assert. They are among Checks too.
	That []*Text
	// FactNames are those names of a set_fact that are templates.
	FactNames []*Data
	// DebugVar is the expression that a debug task prints, or nil.
	DebugVar *Text
	Loop     *Loop
	Vars     Vars
	// Facts are the variables that the task sets with set_fact or register.
	Facts      Vars
	DelegateTo *Data
	// Local is set by local_action or connection: local.
	Local bool
	// LocalAction is set by local_action alone, which delegates to localhost.
	LocalAction bool
	RunOnce     Keyword
	// IgnoresErrors is set by ignore_errors.
	IgnoresErrors bool
	// HasFailedWhen is set by failed_when, which overrides the module's own verdict.
	HasFailedWhen bool
	// Made are the groups and hosts that group_by or add_host names.
	Made []*Use

	// node is nil for a role entry.
	node *yamlsrc.Node
	// keywords are the task's own, and applied those of an include's apply. Either may be nil.
	keywords, applied *Keywords
	// tags are the task's own.
	tags                  *yamlsrc.Node
	block, rescue, always []*Task
	// mayRender are the templates that a module other than template is given.
	mayRender []*Data
}

// Ends returns what a meta task ends: host, role, batch or play. For any other task it returns "".
func (t *Task) Ends() string {
	if t.Kind != Meta {
		return ""
	}
	if what, ok := strings.CutPrefix(t.Args.literal(freeForm), "end_"); ok {
		return what
	}
	return ""
}

// Stops reports whether the task's purpose is to stop a host: a fail or an assert.
func (t *Task) Stops() bool { return t.Module == "fail" || t.Module == "assert" }

// Executes reports whether the task goes through TaskExecutor, unlike a block, an import or a meta task.
func (t *Task) Executes() bool {
	return t.Kind != Block && t.Kind != ImportRole && t.Kind != Meta && (t.Kind != IncludeTasks || t.IsDynamic())
}

// IsDynamic reports whether the task is an include, which runs only for the hosts that pass its conditions.
func (t *Task) IsDynamic() bool { return t.Module == "include_tasks" || t.Kind == IncludeRole }

// Applied returns the keywords that decide where the tasks of an include run, as its apply gives them.
func (t *Task) Applied() (delegateTo *Data, local bool) {
	apply := t.Args.Get("apply")
	if !t.IsDynamic() || apply == nil {
		return nil, false
	}
	connection, _ := apply.get("connection").Literal()
	return apply.get("delegate_to"), jinja.ShortName(connection.Source) == "local"
}

// defineApplied adds the vars in an include's apply to its own, which take precedence.
func (f *File) defineApplied(t *Task) {
	vars := t.Args.Get("apply").get("vars")
	if vars == nil || !t.IsDynamic() {
		return
	}
	for _, pair := range vars.node.Entries() {
		if name := pair.Key.Text; t.Vars[name] == nil {
			f.define(&t.Vars, name, vars.part(pair.Value))
			t.Vars[name].key, t.Vars[name].Applied = pair.Key, true
		}
	}
}

// Loop is a task's loop.
type Loop struct {
	// Plugin is what follows with_, and "list" for loop.
	Plugin string
	// IsKeyword is set for loop, which unlike with_list takes nothing but a list.
	IsKeyword bool
	Items     *Data
	Var       string
	// IndexVar is "" unless loop_control names one.
	IndexVar string
}

// written returns the items of a loop over a list that is written out.
func (l *Loop) written() []*Data {
	if l == nil || l.Items == nil || !l.Items.node.IsList() || l.Plugin != "list" && l.Plugin != "items" {
		return nil
	}
	return l.Items.Items()
}

// pick returns what fills a hole that is the loop's variable or one of its keys, or nil.
func (l *Loop) pick(item *Data, p piece) *Data {
	if !p.hole {
		return nil
	}
	if p.variable == l.Var {
		return item
	}
	if key, ok := strings.CutPrefix(p.text.Source, l.Var+"."); ok {
		return item.get(key)
	}
	return nil
}

func (f *File) tasks(n *yamlsrc.Node) []*Task {
	var tasks []*Task
	for _, item := range itemsOf(n) {
		if item.IsMap() && len(item.Pairs) > 0 {
			tasks = append(tasks, f.task(item))
		}
	}
	return tasks
}

func (f *File) task(n *yamlsrc.Node) *Task {
	first := len(f.Uses)
	t := &Task{Span: n.Span(), node: n}
	f.taskKeywords(t, n)
	if n.Get("block") != nil {
		t.Kind = Block
		t.block, t.rescue, t.always = f.tasks(n.Get("block")), f.tasks(n.Get("rescue")), f.tasks(n.Get("always"))
	} else {
		f.module(t, n)
	}
	f.finishTask(t, first)
	return t
}

// roleEntry reads an item of a play's roles or of a role's dependencies.
func (f *File) roleEntry(n *yamlsrc.Node) *Task {
	first := len(f.Uses)
	t := &Task{Kind: ImportRole, Span: n.Span()}
	name := n
	if n.IsMap() {
		f.taskKeywords(t, n)
		if name = n.Get("role"); name == nil {
			name = n.Get("name")
		}
		for _, pair := range n.Pairs {
			if key := pair.Key.Text; key != "role" && !slices.Contains(keywords, key) {
				f.define(&t.Vars, key, f.data(pair.Value))
				t.Vars[key].Parameter = true
			}
		}
	}
	t.Args = Args{{Name: "name", Data: f.data(name)}}
	f.finishTask(t, first)
	return t
}

func (f *File) taskKeywords(t *Task, n *yamlsrc.Node) {
	var label *Data
	t.keywords = f.keywords(n)
	for _, pair := range n.Pairs {
		switch key, v := pair.Key.Text, pair.Value; key {
		case "name":
			t.Name = v.Text
		case "when":
			t.When = f.conditions(v)
		case "until", "failed_when", "changed_when":
			t.Checks = append(t.Checks, f.conditions(v))
			t.HasFailedWhen = t.HasFailedWhen || key == "failed_when"
		case "vars":
			t.Vars = f.vars(v)
		case "register":
			f.register(t, v)
		case "delegate_to":
			t.DelegateTo = f.data(v)
		case "loop_control":
			label = f.data(v.Get("label"))
		case "connection":
			t.Local = jinja.ShortName(v.Text) == "local"
		case "run_once":
			t.RunOnce = keywordOf(v)
		case "ignore_errors":
			t.IgnoresErrors = keywordOf(v) > Off
		case "tags":
			t.tags = v
		case "loop":
			t.Loop = &Loop{Plugin: "list", IsKeyword: true, Items: f.data(v)}
		default:
			if plugin, ok := strings.CutPrefix(key, "with_"); ok {
				t.Loop = &Loop{Plugin: jinja.ShortName(plugin), Items: f.data(v)}
			}
		}
	}
	if t.Loop != nil {
		t.Texts = append(t.Texts, label.texts()...)
		t.Loop.Var = "item"
		if name := n.Get("loop_control").Get("loop_var"); name.IsString() {
			t.Loop.Var = name.Text
		}
		f.define(&t.Vars, t.Loop.Var, nil)
		if name := n.Get("loop_control").Get("index_var"); name.IsString() {
			t.Loop.IndexVar = name.Text
			f.define(&t.Vars, name.Text, nil)
		}
	}
}

// register reads a variable's name or, since ansible-core 2.21, a mapping from names to expressions.
func (f *File) register(t *Task, n *yamlsrc.Node) {
	if !n.IsMap() {
		f.define(&t.Facts, n.Text, nil)
		return
	}
	for _, pair := range n.Pairs {
		f.define(&t.Facts, pair.Key.Text, nil)
		if pair.Value.IsString() {
			expr, err := jinja.ParseValue(pair.Value.Text)
			template := &jinja.Template{Body: []jinja.Stmt{&jinja.Output{X: expr}}}
			t.Texts = append(t.Texts, f.add(&Text{Snippet: snippetOf(pair.Value), Template: template}, err))
		}
	}
}

// module finds the task's module and its arguments, as ModuleArgsParser does.
func (f *File) module(t *Task, n *yamlsrc.Node) {
	var own *yamlsrc.Node
	for _, pair := range n.Pairs {
		key := pair.Key.Text
		if key == "action" || key == "local_action" {
			t.LocalAction = key == "local_action"
			t.Local = t.Local || t.LocalAction
			f.action(t, pair.Value)
			break
		}
		if !slices.Contains(keywords, key) && !strings.HasPrefix(key, "with_") {
			t.setModule(key)
			own = pair.Value
			f.args(t, own)
			break
		}
	}
	if more := n.Get("args"); more.IsMap() {
		f.mappedArgs(t, lists.Keep(more.Pairs, func(pair yamlsrc.Pair) bool { return !givesArg(own, pair.Key.Text) }))
	} else {
		f.args(t, more)
	}
}

// givesArg reports whether a module's own arguments have a name, and so replace that entry of the args keyword.
func givesArg(own *yamlsrc.Node, name string) bool {
	isNamed := func(word Snippet) bool { return strings.HasPrefix(word.Source, name+"=") }
	return own.Get(name) != nil || own.IsString() && slices.ContainsFunc(splitWords(snippetOf(own)), isNamed)
}

func (f *File) action(t *Task, n *yamlsrc.Node) {
	if n.IsMap() {
		if module := n.Get("module"); module.IsString() {
			f.action(t, module)
		}
		f.mappedArgs(t, n.Pairs)
	} else if words := splitWords(snippetOf(n)); len(words) > 0 {
		t.setModule(words[0].Source)
		f.inlineArgs(t, snippetOf(n).slice(words[0].offset+len(words[0].Source), len(n.Text)))
	}
}

func (f *File) args(t *Task, n *yamlsrc.Node) {
	if n.IsMap() {
		f.mappedArgs(t, n.Pairs)
	} else if n.IsString() && !n.IsUnsafe() {
		f.inlineArgs(t, snippetOf(n))
	}
}

func (t *Task) setModule(name string) {
	t.Module = jinja.ShortName(name)
	t.Kind = taskKinds[t.Module]
	base := name[strings.LastIndexByte(name, '.')+1:]
	if base == "template" || base == "win_template" || base == "config_template" {
		t.Kind = Template
	}
}
