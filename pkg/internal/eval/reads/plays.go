package reads

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
)

// Rendered returns the templates that a step renders when it runs.
func Rendered(step *playbook.Step) []*playbook.Text {
	return appendTemplates(slices.Clip(step.Task.Texts), step)
}

// textsOf returns all that a step evaluates: its arguments, templates, conditions, loop and keywords.
func textsOf(step *playbook.Step) []*playbook.Text {
	texts := appendTemplates(textsOfTask(step.Task), step)
	for _, keyword := range step.Keywords.Rendered {
		texts = append(texts, keyword.Data.Texts...)
	}
	for _, defaults := range step.Keywords.ModuleDefaults {
		texts = append(texts, defaults.Texts...)
	}
	return texts
}

func appendTemplates(texts []*playbook.Text, step *playbook.Step) []*playbook.Text {
	for _, file := range step.Templates {
		if file.Template != nil {
			texts = append(texts, file.Template)
		}
	}
	return texts
}

func textsOfTask(task *playbook.Task) []*playbook.Text {
	texts := slices.Concat(task.Texts, task.When, slices.Concat(task.Checks...))
	if task.Loop != nil && task.Loop.Items != nil {
		texts = append(texts, task.Loop.Items.Texts...)
	}
	if task.DebugVar != nil {
		texts = append(texts, task.DebugVar)
	}
	return texts
}

type nameNode = closure.Node[string, string]

// ByTasks returns the variables that the tasks of a play name, directly or through other variables. It may miss some.
func (x *Index) ByTasks(body *playbook.Body) closure.Set[string] {
	return x.byTasks.Get(body, func() closure.Set[string] {
		var start nameNode
		for _, step := range body.Steps {
			start.Next = appendReads(start.Next, textsOf(step))
		}
		return x.named.Of(start)
	})
}

func (x *Index) expandNamed(name string) nameNode {
	return nameNode{Items: []string{name}, Next: appendReads(nil, x.definitions()[name])}
}

func appendReads(names []string, texts []*playbook.Text) []string {
	for _, text := range texts {
		names = append(names, text.Reads...)
	}
	return names
}

// stepIndex has the steps of a play by the names that their own texts read.
type stepIndex struct {
	byName map[string][]*playbook.Step
	names  closure.Set[string]
}

// StepsReading returns, in order, the steps of a play whose own texts read one of the Dependents of a variable.
func (x *Index) StepsReading(body *playbook.Body, dependents closure.Set[string]) []*playbook.Step {
	index := x.steps.Get(body, func() stepIndex {
		byName := map[string][]*playbook.Step{}
		for _, step := range body.Steps {
			for _, text := range textsOf(step) {
				for _, name := range text.Reads {
					byName[name] = append(byName[name], step)
				}
			}
		}
		return stepIndex{byName, x.dependents.Of(nameNode{Items: slices.Collect(maps.Keys(byName))})}
	})
	var steps []*playbook.Step
	for _, name := range dependents.And(index.names).Items() {
		steps = append(steps, index.byName[name]...)
	}
	slices.SortFunc(steps, func(a, b *playbook.Step) int { return a.Index - b.Index })
	return slices.Compact(steps)
}

// Dependents returns a variable, and the variables and templates whose values read it, directly or through others.
// They are named as the Reads of a text are.
func (x *Index) Dependents(name string) closure.Set[string] {
	return x.dependents.Of(nameNode{Next: []string{name}})
}

func (x *Index) expandDependent(name string) nameNode {
	node := nameNode{Items: []string{name}}
	for reader := range x.project.Index.Readers(name) {
		node.Next = append(node.Next, reader.Name)
	}
	return node
}

// IsOnlyReadDirectly reports whether the Reads of the project's texts show every read of a variable:
// nothing reads it through hostvars or a computed name, and no file outside the loaded code mentions it.
func (x *Index) IsOnlyReadDirectly(name string) bool {
	isIndirect := func(read Read) bool { return read.Indirect }
	if _, isComputed := x.ComputedRead(name); isComputed || !isWord(name) ||
		slices.ContainsFunc(x.Places(name), isIndirect) {
		return false
	}
	wanted := newWordSet([]string{name})
	x.searchSources(wanted)
	x.searchNearby(wanted)
	return wanted.has[name]
}
