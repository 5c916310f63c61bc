package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// expression is a template or a condition, with what it does with the names of groups and hosts.
type expression struct {
	slot
	text   string
	spanOf func(start, end int) source.Span
	// root is nil if the text does not parse.
	root    jinja.Node
	parents map[jinja.Node]jinja.Node
	// sinks are the operands that are used as the name of a group or a host, as x is in groups[x].
	sinks map[jinja.Node]nameKind
	// uses are the places that take the inventory's names as data.
	uses []dataUse
	// isOpaque is set when a query in another language compares unknown values with the names of groups.
	isOpaque bool
	// leaves are the nodes that can hold a word, in order. leafAt fills them in.
	leaves []leaf
	// locals has what the template assigns to its own variables. readOf fills it in.
	locals map[string][]jinja.Expr
}

// nameKind is a set of the kinds of thing that a name may stand for.
type nameKind uint8

const (
	groupName nameKind = 1 << iota
	hostName
	anyName = groupName | hostName
)

type leaf struct {
	node jinja.Node
	span source.Span
}

// parseSlot returns the expression in a slot, or nil if it holds plain text.
func parseSlot(s slot) *expression {
	text := s.node.Text
	isCondition := s.kind == conditionSlot && !strings.HasPrefix(text, "{")
	if !isCondition && !jinja.IsTemplated(text) {
		return nil
	}
	e := &expression{slot: s, text: text, spanOf: s.node.SpanOf}
	if isCondition {
		if root, err := jinja.ParseExpr(text); err == nil {
			e.root = root
		}
	} else if root, err := jinja.ParseTemplate(text); err == nil {
		e.root = root
	}
	return e.analyze()
}

// ofText returns the expression of a template file, or of a value that is not written in YAML.
func ofText(text *playbook.Text, s slot) *expression {
	e := &expression{slot: s, text: text.Source, spanOf: text.SpanOf}
	if text.Template != nil {
		e.root = text.Template
	}
	return e.analyze()
}

func (e *expression) analyze() *expression {
	if e.root == nil {
		if i := strings.Index(e.text, groupNamesVar); i >= 0 {
			e.uses = append(e.uses, dataUse{span: e.spanOf(i, i+len(groupNamesVar)), kind: groupList})
		}
		return e
	}
	e.parents, e.sinks = map[jinja.Node]jinja.Node{}, map[jinja.Node]nameKind{}
	jinja.Walk(e.root, func(n jinja.Node) bool {
		for child := range jinja.Children(n) {
			e.parents[child] = n
		}
		return true
	})
	switch {
	case e.kind == targetSlot && slices.Contains(playbook.HostArgs, e.key),
		e.key == "delegate_to" && e.kind == targetSlot:
		e.sinks[e.root] = hostName
	case e.kind == targetSlot, e.kind == argumentSlot && e.node != nil && runsAnsible().MatchString(e.text):
		e.sinks[e.root] = anyName
	}
	jinja.Walk(e.root, func(n jinja.Node) bool {
		e.findNames(n)
		return true
	})
	return e
}

func (e *expression) span(n jinja.Node) source.Span { return e.spanOf(n.Pos()) }

func (e *expression) source(n jinja.Node) string {
	start, end := n.Pos()
	return e.text[start:end]
}

func (e *expression) addSinks(kind nameKind, operands ...jinja.Expr) {
	for _, x := range operands {
		e.sinks[x] |= kind
	}
}

// fate is where the value of a node goes.
type fate struct {
	// isName is set if it becomes a name of the kind that was asked about.
	isName bool
	// variables receive it.
	variables []variable
	// isPrinted is set if it goes into a message as it is.
	isPrinted bool
}

// fateOf follows a value outwards through the expression. A value that only decides a condition has the zero fate.
func (e *expression) fateOf(n jinja.Node, kind nameKind) fate {
	isPrinted := e.isPrinted(n)
	for ; n != nil; n = e.parents[n] {
		if e.sinks[n] != 0 {
			return fate{isName: e.sinks[n]&kind != 0}
		}
		if e.isTested(n) {
			return fate{}
		}
		switch p := e.parents[n].(type) {
		case *jinja.Set:
			return fate{variables: globals(p.Targets)}
		case *jinja.For:
			if p.X == n {
				return fate{variables: globals(p.Targets)}
			}
		}
	}
	if e.kind == valueSlot {
		return fate{variables: []variable{e.variable}}
	}
	return fate{isPrinted: isPrinted}
}

// isPrinted reports whether n goes into a message as it is. In a path it does not, since that may be read elsewhere.
func (e *expression) isPrinted(n jinja.Node) bool {
	output, ok := e.parents[n].(*jinja.Output)
	if !ok || e.kind != messageSlot {
		return false
	}
	start, end := output.Pos()
	return !strings.HasSuffix(e.text[:start], "/") && !strings.HasPrefix(e.text[end:], "/")
}

// isTested reports whether only the truth of n matters.
func (e *expression) isTested(n jinja.Node) bool {
	return e.parents[n] == nil && e.kind == conditionSlot || jinja.IsTested(n, e.parents[n])
}

func globals(names []string) []variable {
	return lists.Map(names, func(name string) variable { return variable{name: name} })
}

// resolve returns the variable that a name means in the expression.
func (e *expression) resolve(name string) variable {
	if name == e.loop.name {
		return e.loop
	}
	return variable{name: name}
}

// operandAround returns the largest part of the expression around n that holds no "and", "or" or "if" above n.
func (e *expression) operandAround(n jinja.Node) jinja.Node {
	for {
		parent, isExpr := e.parents[n].(jinja.Expr)
		if binary, ok := parent.(*jinja.Binary); !isExpr || ok && isLogical(binary) || e.isTested(n) {
			return n
		}
		n = parent
	}
}

func isLogical(b *jinja.Binary) bool { return b.Op == "and" || b.Op == "or" }

// leafAt returns the text, string, variable or attribute that holds a span. It is nil in a comment.
func (e *expression) leafAt(at source.Span) jinja.Node {
	if e.leaves == nil {
		jinja.Walk(e.root, func(n jinja.Node) bool {
			switch n := n.(type) {
			case *jinja.Text, *jinja.Literal, *jinja.Name:
				e.leaves = append(e.leaves, leaf{n, e.span(n)})
			case *jinja.Attr:
				e.leaves = append(e.leaves, leaf{n, e.spanOf(n.NameStart, n.NameStart+len(n.Name))})
			}
			return true
		})
		slices.SortFunc(e.leaves, func(a, b leaf) int { return a.span.Start - b.span.Start })
	}
	i, _ := slices.BinarySearchFunc(e.leaves, at.Start+1, func(l leaf, offset int) int { return l.span.Start - offset })
	if i > 0 && at.Start < e.leaves[i-1].span.End {
		return e.leaves[i-1].node
	}
	return nil
}

// stringArg returns an argument that is a string literal, or "".
func stringArg(args []jinja.Expr, i int) string {
	if i >= len(args) {
		return ""
	}
	text, _ := jinja.StringOf(args[i])
	return text
}
