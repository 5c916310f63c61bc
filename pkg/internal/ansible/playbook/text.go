// Package playbook reads plays, roles, tasks, variables and templates, finds the
// names that they use, and links them into the order in which Ansible runs them.
package playbook

import (
	"fmt"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Snippet is decoded text that knows its position in a file.
type Snippet struct {
	Source string
	// The text starts at offset in the scalar node or, with no node, in file.
	node   *yamlsrc.Node
	file   *source.File
	offset int
}

func snippetOf(n *yamlsrc.Node) Snippet { return Snippet{Source: n.Text, node: n} }

// SpanOf returns the position of Source[start:end].
func (s Snippet) SpanOf(start, end int) source.Span {
	if s.node != nil {
		return s.node.SpanOf(s.offset+start, s.offset+end)
	}
	return s.file.Span(s.offset+start, s.offset+end)
}

// Span returns the position of the whole text.
func (s Snippet) Span() source.Span { return s.SpanOf(0, len(s.Source)) }

// Style returns how the YAML scalar around the text is written. Text outside YAML is Block.
func (s Snippet) Style() yamlsrc.Style {
	if s.node == nil {
		return yamlsrc.Block
	}
	return s.node.Style()
}

// Node returns the YAML scalar around the text, or nil.
func (s Snippet) Node() *yamlsrc.Node { return s.node }

func (s Snippet) slice(start, end int) Snippet {
	s.Source, s.offset = s.Source[start:end], s.offset+start
	return s
}

// Text is a snippet that Jinja reads: a templated string, a condition or a template file.
type Text struct {
	Snippet
	// Expr is set for a condition, and Template otherwise. Neither is set if the text does not parse.
	Expr     jinja.Expr
	Template *jinja.Template
	Uses     []*Use
	// Reads are the variables that the text reads, and the templates that it renders, as by TemplateKey.
	Reads []string
	// HostReads are the variables that it reads by name through hostvars.
	HostReads []string

	// includes and looksUp are the templates that it renders, by {% include %} or the like and by the template lookup.
	includes, looksUp []string
	// syntax is set for a template file.
	syntax *jinja.Syntax
}

// UseAt returns the use that a node of the text makes, or nil. If there are several, it prefers the one named name.
// With no node, it returns a test of whether a group exists.
func (t *Text) UseAt(n jinja.Node, name string) *Use {
	var found *Use
	for _, use := range t.Uses {
		if use.node == n && (n != nil || use.Kind == Existence) && (found == nil || use.Name == name) {
			found = use
		}
	}
	return found
}

// markAsHost records that the value of x must be one host, if x is the lookup of a group.
func (t *Text) markAsHost(x jinja.Node) {
	for _, use := range t.Uses {
		use.AsHost = use.AsHost || use.node == x && use.Kind.NeedsGroup()
	}
}

// markAsCondition marks the lookups whose list becomes the value of x when the list is not empty.
func (t *Text) markAsCondition(x jinja.Expr) {
	if x == nil {
		return
	}
	switch x := x.(type) {
	case *jinja.Binary:
		if x.Op == "or" {
			t.markAsCondition(x.X)
		}
		if x.Op == "or" || x.Op == "and" {
			t.markAsCondition(x.Y)
		}
	case *jinja.Filter:
		if x.Name == "default" || x.Name == "d" || x.Name == "list" {
			t.markAsCondition(x.X)
		}
	default:
		for _, use := range t.Uses {
			use.AsCondition = use.AsCondition || use.node == x && use.Kind.NeedsGroup()
		}
	}
}

// SoleExpr returns the expression of a text that is one {{ }} and nothing else, or nil.
func (t *Text) SoleExpr() jinja.Expr {
	if t == nil {
		return nil
	}
	return t.Template.SoleExpr()
}

// text reads a templated string.
func (f *File) text(s Snippet) *Text {
	template, err := jinja.ParseTemplate(s.Source)
	return f.add(&Text{Snippet: s, Template: template}, err)
}

// conditions reads a `when` or the like: one bare expression or a list of them.
func (f *File) conditions(n *yamlsrc.Node) []*Text {
	if !f.withinNames(len(itemsOf(n)), n.Span) {
		return []*Text{{Snippet: snippetOf(n)}} // It does not parse, so it may or may not hold.
	}
	var texts []*Text
	for _, item := range itemsOf(n) {
		if item.Kind != yamlsrc.Scalar || item.IsNull() || item.Text == "" {
			continue
		}
		if truth, ok := item.Value().(bool); ok {
			expr, _ := jinja.ParseExpr(strconv.FormatBool(truth))
			texts = append(texts, &Text{Snippet: snippetOf(item), Expr: expr})
			continue
		}
		texts = append(texts, f.condition(snippetOf(item)))
	}
	return texts
}

func (f *File) condition(s Snippet) *Text {
	if !jinja.IsTemplated(s.Source) {
		expr, err := jinja.ParseExpr(s.Source)
		text := f.add(&Text{Snippet: s, Expr: expr}, err)
		text.markAsCondition(text.Expr)
		return text
	}
	text := f.text(s)
	text.Expr = text.SoleExpr()
	text.markAsCondition(text.Expr)
	return text
}

// debugVar reads the var argument of debug. It has no uses, because debug does not fail on what is undefined.
func (f *File) debugVar(s Snippet) *Text {
	expr, err := jinja.ParseExpr(s.Source)
	if err != nil {
		return nil
	}
	t := &Text{Snippet: s, Expr: expr}
	scan(t)
	t.Uses = nil
	f.Texts = append(f.Texts, t)
	return t
}

// add finds the uses of a text that has just been parsed.
func (f *File) add(t *Text, err error) *Text {
	if err != nil {
		f.unparsedJinja(t, err)
		return &Text{Snippet: t.Snippet}
	}
	if scan(t); !f.withinNames(len(t.Uses), t.Span) {
		return &Text{Snippet: t.Snippet}
	}
	f.Uses = append(f.Uses, t.Uses...)
	f.Texts = append(f.Texts, t)
	return t
}

// maxNames limits the names in one text, pattern or list of conditions, because each is compared with the others.
const maxNames = 5_000

// withinNames reports whether count is within maxNames, and records the problem if not.
func (f *File) withinNames(count int, at func() source.Span) bool {
	if count > maxNames {
		line := at().From().Line
		f.Problem = fmt.Sprintf("has more than the limit of %d names in one place at line %d", maxNames, line)
		f.ProblemKind = diag.OverLimit
	}
	return count <= maxNames
}

// itemsOf returns the items of a list, or a single value as a list of one.
func itemsOf(n *yamlsrc.Node) []*yamlsrc.Node {
	switch {
	case n.IsNull():
		return nil
	case n.IsList():
		return n.Items
	}
	return []*yamlsrc.Node{n}
}

// Root returns the syntax tree of a text, or nil if the text does not parse.
func (t *Text) Root() jinja.Node {
	if t.Template != nil {
		return t.Template
	}
	return t.Expr
}
