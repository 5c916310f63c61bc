package jinja

import (
	"math/big"
	"slices"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

const (
	// maxRecursion bounds the stack, across macros, includes, nested values and variables
	// that refer to variables. Reaching it uses up the step budget.
	maxRecursion = 4 * maxDepth
	// bytesPerStep is how much text is built or searched for one step.
	bytesPerStep = 16
	// scansPerStep is how many items are scanned in one step.
	scansPerStep = 16
)

// Evaluator computes what ansible-core would, as far as the data is known. An operation that it does not implement
// gives Unknown, and so does one that Python rejects, such as 1 + 'a'.
//
// Its methods are re-entrant, so a Scope may call them, but not safe for concurrent use.
type Evaluator struct {
	// Steps is the budget left. Once it is 0 every result is Unknown.
	Steps int
	// Release is the ansible-core release to imitate, and Native is its jinja2_native setting.
	Release release.Release
	Native  bool
	// Overrides are the plugins that are not Ansible's own.
	Overrides Overrides
	// Risks collects each Undefined with a Cause that is not the result: one in a
	// branch that may not run, or one that comes after the first.
	Risks []Undefined
	// Judge, if set, wraps the evaluation of each condition under and, or and not.
	Judge func(evaluate func() Truth) Truth
	// Plugin, if set, returns a lookup plugin other than vars, or nil if the plugin is not supported.
	Plugin func(name string) Plugin
	// LookupEnv, if set, implements the env lookup.
	LookupEnv func(name string) (string, bool)
	// Include, if set, returns an included template and its Scope, or nil if it is not found.
	Include func(name string) (*Template, Scope)
	// Explain, if set, returns the Cause of an operation that fails on known values.
	Explain func(Fault) any

	depth    int
	searched time.Duration
}

// Overrides are the names of a project's own plugins. They win over those of Ansible and Jinja, and give Unknown.
type Overrides struct{ Filters, Tests, Lookups map[string]bool }

// Plugin implements lookup and query. It receives forced terms, and returns a list of results, a single result, or nil
// for Unknown.
type Plugin func(terms []any) any

// Expr returns the value of x, which may be or hold a Lazy.
func (e *Evaluator) Expr(x Expr, s Scope) any {
	r := newRun(e, s)
	return e.result(r.eval(x))
}

// Template returns the text of t, or the value if t outputs a single value. The value may be or hold a Lazy.
func (e *Evaluator) Template(t *Template, s Scope) any {
	if len(t.Body) == 0 && !t.hasTags {
		return withFinalNewlines("", t.newlines)
	}
	// One allocation for all three, since most templates are a few words.
	all := &struct {
		run   run
		frame frame
		out   output
	}{}
	r := &all.run
	r.Evaluator, r.scope, r.frame, r.out = e, s, &all.frame, &all.out
	r.execTemplate(t)
	v := r.out.value()
	if e.Release.ConvertsText() {
		v = r.converted(t, v)
	}
	if t.newlines > 0 {
		v = r.restoreNewlines(v, t.newlines)
	}
	if r.failure != nil {
		v = *r.failure
	}
	return e.result(v)
}

// Failure runs t and returns the Undefined with a Cause on which it fails, or nil. It is faster than Template, since it
// builds no text. Unless isThorough, it forces no Fallible that cannot fail.
func (e *Evaluator) Failure(t *Template, s Scope, isThorough bool) any {
	r := newRun(e, s)
	r.frame, r.out = new(frame), &output{check: e.EachCause}
	if isThorough {
		r.out.check = func(v any, found func(Undefined)) { e.forceAll(v, found) }
	}
	if r.execTemplate(t); r.failure == nil {
		return nil
	}
	return e.result(*r.failure)
}

// Condition returns the truth of x. If x is certain to fail on an Undefined with a Cause, it returns Maybe and that
// Undefined.
func (e *Evaluator) Condition(x Expr, s Scope) (Truth, *Undefined) {
	v, t := newRun(e, s).test(x)
	if e.Steps <= 0 {
		return Maybe, nil
	}
	if u, ok := caused(v); ok {
		return Maybe, &Undefined{Name: u.Name, Cause: u.Cause}
	}
	return t, nil
}

// Force returns v with no Lazy left in it. An Undefined with a Cause inside v becomes the result.
func (e *Evaluator) Force(v any) any {
	var failure *Undefined
	v, _ = e.forceAll(v, func(u Undefined) {
		if u.Cause != nil {
			e.keep(&failure, u)
		}
	})
	if failure != nil {
		v = *failure
	}
	return e.result(v)
}

// Items returns the items of a list, unforced, or false if v is unknown or not a list.
func (e *Evaluator) Items(v any) ([]any, bool) {
	items, ok := e.force(v).([]any)
	return items, ok
}

// Shallow returns v as a plain value, an Unknown or an Undefined, and leaves the items of a list or mapping unforced.
func (e *Evaluator) Shallow(v any) any { return e.result(e.force(v)) }

// result prepares a value for the caller. An exception becomes a plain Undefined outside its template.
func (e *Evaluator) result(v any) any {
	if e.Steps <= 0 {
		return Unknown{}
	}
	switch v := v.(type) {
	case Undefined:
		v.raised = false
		return v
	case *cell, omitted:
		return v.(Lazy).Force()
	}
	return v
}

func (e *Evaluator) spend(steps int) bool {
	e.Steps = max(0, e.Steps-steps)
	return e.Steps > 0
}

func (e *Evaluator) spendOnText(length int) bool { return e.spend(length / bytesPerStep) }

// enter uses one step and one level of recursion. leave releases the level.
func (e *Evaluator) enter() bool {
	if e.depth >= maxRecursion {
		e.Steps = 0
	}
	if !e.spend(1) {
		return false
	}
	e.depth++
	return true
}

func (e *Evaluator) leave() { e.depth-- }

// resolve forces v just far enough to know whether it is defined.
func (e *Evaluator) resolve(v any) any {
	for {
		lazy, ok := v.(Lazy)
		if !ok {
			return v
		}
		switch lazy.(type) {
		case *cell, omitted, tuple, Indexer, Container, Sizer, Symbol:
			return v
		}
		v = e.forceOnce(lazy)
	}
}

func (e *Evaluator) forceOnce(lazy Lazy) any {
	if !e.enter() {
		return Unknown{}
	}
	defer e.leave()
	return lazy.Force()
}

func (e *Evaluator) unwrap(v any) any {
	for {
		lazy, ok := v.(Lazy)
		if !ok {
			return v
		}
		v = e.forceOnce(lazy)
	}
}

// force returns v as one of the types that operations work on: nil, bool, int64,
// float64, string, []any, *value.Map, Unknown or Undefined. Items stay unforced.
func (e *Evaluator) force(v any) any {
	v = e.unwrap(v)
	switch v := v.(type) {
	case value.Unsafe:
		return string(v)
	case value.Vault, value.Timestamp, *big.Int:
		return Unknown{}
	}
	return v
}

// operand forces v unless it is a Symbol.
func (e *Evaluator) operand(v any) any {
	v = e.resolve(v)
	if _, ok := v.(Symbol); ok {
		return v
	}
	return e.force(v)
}

// forceAll forces v at every depth, copies only what changes, and reports each Undefined.
func (e *Evaluator) forceAll(v any, found func(Undefined)) (forced any, changed bool) {
	return e.forceDeep(v, false, found)
}

func (e *Evaluator) forceDeep(v any, keepsTuples bool, found func(Undefined)) (forced any, changed bool) {
	if !e.enter() {
		return Unknown{}, true
	}
	defer e.leave()
	_, changed = v.(Lazy)
	if v = e.resolve(v); !keepsTuples || !isTuple(v) {
		v = e.unwrap(v)
	}
	switch whole := v.(type) {
	case tuple:
		items, _ := e.forceDeep([]any(whole), true, found)
		if items, ok := items.([]any); ok {
			return tuple(items), true
		}
		return Unknown{}, true
	case Undefined:
		found(whole)
	case string:
		e.spendOnText(len(whole))
	case []any:
		var copied []any
		for i, item := range whole {
			if item, differs := e.forceDeep(item, keepsTuples, found); differs {
				if copied == nil {
					copied = slices.Clone(whole)
				}
				copied[i] = item
			}
		}
		if copied != nil {
			return copied, true
		}
	case *value.Map:
		var copied *value.Map
		for key, item := range whole.All() {
			if item, differs := e.forceDeep(item, keepsTuples, found); differs {
				if copied == nil {
					copied = cloneMap(whole)
				}
				copied.Set(key, item)
			}
		}
		if copied != nil {
			return copied, true
		}
	}
	return v, changed
}

func cloneMap(m *value.Map) *value.Map {
	clone := &value.Map{}
	for key, v := range m.All() {
		clone.Set(key, v)
	}
	return clone
}
