package reads

import (
	"iter"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Set is the variables that a play may read. It may hold too many.
type Set struct {
	all      bool
	reached  closure.Set[reader]
	computed []Computed
}

// Has reports whether the play may read a variable. Ansible itself reads those named ansible_*.
func (s *Set) Has(name string) bool {
	return s.all || s.reached.Has(reader{variable: name}) || strings.HasPrefix(name, ansiblePrefix) ||
		slices.ContainsFunc(s.computed, func(c Computed) bool { return c.Fits(name) })
}

const ansiblePrefix = "ansible_"

// Selection is some variables about which many plays are asked.
type Selection struct {
	Names []string

	ofAnsible []string
	others    closure.Set[reader]
}

// Select returns a selection of variables.
func (x *Index) Select(names iter.Seq[string]) *Selection {
	var others readerNode
	s := &Selection{Names: slices.Collect(names)}
	for _, name := range s.Names {
		if strings.HasPrefix(name, ansiblePrefix) {
			s.ofAnsible = append(s.ofAnsible, name)
		} else {
			others.Items = append(others.Items, reader{variable: name})
		}
	}
	s.others = x.readers.Of(others)
	return s
}

// Among returns the selected variables that s has. For most plays that is much faster than asking about each.
func (s *Set) Among(selection *Selection) []string {
	if s.all || len(s.computed) > 0 {
		return lists.Keep(selection.Names, s.Has)
	}
	names := lists.Map(s.reached.And(selection.others).Items(), func(r reader) string { return r.variable })
	return append(names, selection.ofAnsible...)
}

// playKey is a play with the imports that lead to it, whose conditions and variables it inherits.
type playKey struct {
	body     *playbook.Body
	program  *playbook.Program
	imported *playbook.Play
}

// reader is something that may read variables. Only one field is set.
type reader struct {
	variable string
	role     *playbook.Role
	code     *playbook.File
	// computedIn stands for the computed names in a file.
	computedIn *source.File
	// isAnsible stands for Ansible itself, and isAnyName for a computed name that fits all.
	isAnsible, isAnyName bool
}

type readerNode = closure.Node[reader, reader]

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
			return &Set{all: true}
		}
		next := append(codeReaders(body.Files), reader{isAnsible: true})
		for _, play := range append(slices.Clip(slot.Imports), slot.Play) {
			next = appendPlayReaders(next, play)
		}
		for _, role := range body.Roles {
			next = append(next, reader{role: role})
		}
		reached := x.readers.Of(readerNode{Next: next})
		isReached := func(c Computed) bool { return reached.Has(reader{computedIn: c.file.Source}) }
		return &Set{reached: reached, computed: lists.Keep(x.computed(), isReached)}
	})
}

func appendPlayReaders(readers []reader, play *playbook.Play) []reader {
	root, _ := yamlsrc.ParseOnce(play.Span.File) // It has parsed before, or there would be no play.
	i, _ := slices.BinarySearchFunc(root.Items, play.Span.Start, func(n *yamlsrc.Node, start int) int {
		return n.Span().Start - start
	})
	if i < len(root.Items) && root.Items[i].Span() == play.Span {
		root = root.Items[i]
	}
	add := func(name string) { readers = append(readers, reader{variable: name}) }
	(&mentions{visit: add, isCode: true}).inNode(root, false)
	return append(readers, reader{computedIn: play.Span.File})
}

// codeReaders passes over the files of variables, whose values count only once something reads them.
func codeReaders(files []*playbook.File) (readers []reader) {
	for _, file := range files {
		if file.Vars == nil {
			readers = append(readers, reader{code: file})
		}
	}
	return readers
}

func (x *Index) expandReader(r reader) (node readerNode) {
	add := func(name string) { node.Next = append(node.Next, reader{variable: name}) }
	addDefined := func(fits func(name string) bool) {
		for name := range x.definitions() {
			if fits(name) {
				add(name)
			}
		}
	}
	switch {
	case r.role != nil:
		node.Next = codeReaders(r.role.Files())
	case r.code != nil:
		node.Next = []reader{{computedIn: r.code.Source}}
		for _, name := range x.mentionsOf(r.code) {
			add(name)
		}
	case r.isAnsible:
		addDefined(func(name string) bool { return strings.HasPrefix(name, ansiblePrefix) })
	case r.isAnyName:
		addDefined(func(string) bool { return true })
	case r.computedIn != nil:
		for _, c := range x.computedByFile()[r.computedIn] {
			if node.Items = []reader{r}; c.names == nil {
				node.Next = append(node.Next, reader{isAnyName: true})
			} else {
				addDefined(c.Fits)
			}
		}
	default:
		node.Items = []reader{r}
		for _, text := range x.definitions()[r.variable] {
			node.Next = append(node.Next, reader{computedIn: text.Span().File})
			(&mentions{visit: add}).inJinja(text.Root(), text.Source)
		}
	}
	return node
}

func (x *Index) findComputedByFile() map[*source.File][]Computed {
	byFile := map[*source.File][]Computed{}
	for _, c := range x.computed() {
		byFile[c.file.Source] = append(byFile[c.file.Source], c)
	}
	return byFile
}
