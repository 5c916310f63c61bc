// Package jinja parses Jinja2 as Ansible configures it, and evaluates it over partly known data.
package jinja

// Node is an expression, a statement or a template.
type Node interface {
	// Pos returns byte offsets into the parsed text; end is just past the last byte.
	Pos() (start, end int)
}

// Expr is a node that has a value.
type Expr interface {
	Node
	expr()
}

// Stmt is a node of a template's body. Its span includes its tags.
type Stmt interface {
	Node
	stmt()
}

type span struct{ start, end int }

func (s span) Pos() (start, end int) { return s.start, s.end }

type exprSpan struct{ span }

func (exprSpan) expr() {}

type stmtSpan struct{ span }

func (stmtSpan) stmt() {}

// Name is a variable.
type Name struct {
	exprSpan
	Name string
}

// Literal is a string, a number, a boolean or none. A string's span includes its quotes.
type Literal struct {
	exprSpan
	Value any
}

// List is a list or a tuple.
type List struct {
	exprSpan
	Items []Expr
	tuple bool
}

// Dict is {key: value}.
type Dict struct {
	exprSpan
	Keys, Values []Expr
}

// Attr is X.Name.
type Attr struct {
	exprSpan
	X         Expr
	Name      string
	NameStart int
}

// Index is X[Key], and also X.0.
type Index struct {
	exprSpan
	X, Key Expr
}

// Slice is X[Low:High:Step]. A part that is left out is nil.
type Slice struct {
	exprSpan
	X, Low, High, Step Expr
}

// Kwarg is an argument given by name.
type Kwarg struct {
	Name  string
	Value Expr
}

// Call is Func(Args, Kwargs).
type Call struct {
	exprSpan
	Func   Expr
	Args   []Expr
	Kwargs []Kwarg
}

// Filter is X | Name(Args, Kwargs). Name has "ansible.builtin." removed.
type Filter struct {
	exprSpan
	X      Expr
	Name   string
	Args   []Expr
	Kwargs []Kwarg
}

// Test is X is [not] Name(Args, Kwargs). Name has "ansible.builtin." removed.
type Test struct {
	exprSpan
	X      Expr
	Name   string
	Args   []Expr
	Kwargs []Kwarg
	Not    bool
}

// Unary is "not", "-" or "+", or among arguments "*" or "**".
type Unary struct {
	exprSpan
	Op string
	X  Expr
}

// Binary is X Op Y. A chain such as a < b < c is read as a < b and b < c.
type Binary struct {
	exprSpan
	Op   string
	X, Y Expr
	// chained is set when X belongs to the comparison before, so that it is walked once.
	chained bool
}

// Cond is Then if If else Else. Else may be nil.
type Cond struct {
	exprSpan
	If, Then, Else Expr
}

// Capture is the text of a {% set %} or {% filter %} block.
type Capture struct {
	exprSpan
	Body []Stmt
}

// Template is a parsed text.
type Template struct {
	span
	Body []Stmt
	// hasTags distinguishes a text that has only comments from an empty one.
	hasTags bool
	// newlines counts the text's trailing newlines. Jinja drops the last, and Ansible puts it back.
	newlines int
}

// Text is literal output, after whitespace control and with every line ending as "\n".
type Text struct {
	stmtSpan
	Value string
}

// Output is {{ X }}, or a {% filter %} block.
type Output struct {
	stmtSpan
	X Expr
}

// If is {% if %}. An elif is an If that is the only statement in Else.
type If struct {
	stmtSpan
	Cond       Expr
	Then, Else []Stmt
}

// shape says how a value is unpacked into the targets of an assignment.
type shape uint8

const (
	whole    shape = iota // a
	unpacked              // a, b
	nested                // a, (b, c)
)

// For is {% for Targets in X if Filter %}. Filter may be nil.
type For struct {
	stmtSpan
	Targets    []string
	X, Filter  Expr
	Body, Else []Stmt
	shape      shape
}

// Set is {% set Targets = X %}. For ns.name = X, Targets holds ns and Attr is name.
type Set struct {
	stmtSpan
	Targets []string
	Attr    string
	X       Expr
	shape   shape
}

// Macro is {% macro Name(Params) %}. Defaults belong to the last Params.
type Macro struct {
	stmtSpan
	Name     string
	Params   []string
	Defaults []Expr
	Body     []Stmt
}

// Include is {% include %}, {% import %}, {% from %} or {% extends %}, depending on Keyword.
type Include struct {
	stmtSpan
	Keyword string
	X       Expr
	// Names are the variables that an import defines.
	Names []string
	// exported are the names that those of a from have in the imported template.
	exported []string
	// hasContext is set if the other template sees the variables of this one.
	hasContext bool
}

// Block is a body with variables of its own: with, block, autoescape or call.
// The variables of a with come first as a Set, and the body of a call as a Macro named caller.
type Block struct {
	stmtSpan
	Body []Stmt
	// Name is set for a {% block %}. Only one that is Scoped sees the variables of the loops and blocks around it.
	Name   string
	Scoped bool
}

// Do is {% do X %}.
type Do struct {
	stmtSpan
	X Expr
}

// Jump is {% break %} or {% continue %}.
type Jump struct {
	stmtSpan
	Break bool
}
