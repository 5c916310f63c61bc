package jinja

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func (r *run) call(x *Call) any {
	switch callee := x.Func.(type) {
	case *Attr:
		return r.callMethod(x, callee)
	case *Name:
		v, isLocal := r.local(callee.Name)
		if m, ok := v.(*macro); ok && m.run == r {
			return r.callMacro(m, r.newCall(x, m.Name, nil, x.Args, x.Kwargs, r.passed))
		}
		if !isLocal {
			return r.newCall(x, callee.Name, nil, x.Args, x.Kwargs, r.passed).function()
		}
		r.forgetLocals() // a recursive loop, or a macro that is not available
	}
	c := r.newCall(x, "", r.eval(x.Func), x.Args, x.Kwargs, r.eval)
	c.defined()
	return c.unfollowed()
}

// unfollowed returns the result of code that is not available, such as an imported macro. That code may change its
// arguments.
func (c *call) unfollowed() any {
	if holdsCell(c.args) || holdsCell(mapped(c.kwargs, func(k keyword) any { return k.v })) {
		c.forgetLocals()
	}
	return c.unsupported()
}

func (c *call) function() any {
	if c.name == "lookup" || c.name == "query" || c.name == "q" {
		return c.lookup()
	}
	if !c.defined() {
		return c.failed()
	}
	switch c.name {
	case "range":
		return c.finish(c.numbers())
	case "dict":
		return c.finish(c.fill(&value.Map{}))
	case "namespace":
		return c.finish(&namespace{c.here(), c.fill(&value.Map{})})
	case "undef":
		return Undefined{Name: c.name}
	}
	return c.unfollowed()
}

// maxRange is the longest range that Jinja's sandbox allows.
const maxRange = 100_000

func (c *call) numbers() any {
	start, stop, step := int64(0), c.integer(c.required(0, "")), c.integer(c.arg(2, "", int64(1)))
	if len(c.args) > 1 {
		start, stop = stop, c.integer(c.required(1, ""))
	}
	count := (float64(stop) - float64(start)) / float64(step)
	if c.unknown || step == 0 || count > maxRange || max(start, stop, step) > 1<<53 || min(start, stop, step) < -1<<53 {
		return Unknown{}
	}
	numbers := []any{}
	for n := start; (step > 0 && n < stop || step < 0 && n > stop) && c.spend(1); n += step {
		numbers = append(numbers, n)
	}
	return numbers
}

func (c *call) lookup() any {
	plugin := ShortName(c.text(c.required(0, "")))
	wantsList := c.flag(byName, "wantlist", false) || c.name != "lookup"
	strict := c.text(c.arg(byName, "errors", "strict")) == "strict"
	risks := len(c.Risks)
	v := c.lookupResults(plugin, c.takeArgs(1))
	if results, ok := v.([]any); ok && !wantsList {
		v = c.joinResults(results)
	}
	v = c.finish(v)
	if _, failed := v.(Undefined); !strict && (failed || len(c.Risks) > risks) {
		c.dropRisks(risks)
		return Unknown{}
	}
	if u, failed := v.(Undefined); failed && c.Release.FiltersRaiseOnUndefined() {
		return raise(u)
	}
	return v
}

// lookupResults returns a plugin's list of results, an Unknown or an Undefined.
func (c *call) lookupResults(name string, terms []any) any {
	if c.Overrides.Lookups[name] {
		name = ""
	}
	if name == "vars" {
		return mapped(terms, c.lookupVariable)
	}
	if name == "env" && c.LookupEnv != nil {
		return mapped(terms, c.lookupEnv)
	}
	var plugin Plugin
	if c.Plugin != nil {
		plugin = c.Plugin(name)
	}
	note := func(u Undefined) { c.note(u) }
	if plugin == nil { // Its terms may be whole dictionaries, in which only failures matter.
		c.EachCause(terms, note)
	} else {
		terms = mapped(terms, func(term any) any {
			term, _ = c.forceAll(term, note)
			return term
		})
	}
	if c.failure != nil && (c.failure.Cause == nil || name == "first_found" && c.Explain != nil) {
		// Some plugins, such as first_found, skip an undefined term.
		c.failure, c.unknown = nil, true
	}
	if !c.succeeded() || plugin == nil {
		return Unknown{}
	}
	switch v := c.force(plugin(terms)).(type) {
	case nil:
		return Unknown{}
	case []any, Unknown, Undefined:
		return v
	default:
		return []any{v}
	}
}

func (c *call) lookupVariable(term any) any {
	name, ok := c.known(term).(string)
	if !c.assume(ok) {
		return Unknown{}
	}
	if len(c.kwargs) == 0 {
		return c.outerVariable(name)
	}
	v, defined := c.guard(func() any { return c.outerVariable(name) })
	return c.pick(defined, v, c.arg(byName, "default", v))
}

// pick is like choose, for values that are already evaluated.
func (r *run) pick(t Truth, then, otherwise any) any {
	return r.choose(nil, t, func() any { return then }, func() any { return otherwise })
}

// joinResults combines a plugin's results as lookup does.
func (c *call) joinResults(results []any) any {
	if len(results) == 1 {
		return results[0]
	}
	results = mapped(results, c.known)
	if len(results) == 0 || slices.ContainsFunc(results, func(v any) bool { return !isText(v) }) {
		return results
	}
	return c.join(results, ",")
}

// macro is a Macro with the variables around its definition.
type macro struct {
	*Macro
	run   *run
	frame *frame
	scope Scope
}

func (*macro) Force() any { return Unknown{} }

func (*macro) Index(any, Node) (any, bool) { return Unknown{}, true }

func (r *run) callMacro(m *macro, c *call) (v any) {
	if u := r.exceptionAmong(c.args); u != nil {
		return *u
	}
	caller, hasCaller := r.local("caller")
	outer := r.scope
	v, r.scope = Unknown{}, m.scope
	r.descend(m.Macro, m.frame, func() {
		if hasCaller {
			r.bind("caller", caller)
		}
		for i, param := range m.Params {
			r.bind(param, r.parameter(m, c, i))
		}
		r.bind("varargs", tuple(c.takeArgs(len(m.Params))))
		r.bind("kwargs", Unknown{})
		v = r.render(c.at, m.Body)
	})
	r.scope = outer
	return c.finish(v)
}

func (r *run) parameter(m *macro, c *call, i int) any {
	v := c.arg(i, m.Params[i], omitted{})
	if _, missing := v.(omitted); !missing || i < len(c.args) {
		return v
	}
	if c.unknown {
		return Unknown{}
	}
	if d := i - (len(m.Params) - len(m.Defaults)); d >= 0 {
		return r.stored(m.Defaults[d])
	}
	return Undefined{Name: m.Params[i]}
}
