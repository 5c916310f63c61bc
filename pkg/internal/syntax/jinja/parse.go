package jinja

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// maxDepth limits nesting, and the length of a chain of operators, filters or elifs.
// Python's own recursion limit stops Jinja2 before it.
const maxDepth = 1000

var textSize = source.LimitMiB(8, "for one template")

// Error is a syntax error. Its message never quotes the text.
type Error struct {
	Offset  int
	Message string
	// Limit is set when the text exceeds a limit but may be valid.
	Limit bool
}

func (e *Error) Error() string { return e.Message }

// Syntax holds the options of the template module. The zero value is Ansible's default.
type Syntax struct {
	VariableStart, VariableEnd string
	BlockStart, BlockEnd       string
	CommentStart, CommentEnd   string
	NoTrimBlocks, LstripBlocks bool
}

// ParseTemplate parses a templated string of a playbook or a vars file.
// As in Ansible, a backslash in a string between {{ and }} is literal.
func ParseTemplate(text string) (*Template, error) {
	return parseWith(parser{text: text, plainBackslashes: true}, (*parser).template)
}

// ParseFile parses a template file, in whose strings a backslash starts an escape.
func ParseFile(text string, syntax Syntax) (*Template, error) {
	return parseWith(parser{text: text, syntax: syntax}, (*parser).template)
}

// ParseExpr parses a condition, in whose strings a backslash starts an escape.
func ParseExpr(text string) (Expr, error) {
	return parseWith(parser{text: text}, (*parser).bareExpr)
}

// ParseValue parses an expression without braces that is not a condition, such as
// the key of a keyed group. A backslash in a string is literal.
func ParseValue(text string) (Expr, error) {
	return parseWith(parser{text: text, plainBackslashes: true}, (*parser).bareExpr)
}

type parser struct {
	text             string
	syntax           Syntax
	plainBackslashes bool

	pos      int     // of the first byte that is not scanned yet
	tok      token   // the current token
	lastEnd  int     // of the token or tag before it
	tag      tagInfo // the tag that is being read
	tagKind  tagKind
	brackets int // open in this tag
	hasTags  bool

	depth  int
	tokens int
}

// parsers are reused because most texts are shorter than a parser.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// parseWith converts the panic with which the parser reports a syntax error into an error.
func parseWith[N Node](start parser, parse func(*parser) N) (n N, err error) {
	if !textSize.Allows(len(start.text)) {
		return n, &Error{Message: "longer than " + textSize.String(), Limit: true}
	}
	p := parsers.Get().(*parser)
	*p = start
	defer func() {
		parsers.Put(p)
		switch failure := recover().(type) {
		case nil:
		case *Error:
			err = failure
		default:
			panic(failure)
		}
	}()
	root := parse(p)
	if p.tokens > maxDepth/2 {
		checkHeight(root, maxDepth)
	}
	return root, nil
}

func fail(offset int, message string) {
	panic(&Error{Offset: offset, Message: message})
}

func failTooDeep(offset int) {
	message := fmt.Sprintf("nested or chained deeper than the limit of %d", maxDepth)
	panic(&Error{Offset: offset, Message: message, Limit: true})
}

// checkHeight catches long chains, which are parsed in a loop but walked by recursion.
func checkHeight(n Node, left int) {
	if left < 0 {
		start, _ := n.Pos()
		failTooDeep(start)
	}
	eachChild(n, func(child Node) bool {
		checkHeight(child, left-1)
		return true
	})
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		failTooDeep(p.tok.start)
	}
}

func (p *parser) ascend() { p.depth-- }

func (p *parser) bareExpr() Expr {
	p.next()
	x := p.expr()
	if p.tok.kind != tokenEnd {
		p.expected("the end of the expression")
	}
	return x
}

func (p *parser) template() *Template {
	s := &p.syntax
	s.VariableStart, s.VariableEnd = cmp.Or(s.VariableStart, "{{"), cmp.Or(s.VariableEnd, "}}")
	s.BlockStart, s.BlockEnd = cmp.Or(s.BlockStart, "{%"), cmp.Or(s.BlockEnd, "%}")
	s.CommentStart, s.CommentEnd = cmp.Or(s.CommentStart, "{#"), cmp.Or(s.CommentEnd, "#}")
	p.header()
	t := &Template{span: span{0, len(p.text)}, newlines: finalNewlines(p.text[p.pos:])}
	p.text = p.text[:max(p.pos, len(strings.TrimSuffix(strings.TrimSuffix(p.text, "\n"), "\r")))]
	t.Body = p.body(tagInfo{})
	t.hasTags = p.hasTags
	return t
}

func finalNewlines(text string) int { return len(text) - len(strings.TrimRight(text, "\n")) }

// header reads a first line such as `#jinja2: lstrip_blocks: True, variable_start_string: '[['`.
func (p *parser) header() {
	rest, ok := strings.CutPrefix(p.text, "#jinja2:")
	if !ok {
		return
	}
	line, rest, ok := strings.Cut(rest, "\n")
	if !ok {
		fail(0, `a "#jinja2:" line must end with a newline`)
	}
	for pair := range strings.SplitSeq(line, ",") {
		key, text, _ := strings.Cut(pair, ":")
		x, _ := ParseExpr(text)
		literal, ok := x.(*Literal)
		if !ok || !p.syntax.set(strings.TrimSpace(key), literal.Value) {
			fail(0, `the "#jinja2:" line has a setting that Ansible refuses`)
		}
	}
	p.pos = len(p.text) - len(rest)
}

func (s *Syntax) set(key string, v any) bool {
	on, isBool := v.(bool)
	switch key {
	case "trim_blocks":
		s.NoTrimBlocks = !on
		return isBool
	case "lstrip_blocks":
		s.LstripBlocks = on
		return isBool
	case "keep_trailing_newline", "newline_sequence", "line_statement_prefix", "line_comment_prefix":
		return true
	}
	delimiter := map[string]*string{
		"variable_start_string": &s.VariableStart, "variable_end_string": &s.VariableEnd,
		"block_start_string": &s.BlockStart, "block_end_string": &s.BlockEnd,
		"comment_start_string": &s.CommentStart, "comment_end_string": &s.CommentEnd,
	}[key]
	text, _ := v.(string)
	if delimiter == nil || text == "" {
		return false
	}
	*delimiter = text
	return true
}
