package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/closure"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// input is something that may go into an expression.
type input struct {
	kind inputKind
	// text is set for a writtenText.
	text string
}

type inputKind string

const writtenText inputKind = ""

var (
	hostNames   = input{kind: "hosts"}
	groupNames  = input{kind: "groups"}
	facts       = input{kind: "facts"}
	sourcePaths = input{kind: "sources"}
	// runTimeText is any other text that only a run has.
	runTimeText = input{kind: "run"}
	// unknownFilter says that some inputs pass through a filter whose result is unknown.
	unknownFilter = input{kind: "filter"}
)

// inputRead is a variable that an expression reads by a name.
type inputRead struct {
	tracedRead
	written string
}

// inputList collects the inputs that are written in some expressions, and the variables that those read.
type inputList closure.Node[inputRead, input]

func (l *inputList) add(in input) { l.Items = append(l.Items, in) }

// inputsOf returns the inputs under n, and those of the variables that it reads.
func (t *tracer) inputsOf(e *expression, n jinja.Node) closure.Set[input] {
	var own inputList
	own.gather(e, n)
	return t.inputs.Of(closure.Node[inputRead, input](own))
}

func (l *inputList) gather(e *expression, n jinja.Node) {
	jinja.Walk(n, func(n jinja.Node) bool {
		if text, ok := jinja.StringOf(n); ok {
			l.add(input{text: text})
		} else if text, ok := n.(*jinja.Text); ok {
			l.add(input{text: text.Value})
		} else if filter, ok := n.(*jinja.Filter); ok && hasUnknownResult(filter) {
			l.add(unknownFilter)
		}
		name := jinja.VariableOf(n)
		plugin, _, _ := jinja.LookupOf(n)
		switch x, _ := jinja.MemberOf(n); {
		case isOpaqueRead(n), plugin == "env":
			l.add(runTimeText)
		case jinja.IsName(x, "groups"):
			l.add(hostNames)
		case name != "":
			read, _, _ := e.readOf(name, route{})
			l.Next = append(l.Next, inputRead{read, name})
		default:
			return true
		}
		return false
	})
}

func (v *variableValues) expandInput(read inputRead) closure.Node[inputRead, input] {
	var l inputList
	var locals []jinja.Expr
	name, scalars, isLocal := read.written, v.scalars[read.variable], read.in != nil
	if isLocal {
		locals = read.in.locals[name]
	}
	switch {
	case name == "groups", name == groupNamesVar:
		l.add(groupNames)
	case hostsVariable().MatchString(name), isOneOf(name, "ansible_hostname ansible_fqdn ansible_nodename"):
		l.add(hostNames)
	case isOneOf(name, "inventory_dir inventory_file ansible_inventory_sources"):
		l.add(sourcePaths)
	case isOneOf(name, namedByAuthor+" playbook_dir role_path") && name != "item",
		v.isRunTime[name], slices.Contains(locals, nil):
		l.add(runTimeText)
	case strings.HasPrefix(name, "ansible_"):
		l.add(facts)
	case !isLocal && len(scalars) == 0 && !v.isDefined[name] && !playbook.IsBuiltIn(name) && v.ofHosts(name) == nil &&
		!isOneOf(name, "lookup query q range dict"):
		l.add(runTimeText)
	}
	for _, value := range v.ofHosts(name) {
		text, _ := jinja.Str(value)
		l.add(input{text: text})
	}
	for _, x := range locals {
		if x != nil {
			l.gather(read.in, x)
		}
	}
	for _, s := range scalars {
		if s.template != nil {
			l.gather(s.template, s.template.root)
		} else if l.add(input{text: s.text}); strings.HasPrefix(s.text, "$ANSIBLE_VAULT") {
			l.add(runTimeText)
		}
	}
	return closure.Node[inputRead, input](l)
}
