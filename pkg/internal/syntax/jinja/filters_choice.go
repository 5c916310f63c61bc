package jinja

// deferredCall is for the filters that accept an undefined argument. An argument that is a plain lookup cannot raise an
// exception, so it is evaluated only if it is chosen.
func (r *run) deferredCall(x *Filter, subject any) *call {
	c := r.newCall(x, x.Name, subject, x.Args, x.Kwargs, func(arg Expr) any {
		if isPlainLookup(arg) {
			return deferred{r, arg}
		}
		before := len(r.Risks)
		v := r.eval(arg)
		if len(r.Risks) == before || isRaised(v) {
			return v
		}
		held := conditionalArg{r.Evaluator, v, append([]Undefined(nil), r.Risks[before:]...)}
		r.dropRisks(before)
		return held
	})
	c.failure = r.exceptionAmong(append([]any{subject}, c.args...))
	return c
}

func isPlainLookup(x Expr) bool {
	for {
		switch step := x.(type) {
		case *Attr:
			x = step.X
		case *Index:
			if _, ok := step.Key.(*Literal); !ok {
				return false
			}
			x = step.X
		default:
			_, ok := x.(*Name)
			return ok
		}
	}
}

// deferred is an argument that is not evaluated yet.
type deferred struct {
	r *run
	x Expr
}

func (d deferred) Force() any { return d.r.eval(d.x) }

// conditionalArg is an argument whose Risks count only if it is chosen.
type conditionalArg struct {
	e     *Evaluator
	v     any
	risks []Undefined
}

func (h conditionalArg) Force() any {
	h.e.Risks = append(h.e.Risks, h.risks...)
	return h.v
}

// chosen returns a function that evaluates an argument of a deferredCall.
func chosen(arg any) func() any {
	return func() any {
		switch arg.(type) {
		case deferred, conditionalArg:
			return arg.(Lazy).Force()
		}
		return arg
	}
}

// defaultFilter implements the default filter.
func (c *call) defaultFilter(defined Truth) any {
	fallback := c.arg(0, "default_value", "")
	if c.flag(1, "boolean", false) && defined != False {
		_, t := c.truth(c.subject)
		defined = defined.And(t)
	}
	if c.failure != nil {
		return *c.failure
	}
	return c.finish(c.choose(nil, defined, chosen(c.subject), chosen(fallback)))
}

func (c *call) ternary() any {
	then, otherwise, ifNone := c.required(0, "true_val"), c.required(1, "false_val"), c.arg(2, "none_val", nil)
	subject := c.resolve(c.subject)
	if c.failure != nil {
		return *c.failure
	}
	if u, ok := subject.(Undefined); ok {
		c.failure = &u
		return c.failed()
	}
	if ifNone != nil && subject == nil {
		return c.finish(chosen(ifNone)())
	}
	c.assume(ifNone == nil || !isUnknown(subject))
	_, t := c.truth(subject)
	return c.finish(c.choose(nil, t, chosen(then), chosen(otherwise)))
}
