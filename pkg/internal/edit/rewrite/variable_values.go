package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// scalar is one piece of a variable's value.
type scalar struct {
	slot
	span source.Span
	text string
	// template is nil for plain text.
	template *expression
}

// variableValues has what the code and the inventories give to each variable, in any scope.
type variableValues struct {
	scalars map[variable][]scalar
	// isDefined has every variable that a readable file defines, and isRunTime those whose value only a run has.
	isDefined, isRunTime map[string]bool
	// ofHosts has the values on the hosts' own lines.
	ofHosts func(name string) []any
}

func (f *finder) findValues() *variableValues {
	values := &variableValues{
		map[variable][]scalar{}, map[string]bool{}, map[string]bool{}, project.HostValues(f.Inventories),
	}
	add := func(s scalar) { values.scalars[s.variable] = append(values.scalars[s.variable], s) }
	isOutlined := map[*codeFile]bool{}
	given := new(playbook.File) // The values of -e in commands are in no file of code.
	for _, p := range f.w.Projects {
		for _, vars := range p.ExtraVars() {
			given.Defines = append(given.Defines, vars...)
		}
	}
	for _, file := range append(slices.Clip(f.allCode), given) {
		code := new(codeFile)
		if file.Source != nil && f.w.Tree.IsFile(file.Source.Path) {
			code = f.code(file.Source, file)
		}
		for _, v := range file.Defines {
			values.isDefined[v.Name], values.isRunTime[v.Name] = true, values.isRunTime[v.Name] || v.Data == nil
			if v.Data == nil || code.outline != nil {
				continue
			}
			s := slot{key: v.Name}.of(variable{name: v.Name})
			for _, text := range v.Data.Texts {
				add(scalar{slot: s, template: ofText(text, s)})
			}
			for _, item := range v.Data.Items() {
				if literal, ok := item.Literal(); ok {
					add(scalar{slot: s, text: literal.Source})
				}
			}
		}
		if code.outline == nil || isOutlined[code] {
			continue
		}
		isOutlined[code] = true
		for _, s := range code.outline.slots {
			if s.kind == valueSlot {
				add(scalar{s, s.node.Span(), s.node.Text, code.bySlot[s]})
			}
		}
	}
	return values
}

var formatArgument = memo.Regexp(`(?:\bformat=|:)([\w.-]*)%\w*?[a-z]([\w.-]*)`)

// sequenceFormat returns a glob for the items of a with_sequence that has a format, or "".
func sequenceFormat(s scalar) string {
	if s.key != "with_sequence" {
		return ""
	}
	if match := formatArgument().FindStringSubmatch(s.text); match != nil {
		return match[1] + "*" + match[2]
	}
	return ""
}

// isAtTop reports whether a valueSlot is the whole value, one of its items or one of its keys.
func (s slot) isAtTop() bool {
	return s.key == s.variable.name || isOneOf(s.key, "loop set_fact") || s.key == "" ||
		strings.HasPrefix(s.key, "with_")
}

// readOf returns the variable that a name means in a template. If the template has its own, readOf also returns what
// the template gives to it.
func (e *expression) readOf(name string, r route) (read tracedRead, locals []jinja.Expr, isLocal bool) {
	if e.locals == nil {
		e.locals = jinja.Assignments(e.root)
	}
	read = tracedRead{variable: e.resolve(name), route: r}
	if locals, isLocal = e.locals[name]; isLocal {
		read.in = e
	}
	return read, locals, isLocal
}
