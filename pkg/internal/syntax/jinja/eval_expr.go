package jinja

import "github.com/invcheck/invcheck/pkg/internal/syntax/value"

func (r *run) eval(x Expr) any {
	if !r.enter() {
		return Unknown{}
	}
	v := r.evalNode(x)
	r.leave()
	if r.storing && buildsValue(x) {
		return r.built(v)
	}
	return v
}

func (r *run) evalNode(x Expr) any {
	switch x := x.(type) {
	case *Literal:
		return x.Value
	case *Name:
		return r.variable(x.Name)
	case *List:
		v := r.list(x.Items)
		if items, ok := v.([]any); ok && x.tuple {
			return tuple(items)
		}
		return v
	case *Dict:
		return r.dict(x)
	case *Attr:
		return r.attribute(r.eval(x.X), x.Name, x)
	case *Index:
		return r.subscript(x)
	case *Slice:
		return r.slice(x)
	case *Call:
		return r.call(x)
	case *Filter:
		older := r.cells
		return r.pin(r.filter(x), older)
	case *Test:
		return r.evalTest(x)
	case *Unary:
		return r.unary(x)
	case *Binary:
		if x.Op == "and" || x.Op == "or" {
			v, _ := r.logic(x, func(y Expr) (any, Truth) { return r.eval(y), Maybe })
			return v
		}
		return r.binary(x)
	case *Cond:
		return r.inlineIf(x)
	case *Capture:
		return r.render(x, x.Body)
	}
	return Unknown{}
}

// list evaluates a list. Like Ansible, it keeps an undefined item, but fails on an exception.
func (r *run) list(xs []Expr) any {
	items := make([]any, len(xs))
	for i, x := range xs {
		items[i] = r.eval(x)
	}
	if u := r.exceptionAmong(items); u != nil {
		return *u
	}
	return items
}

func (r *run) exceptionAmong(values []any) *Undefined {
	var kept *Undefined
	for _, v := range values {
		if isRaised(v) {
			r.keep(&kept, v.(Undefined))
		}
	}
	return kept
}

func (r *run) dict(x *Dict) any {
	c, m := call{run: r}, &value.Map{}
	for i, keyExpr := range x.Keys {
		key, v := c.key(r.eval(keyExpr)), r.eval(x.Values[i])
		if isRaised(v) {
			c.note(v)
		}
		m.Set(key, v)
	}
	return c.finishRaising(m)
}

// test evaluates x as a condition. The value is what x would pass to a filter.
func (r *run) test(x Expr) (any, Truth) {
	if !r.enter() {
		return Unknown{}, Maybe
	}
	defer r.leave()
	switch x := x.(type) {
	case *Unary:
		if x.Op == "not" {
			v, t := r.test(x.X)
			return negated(v, t), t.Not()
		}
	case *Binary:
		if x.Op == "and" || x.Op == "or" {
			return r.logic(x, r.test)
		}
	}
	if r.Judge == nil {
		return r.truth(r.eval(x))
	}
	return r.judged(x)
}

func (r *run) judged(x Expr) (any, Truth) {
	v, found := any(Unknown{}), Maybe
	t := r.Judge(func() Truth {
		v, found = r.truth(r.eval(x))
		return found
	})
	if _, failed := caused(v); failed {
		return v, Maybe
	}
	if t != found {
		v = truthValue(t)
	}
	return v, t
}

// truth returns v, forced only as far as needed to test it, and its truth value.
func (e *Evaluator) truth(v any) (any, Truth) {
	v = e.resolve(v)
	if sizer, ok := v.(Sizer); ok {
		if n, ok := sizer.Len(); ok {
			_, t := e.truth(n)
			return v, t
		}
	}
	switch forced := e.force(v).(type) {
	case nil:
		return v, False
	case bool:
		return v, TruthOf(forced)
	case int64:
		return v, TruthOf(forced != 0)
	case float64:
		return v, TruthOf(forced != 0)
	case string:
		return v, TruthOf(forced != "")
	case []any:
		return v, TruthOf(len(forced) > 0)
	case *value.Map:
		return v, TruthOf(forced.Len() > 0)
	case Undefined:
		return raise(forced), Maybe
	case Unknown:
		if forced.minLength() > 0 {
			return v, True
		}
	}
	return v, Maybe
}

func truthValue(t Truth) any {
	if t == Maybe {
		return Unknown{}
	}
	return t == True
}

// negated returns "not v", given the truth of v.
func negated(v any, t Truth) any {
	if u, ok := v.(Undefined); ok {
		return u
	}
	return truthValue(t.Not())
}

// logic evaluates "and" or "or". It calls right to evaluate the right side.
func (r *run) logic(x *Binary, right func(Expr) (any, Truth)) (any, Truth) {
	decisive := TruthOf(x.Op == "or")
	left, t := r.test(x.X)
	switch t {
	case decisive:
		return left, t
	case decisive.Not():
		return right(x.Y)
	}
	var v any
	r.maybeRun(func() {
		v, t = right(x.Y)
		v = r.resolve(v)
	})
	r.eachFailure(v, r.risk)
	if u, ok := caused(left); ok {
		return u, Maybe
	}
	if v == any(decisive == True) {
		return v, decisive
	}
	if t == decisive {
		return Unknown{}, t
	}
	return Unknown{}, Maybe
}

func (r *run) inlineIf(x *Cond) any {
	otherwise := func() any {
		if x.Else == nil {
			return omitted{}
		}
		return r.eval(x.Else)
	}
	cond, t := r.test(x.If)
	return r.choose(cond, t, func() any { return r.eval(x.Then) }, otherwise)
}

// choose evaluates the branch that a condition selects, or both if the condition is unknown.
func (r *run) choose(cond any, t Truth, then, otherwise func() any) any {
	switch t {
	case True:
		return then()
	case False:
		return otherwise()
	}
	var a, b any
	r.maybeRun(func() { a = then() })
	r.maybeRun(func() { b = otherwise() })
	v := r.either(a, b)
	if u, ok := caused(cond); ok {
		return u
	}
	return v
}
