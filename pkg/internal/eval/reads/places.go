package reads

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// Read is a place that certainly reads a variable.
type Read struct {
	Name string
	Span source.Span
	// Indirect is set for a read through hostvars, vars or the vars lookup.
	Indirect bool
}

// Places returns the reads of a variable, in the order of the project's files.
func (x *Index) Places(name string) []Read {
	var places []Read
	for _, text := range x.byName()[name] {
		places = append(places, lists.Keep(x.readsIn(text), func(read Read) bool { return read.Name == name })...)
	}
	return lists.Unique(places)
}

// FirstPlace returns the first of Places.
func (x *Index) FirstPlace(name string) (Read, bool) {
	for _, text := range x.byName()[name] {
		for _, read := range x.readsIn(text) {
			if read.Name == name {
				return read, true
			}
		}
	}
	return Read{}, false
}

func (x *Index) readsIn(text *playbook.Text) []Read {
	return x.byText.Get(text, func() []Read { return In(text) })
}

// findByName gives the texts that may read each variable.
func (x *Index) findByName() map[string][]*playbook.Text {
	byName := map[string][]*playbook.Text{}
	add := func(name string, text *playbook.Text) {
		if texts := byName[name]; len(texts) == 0 || texts[len(texts)-1] != text {
			byName[name] = append(texts, text)
		}
	}
	for _, file := range x.project.Files {
		for _, text := range file.Texts {
			for _, name := range text.Reads {
				add(name, text)
			}
			if slices.Contains(text.Reads, "hostvars") || slices.Contains(text.Reads, "vars") {
				for _, read := range x.readsIn(text) {
					add(read.Name, text)
				}
			}
		}
	}
	return byName
}

// In returns the reads in a text. It leaves out the text's own local variables, and the functions that it calls.
func In(text *playbook.Text) []Read {
	var found []Read
	locals, called := map[string]bool{}, map[jinja.Node]bool{}
	add := func(name string, start int, indirect bool) {
		found = append(found, Read{name, text.SpanOf(start, start+len(name)), indirect})
	}
	addKey := func(key jinja.Expr) {
		name, ok := jinja.StringOf(key)
		start, end := key.Pos()
		if at := strings.Index(text.Source[start:end], name); ok && at >= 0 {
			add(name, start+at, true)
		}
	}
	tables := tablesOf(text)
	jinja.Walk(text.Root(), func(n jinja.Node) bool {
		switch n := n.(type) {
		case *jinja.Name:
			if start, _ := n.Pos(); !locals[n.Name] && !called[n] {
				add(n.Name, start, false)
			}
		case *jinja.Attr:
			if tables.has(n.X) && !called[n] {
				add(n.Name, n.NameStart, true)
			}
		case *jinja.Call:
			called[n.Func] = true
		}
		for _, key := range tables.keysRead(n) {
			addKey(key)
		}
		for _, name := range declaredBy(n) {
			locals[name] = true
		}
		return true
	})
	return found
}

// declaredBy returns the local variables that a statement introduces.
// It leaves out one that is set from the variable of the same name, as in {% set x = x | default(1) %}.
func declaredBy(n jinja.Node) []string {
	switch n := n.(type) {
	case *jinja.For:
		return append(notReadBy(n.X, n.Targets), "loop")
	case *jinja.Set:
		return notReadBy(n.X, n.Targets)
	case *jinja.Macro:
		return n.Params
	case *jinja.Include:
		return n.Names
	}
	return nil
}

func notReadBy(x jinja.Expr, names []string) []string {
	names = slices.Clone(names)
	jinja.Walk(x, func(n jinja.Node) bool {
		names = slices.DeleteFunc(names, func(name string) bool { return jinja.IsName(n, name) })
		return true
	})
	return names
}
