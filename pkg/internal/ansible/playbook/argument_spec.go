package playbook

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// validations reads a role's argument_specs. For each entry point it returns an assert that stands for the task with
// which Ansible validates the arguments. That covers required options and the choices of a text, and nothing else.
func validations(specs *yamlsrc.Node) map[string]*Task {
	var tasks map[string]*Task
	for _, entry := range specs.Entries() {
		t := &Task{Module: "assert", Span: entry.Key.Span(), keywords: &Keywords{Always: true}, tags: alwaysTag()}
		for _, option := range entry.Value.Get("options").Entries() {
			t.validate(option.Key, option.Value)
		}
		if len(t.Texts)+len(t.That) == 0 {
			continue
		}
		if tasks == nil {
			tasks = map[string]*Task{}
		}
		tasks[entry.Key.Text] = t
	}
	return tasks
}

var alwaysTag = sync.OnceValue(func() *yamlsrc.Node {
	tag, _ := yamlsrc.Parse(source.NewFile("", "always"))
	return tag
})

// RequiredArguments returns the names of the required options if the task validates a role's arguments, or else nil.
func (t *Task) RequiredArguments() []*Text {
	if t.node != nil || t.Module != "assert" {
		return nil
	}
	return t.Texts
}

// validate makes the task read an option that is required, and test one that has choices.
func (t *Task) validate(key, option *yamlsrc.Node) {
	expr, _ := jinja.ParseValue(key.Text)
	name, isName := expr.(*jinja.Name)
	if !isName {
		return
	}
	if keywordOf(option.Get("required")) == On && len(option.Get("aliases").Elements()) == 0 { // An alias will do too.
		template := &jinja.Template{Body: []jinja.Stmt{&jinja.Output{X: name}}}
		t.Texts = append(t.Texts, &Text{Snippet: snippetOf(key), Template: template, Reads: []string{name.Name}})
	}
	kind, choices := option.Get("type"), option.Get("choices").Elements()
	isOther := func(choice *yamlsrc.Node) bool { return !choice.IsString() || jinja.IsTemplated(choice.Text) }
	if kind != nil && kind.Text != "str" || len(choices) == 0 || slices.ContainsFunc(choices, isOther) {
		return
	}
	list := &jinja.List{}
	for _, choice := range choices {
		list.Items = append(list.Items, &jinja.Literal{Value: choice.Text})
	}
	// name is undefined or name is not string or name in list
	expr = &jinja.Binary{Op: "in", X: name, Y: list}
	expr = &jinja.Binary{Op: "or", X: &jinja.Test{X: name, Name: "string", Not: true}, Y: expr}
	expr = &jinja.Binary{Op: "or", X: &jinja.Test{X: name, Name: "undefined"}, Y: expr}
	t.That = append(t.That, &Text{Snippet: snippetOf(key), Expr: expr, Reads: []string{name.Name}})
}

// validateArguments links the validation of a role's entry point, if it has one.
func (b *bodyLinker) validateArguments(role *Role, entry *Task, step *Step) {
	name, isGiven := entry.Args.Get("tasks_from").scalar()
	if !isGiven {
		name = "main"
	}
	validates, isGiven := entry.Args.Get("rolespec_validate").scalar()
	if task := role.validations[name]; task != nil && (!isGiven || isTrue(validates)) {
		b.step(task, step, b.content)
	}
}
