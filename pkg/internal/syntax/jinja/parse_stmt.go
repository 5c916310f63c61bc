package jinja

import (
	"fmt"
	"slices"
)

// body reads statements up to a tag that begins with one of ends, and stops after that keyword.
// With no ends it reads to the end of the text.
func (p *parser) body(opening tagInfo, ends ...string) []Stmt {
	var body []Stmt
	for {
		if text := p.scanText(); text != nil {
			body = append(body, text)
		}
		switch p.tagKind {
		case noTag:
			if ends != nil {
				failUnclosed(opening)
			}
			return body
		case commentTag:
			p.skipComment()
		case variableTag:
			p.next()
			x := p.tuple((*parser).expr)
			body = append(body, &Output{p.endStmt(p.tag), x})
		case blockTag:
			p.next()
			if p.tag.keyword = p.name(); slices.Contains(ends, p.tag.keyword) {
				return body
			}
			if stmt := p.statement(); stmt != nil {
				body = append(body, stmt)
			}
		}
	}
}

func failUnclosed(opening tagInfo) {
	fail(opening.start, fmt.Sprintf("this %q is never ended", opening.keyword))
}

// innerBody ends the current tag and reads the body that follows it.
func (p *parser) innerBody(opening tagInfo, ends ...string) []Stmt {
	p.accept(":")
	p.endStmt(opening)
	return p.body(opening, ends...)
}

// endStmt ends the current tag and returns the span since opening.
func (p *parser) endStmt(opening tagInfo) stmtSpan {
	if p.tok.kind != tokenClose {
		p.expected("the end of the tag")
	}
	p.closeTag(p.tok.end, p.tok.mark)
	return stmtSpan{span{opening.start, p.lastEnd}}
}

// statement returns nil for an empty raw block.
func (p *parser) statement() Stmt {
	p.descend()
	defer p.ascend()
	switch tag := p.tag; tag.keyword {
	case "if":
		return p.ifStmt(tag)
	case "for":
		return p.forStmt(tag)
	case "set":
		return p.setStmt(tag)
	case "macro":
		return p.macroStmt(tag)
	case "call":
		return p.callStmt(tag)
	case "with":
		return p.withStmt(tag)
	case "block", "autoescape":
		return p.blockStmt(tag)
	case "include", "import", "from", "extends":
		return p.includeStmt(tag)
	case "filter":
		x, whole := p.capture(tag, "endfilter")
		return &Output{whole, x}
	case "print":
		x := p.expr()
		return &Output{p.endStmt(tag), x}
	case "do":
		x := p.tuple((*parser).expr)
		return &Do{p.endStmt(tag), x}
	case "break", "continue":
		return &Jump{p.endStmt(tag), tag.keyword == "break"}
	case "raw":
		p.endStmt(tag)
		if text := p.rawText(tag); text != nil {
			return text
		}
	default:
		fail(tag.start, "this tag is unknown or out of place")
	}
	return nil
}

func (p *parser) ifStmt(tag tagInfo) Stmt {
	stmt := &If{Cond: p.tuple((*parser).plainExpr)}
	stmt.Then = p.innerBody(tag, "elif", "else", "endif")
	switch p.tag.keyword {
	case "elif":
		p.descend()
		stmt.Else = []Stmt{p.ifStmt(p.tag)}
		p.ascend()
		stmt.span = span{tag.start, p.lastEnd}
		return stmt
	case "else":
		stmt.Else = p.innerBody(tag, "endif")
	}
	stmt.stmtSpan = p.endStmt(tag)
	return stmt
}

func (p *parser) forStmt(tag tagInfo) Stmt {
	stmt := &For{}
	stmt.Targets, stmt.shape = targets(p.tuple((*parser).primary))
	p.expect("in")
	stmt.X = p.tuple((*parser).plainExpr)
	if p.accept("if") {
		stmt.Filter = p.expr()
	}
	p.accept("recursive")
	stmt.Body = p.innerBody(tag, "else", "endfor")
	if p.tag.keyword == "else" {
		stmt.Else = p.innerBody(tag, "endfor")
	}
	stmt.stmtSpan = p.endStmt(tag)
	return stmt
}

func targets(x Expr) (names []string, s shape) {
	if name, ok := x.(*Name); ok {
		return []string{name.Name}, whole
	}
	list, ok := x.(*List)
	if !ok || !list.tuple {
		start, _ := x.Pos()
		fail(start, "only a name can be assigned to")
	}
	s = unpacked
	for _, item := range list.Items {
		inner, innerShape := targets(item)
		if names = append(names, inner...); innerShape != whole {
			s = nested
		}
	}
	return names, s
}

func (p *parser) setStmt(tag tagInfo) Stmt {
	stmt := &Set{}
	stmt.Targets, stmt.shape = targets(p.tuple((*parser).primary))
	if stmt.shape == whole && p.accept(".") {
		stmt.Attr = p.name()
	}
	if p.accept("=") {
		stmt.X = p.tuple((*parser).expr)
		stmt.stmtSpan = p.endStmt(tag)
	} else {
		stmt.X, stmt.stmtSpan = p.capture(tag, "endset")
	}
	return stmt
}

// capture reads filters and the body that they apply to. All of them span the whole block.
func (p *parser) capture(tag tagInfo, end string) (Expr, stmtSpan) {
	capture := &Capture{}
	x, spans := Expr(capture), []*span{&capture.span}
	for bare := tag.keyword == "filter"; bare || p.accept("|"); bare = false {
		filter := p.filter(tag.start, x)
		x, spans = filter, append(spans, &filter.span)
	}
	capture.Body = p.innerBody(tag, end)
	block := p.endStmt(tag)
	for _, s := range spans {
		*s = block.span
	}
	return x, block
}

func (p *parser) macroStmt(tag tagInfo) Stmt {
	macro := &Macro{Name: p.name()}
	p.expect("(")
	p.parameters(macro)
	macro.Body = p.innerBody(tag, "endmacro")
	macro.stmtSpan = p.endStmt(tag)
	return macro
}

func (p *parser) parameters(macro *Macro) {
	p.commaSeparated(")", func() {
		macro.Params = append(macro.Params, p.name())
		if macro.Defaults != nil || p.tok.text == "=" {
			p.expect("=")
			macro.Defaults = append(macro.Defaults, p.expr())
		}
	})
}

func (p *parser) callStmt(tag tagInfo) Stmt {
	caller := &Macro{Name: "caller"}
	if p.accept("(") {
		p.parameters(caller)
	}
	call := p.expr()
	caller.Body = p.innerBody(tag, "endcall")
	caller.stmtSpan = p.endStmt(tag)
	return &Block{stmtSpan: caller.stmtSpan, Body: []Stmt{caller, &Output{caller.stmtSpan, call}}}
}

func (p *parser) withStmt(tag tagInfo) Stmt {
	names, values := &List{tuple: true}, &List{tuple: true}
	for more := p.tok.kind != tokenClose; more; more = p.accept(",") {
		names.Items = append(names.Items, p.tuple((*parser).primary))
		p.expect("=")
		values.Items = append(values.Items, p.expr())
	}
	values.exprSpan = p.since(tag.start)
	set := &Set{stmtSpan: stmtSpan{values.span}, X: values}
	set.Targets, set.shape = targets(names)
	body := append([]Stmt{set}, p.innerBody(tag, "endwith")...)
	return &Block{stmtSpan: p.endStmt(tag), Body: body}
}

func (p *parser) blockStmt(tag tagInfo) Stmt {
	label := p.tok.text
	p.expr()
	scoped := p.accept("scoped")
	p.accept("required")
	body := p.innerBody(tag, "end"+tag.keyword)
	if p.tok.kind == tokenName {
		p.expect(label)
	}
	if tag.keyword != "block" {
		label = ""
	}
	return &Block{p.endStmt(tag), body, label, scoped}
}

func (p *parser) includeStmt(tag tagInfo) Stmt {
	stmt := &Include{Keyword: tag.keyword, X: p.expr()}
	switch tag.keyword {
	case "include":
		if p.accept("ignore") {
			p.expect("missing")
		}
	case "import":
		p.expect("as")
		stmt.Names = []string{p.name()}
	case "from":
		p.expect("import")
		for more := true; more && p.peek() != "context"; more = p.accept(",") {
			name := p.name()
			if stmt.exported = append(stmt.exported, name); p.accept("as") {
				name = p.name()
			}
			stmt.Names = append(stmt.Names, name)
		}
	}
	stmt.hasContext = tag.keyword == "include" || tag.keyword == "extends"
	if with := p.accept("with"); with || p.accept("without") {
		stmt.hasContext = with
		p.expect("context")
	}
	stmt.stmtSpan = p.endStmt(tag)
	return stmt
}
