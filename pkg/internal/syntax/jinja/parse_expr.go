package jinja

import "strings"

// since returns the span from start to the end of the last token read.
func (p *parser) since(start int) exprSpan { return exprSpan{span{start, p.lastEnd}} }

func (p *parser) expr() Expr {
	p.descend()
	start := p.tok.start
	x := p.plainExpr()
	for p.accept("if") {
		cond := &Cond{Then: x, If: p.plainExpr()}
		if p.accept("else") {
			cond.Else = p.expr()
		}
		cond.exprSpan = p.since(start)
		x = cond
	}
	p.ascend()
	return x
}

// plainExpr is an expression without an inline if.
func (p *parser) plainExpr() Expr { return p.binary(bindsOr) }

// How tightly operators bind. Unlike Python's, Jinja's ** groups to the left.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsComparison
	bindsSum
	bindsConcat
	bindsProduct
	bindsPower
)

func (p *parser) operator() (op string, binds int) {
	switch op = p.tok.text; op {
	case "or":
		binds = bindsOr
	case "and":
		binds = bindsAnd
	case "==", "!=", "<", "<=", ">", ">=", "in":
		binds = bindsComparison
	case "not":
		if p.peek() == "in" {
			return "not in", bindsComparison
		}
	case "+", "-":
		binds = bindsSum
	case "~":
		binds = bindsConcat
	case "*", "/", "//", "%":
		binds = bindsProduct
	case "**":
		binds = bindsPower
	}
	return op, binds
}

func (p *parser) binary(weakest int) Expr {
	start := p.tok.start
	x := p.negation(weakest)
	var compared Expr // the right side of the comparison before
	var comparedStart int
	for {
		op, binds := p.operator()
		if binds < weakest {
			return x
		}
		p.accept("not")
		p.next()
		yStart := p.tok.start
		y := p.binary(binds + 1)
		if binds == bindsComparison && compared != nil {
			link := &Binary{exprSpan: p.since(comparedStart), Op: op, X: compared, Y: y, chained: true}
			x = &Binary{exprSpan: p.since(start), Op: "and", X: x, Y: link}
		} else {
			x = &Binary{exprSpan: p.since(start), Op: op, X: x, Y: y}
		}
		if binds == bindsComparison {
			compared, comparedStart = y, yStart
		}
	}
}

func (p *parser) negation(weakest int) Expr {
	start := p.tok.start
	if weakest > bindsNot || !p.accept("not") {
		return p.filters(start, p.signed())
	}
	p.descend()
	x := p.binary(bindsNot)
	p.ascend()
	return &Unary{p.since(start), "not", x}
}

func (p *parser) signed() Expr {
	start, op := p.tok.start, p.tok.text
	if op != "-" && op != "+" {
		return p.postfix(start, p.primary())
	}
	p.descend()
	p.next()
	x := p.signed()
	p.ascend()
	return &Unary{p.since(start), op, x}
}

func (p *parser) primary() Expr {
	tok := p.tok
	switch tok.kind {
	case tokenName:
		p.next()
		return nameOrConstant(tok)
	case tokenInteger, tokenFloat:
		p.next()
		return &Literal{exprSpan{tok.span}, tok.number()}
	case tokenString:
		var adjacent []string
		for ; p.tok.kind == tokenString; p.next() {
			adjacent = append(adjacent, p.stringValue())
		}
		return &Literal{p.since(tok.start), strings.Join(adjacent, "")}
	}
	switch {
	case p.accept("("):
		return p.parenthesized(tok.start)
	case p.accept("["):
		list := &List{}
		p.commaSeparated("]", func() { list.Items = append(list.Items, p.expr()) })
		list.exprSpan = p.since(tok.start)
		return list
	case p.accept("{"):
		return p.dict(tok.start)
	}
	p.expected("an expression")
	return nil
}

func nameOrConstant(tok token) Expr {
	switch tok.text {
	case "true", "True":
		return &Literal{exprSpan{tok.span}, true}
	case "false", "False":
		return &Literal{exprSpan{tok.span}, false}
	case "none", "None":
		return &Literal{exprSpan{tok.span}, nil}
	}
	return &Name{exprSpan{tok.span}, tok.text}
}

func (p *parser) commaSeparated(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.accept(",") {
			p.expect(closer)
			return
		}
	}
}

func (p *parser) parenthesized(start int) Expr {
	if p.accept(")") {
		return &List{exprSpan: p.since(start), tuple: true}
	}
	x := p.tuple((*parser).expr)
	p.expect(")")
	if list, ok := x.(*List); ok && list.tuple {
		list.exprSpan = p.since(start)
	}
	return x
}

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func(*parser) Expr) Expr {
	start := p.tok.start
	x := item(p)
	if p.tok.text != "," {
		return x
	}
	items := []Expr{x}
	for p.accept(",") && p.tok.kind != tokenClose && p.tok.text != ")" && p.tok.text != "in" {
		items = append(items, item(p))
	}
	return &List{p.since(start), items, true}
}

func (p *parser) dict(start int) Expr {
	dict := &Dict{}
	p.commaSeparated("}", func() {
		dict.Keys = append(dict.Keys, p.expr())
		p.expect(":")
		dict.Values = append(dict.Values, p.expr())
	})
	dict.exprSpan = p.since(start)
	return dict
}

func (p *parser) postfix(start int, x Expr) Expr {
	for {
		switch {
		case p.accept("."):
			x = p.attribute(start, x)
		case p.accept("["):
			x = p.subscript(start, x)
		case p.tok.text == "(":
			x = p.call(start, x)
		default:
			return x
		}
	}
}

func (p *parser) attribute(start int, x Expr) Expr {
	if p.tok.kind == tokenInteger {
		key := p.primary()
		return &Index{p.since(start), x, key}
	}
	nameStart := p.tok.start
	name := p.name()
	return &Attr{p.since(start), x, name, nameStart}
}

func (p *parser) subscript(start int, x Expr) Expr {
	var low Expr
	if p.tok.text == "]" {
		low = &List{exprSpan: p.since(p.lastEnd), tuple: true}
	} else if p.tok.text != ":" {
		low = p.tuple((*parser).expr)
	}
	if !p.accept(":") {
		p.expect("]")
		return &Index{p.since(start), x, low}
	}
	slice := &Slice{X: x, Low: low}
	if p.tok.text != "]" && p.tok.text != ":" {
		slice.High = p.expr()
	}
	if p.accept(":") && p.tok.text != "]" {
		slice.Step = p.expr()
	}
	p.expect("]")
	slice.exprSpan = p.since(start)
	return slice
}

func (p *parser) call(start int, callee Expr) Expr {
	args, kwargs := p.arguments()
	return &Call{p.since(start), callee, args, kwargs}
}

// arguments reads a list in parentheses, if there is one.
func (p *parser) arguments() (args []Expr, kwargs []Kwarg) {
	if !p.accept("(") {
		return nil, nil
	}
	p.commaSeparated(")", func() {
		tok := p.tok
		switch {
		case p.accept("*") || p.accept("**"):
			x := p.expr()
			args = append(args, &Unary{p.since(tok.start), tok.text, x})
		case tok.kind == tokenName && p.peek() == "=":
			p.next()
			p.next()
			kwargs = append(kwargs, Kwarg{tok.text, p.expr()})
		case kwargs != nil:
			p.expected("an argument with a name")
		default:
			args = append(args, p.expr())
		}
	})
	return args, kwargs
}

func (p *parser) filters(start int, x Expr) Expr {
	for {
		switch {
		case p.accept("|"):
			x = p.filter(start, x)
		case p.accept("is"):
			x = p.test(start, x)
		case p.tok.text == "(":
			x = p.call(start, x)
		default:
			return x
		}
	}
}

func (p *parser) filter(start int, x Expr) *Filter {
	name := p.pluginName()
	args, kwargs := p.arguments()
	return &Filter{p.since(start), x, name, args, kwargs}
}

func (p *parser) test(start int, x Expr) Expr {
	test := &Test{X: x, Not: p.accept("not")}
	test.Name = p.pluginName()
	switch tok := p.tok; {
	case tok.text == "(":
		test.Args, test.Kwargs = p.arguments()
	case tok.text == "is":
		fail(tok.start, "tests cannot be chained")
	case tok.text == "and" || tok.text == "or" || tok.text == "else":
	case tok.kind == tokenName || tok.kind >= tokenString || tok.text == "[" || tok.text == "{":
		test.Args = []Expr{p.postfix(tok.start, p.primary())}
	}
	test.exprSpan = p.since(start)
	return test
}

func (p *parser) pluginName() string {
	parts := []string{p.name()}
	for p.accept(".") {
		parts = append(parts, p.name())
	}
	return ShortName(strings.Join(parts, "."))
}
