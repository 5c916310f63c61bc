package reads

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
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

// ByTasks returns the variables that the tasks of a play name, directly or through other variables.
// It may miss some. Callers must not change it.
func (x *Index) ByTasks(body *playbook.Body) map[string]bool {
	return x.byTasks.Get(body, func() map[string]bool {
		read := map[string]bool{}
		var add func(texts []*playbook.Text)
		add = func(texts []*playbook.Text) {
			for _, text := range texts {
				for _, name := range text.Reads {
					if !read[name] {
						read[name] = true
						add(x.definitions()[name])
					}
				}
			}
		}
		for _, step := range body.Steps {
			add(textsOf(step))
		}
		return read
	})
}

// StepsReading returns, in order, the steps of a play whose own texts read one of names.
func (x *Index) StepsReading(body *playbook.Body, names map[string]bool) []*playbook.Step {
	byName := x.steps.Get(body, func() map[string][]*playbook.Step {
		byName := map[string][]*playbook.Step{}
		for _, step := range body.Steps {
			for _, text := range textsOf(step) {
				for _, name := range text.Reads {
					byName[name] = append(byName[name], step)
				}
			}
		}
		return byName
	})
	var steps []*playbook.Step
	for name := range names {
		steps = append(steps, byName[name]...)
	}
	slices.SortFunc(steps, func(a, b *playbook.Step) int { return a.Index - b.Index })
	return slices.Compact(steps)
}

// Dependents returns a variable, and the variables and templates whose values read it, directly or through others.
// The result is keyed as the Reads of a text are.
func (x *Index) Dependents(name string) map[string]bool {
	found := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for reader := range x.project.Index.Readers(queue[0]) {
			if !found[reader.Name] {
				found[reader.Name], queue = true, append(queue, reader.Name)
			}
		}
	}
	return found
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

// Set is the variables that a play may read. It may hold too many.
type Set struct {
	all      bool
	names    map[string]bool
	computed []Computed
	// OtherHosts is set when the play uses hostvars, so that one host's value may affect any host of the play.
	OtherHosts bool
}

// Has reports whether the play may read a variable. Ansible itself reads those named ansible_*.
func (s *Set) Has(name string) bool {
	return s.all || s.names[name] || strings.HasPrefix(name, "ansible_") ||
		slices.ContainsFunc(s.computed, func(c Computed) bool { return c.Fits(name) })
}

// ByPlay returns the variables that a play may read: in its own text, in its roles and files, and through the values
// of other variables. If part of the play is missing, that is all of them.
func (x *Index) ByPlay(program *playbook.Program, slot playbook.Slot) *Set {
	body := program.Body(slot.Play)
	key := playKey{body: body}
	if n := len(slot.Imports); n > 0 {
		key.program, key.imported = program, slot.Imports[n-1]
	}
	return x.byPlay.Get(key, func() *Set {
		if len(body.Unchecked) > 0 || bodyLacksCode(body) {
			return &Set{all: true, OtherHosts: true}
		}
		b := &setBuilder{Index: x, set: &Set{names: map[string]bool{}}, files: map[*source.File]bool{}}
		for _, play := range append(slices.Clip(slot.Imports), slot.Play) {
			b.addPlay(play)
		}
		for _, file := range body.Files {
			b.addFile(file)
		}
		for _, role := range body.Roles {
			b.addRole(role)
		}
		for _, name := range x.readByAnsible() {
			b.addName(name)
		}
		b.addComputed()
		b.set.OtherHosts = b.set.names["hostvars"]
		return b.set
	})
}

func (x *Index) findReadByAnsible() []string {
	isOwn := func(name string) bool { return strings.HasPrefix(name, "ansible_") }
	return lists.Keep(slices.Collect(maps.Keys(x.definitions())), isOwn)
}

// playKey is a play with the imports that lead to it, whose conditions and variables it inherits.
type playKey struct {
	body     *playbook.Body
	program  *playbook.Program
	imported *playbook.Play
}

type setBuilder struct {
	*Index
	set *Set
	// files are those from which the play takes some Jinja.
	files map[*source.File]bool
}

func (b *setBuilder) addName(name string) {
	if b.set.names[name] {
		return
	}
	b.set.names[name] = true
	for _, text := range b.definitions()[name] {
		b.files[text.Span().File] = true
		(&mentions{visit: b.addName}).inJinja(text.Root(), text.Source)
	}
}

func (b *setBuilder) addPlay(play *playbook.Play) {
	b.files[play.Span.File] = true
	root, _ := yamlsrc.ParseOnce(play.Span.File) // It has parsed before, or there would be no play.
	i, _ := slices.BinarySearchFunc(root.Items, play.Span.Start, func(n *yamlsrc.Node, start int) int {
		return n.Span().Start - start
	})
	if i < len(root.Items) && root.Items[i].Span() == play.Span {
		root = root.Items[i]
	}
	(&mentions{visit: b.addName, isCode: true}).inNode(root, false)
}

// addFile passes over a file of variables, whose values count only once something reads them.
func (b *setBuilder) addFile(file *playbook.File) {
	if file.Vars != nil {
		return
	}
	b.files[file.Source] = true
	for _, name := range b.mentionsOf(file) {
		b.addName(name)
	}
}

func (b *setBuilder) addRole(role *playbook.Role) {
	for _, file := range role.Files() {
		b.addFile(file)
	}
}

// addComputed adds the computed names in the play's files, and what the variables that fit them read in turn.
func (b *setBuilder) addComputed() {
	taken := map[*playbook.File]bool{}
	for before := -1; before < len(b.set.computed); {
		before = len(b.set.computed)
		for _, c := range b.computed() {
			if b.files[c.file.Source] && !taken[c.file] {
				b.set.computed = append(b.set.computed, c)
			}
		}
		for _, c := range b.set.computed[before:] {
			taken[c.file] = true
			for name := range b.definitions() {
				if c.Fits(name) {
					b.addName(name)
				}
			}
		}
	}
}
