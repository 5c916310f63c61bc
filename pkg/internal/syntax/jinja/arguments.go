package jinja

import (
	"math/bits"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// call is one use of a filter, test, method, function or operator. Its helpers return a zero value for a value that is
// unknown, undefined or of the wrong type, and record that for finish. An implementation can therefore be written as if
// all values were known.
type call struct {
	*run
	at      Node
	name    string
	subject any
	args    []any
	kwargs  []keyword

	// usedArgs and usedKwargs have a bit for each argument that was read. An unread one makes the result Unknown.
	usedArgs, usedKwargs uint64
	unknown              bool
	failure              *Undefined
}

type keyword struct {
	name string
	v    any
}

// newCall evaluates the arguments of a call.
func (r *run) newCall(at Node, name string, subject any, args []Expr, kwargs []Kwarg, eval func(Expr) any) *call {
	c := &call{run: r, at: at, name: name, subject: subject}
	for _, arg := range args {
		if star, ok := arg.(*Unary); ok && strings.HasPrefix(star.Op, "*") {
			c.unpack(star.Op, eval(star.X))
		} else {
			c.args = append(c.args, eval(arg))
		}
	}
	for _, kwarg := range kwargs {
		c.kwargs = append(c.kwargs, keyword{kwarg.Name, eval(kwarg.Value)})
	}
	return c
}

func (c *call) unpack(star string, v any) {
	if star == "*" {
		c.args = append(c.args, c.items(v)...)
		return
	}
	for name, v := range c.mapping(v).All() {
		c.kwargs = append(c.kwargs, keyword{c.text(name), v})
	}
}

// defined resolves the subject and the arguments, and reports whether all are defined.
func (c *call) defined() bool {
	check := func(v *any) {
		*v = c.resolve(*v)
		if u, ok := (*v).(Undefined); ok {
			c.keep(&c.failure, u)
		}
	}
	check(&c.subject)
	for i := range c.args {
		check(&c.args[i])
	}
	for i := range c.kwargs {
		check(&c.kwargs[i].v)
	}
	return c.failure == nil
}

// succeeded reports whether no value so far was undefined, unknown or left unread.
func (c *call) succeeded() bool {
	read := bits.OnesCount64(c.usedArgs) + bits.OnesCount64(c.usedKwargs)
	return c.failure == nil && !c.unknown && read >= len(c.args)+len(c.kwargs)
}

// finish returns v if the call succeeded.
func (c *call) finish(v any) any {
	switch {
	case c.failure != nil:
		return c.failed()
	case !c.succeeded():
		return Unknown{}
	}
	return v
}

// failed returns the call's failure. Only in some releases can a later default filter catch it.
func (c *call) failed() Undefined {
	if c.Release.FiltersRaiseOnUndefined() {
		return raise(*c.failure)
	}
	return *c.failure
}

// finishRaising is like finish for an operator, whose failure cannot be caught.
func (c *call) finishRaising(v any) any {
	if c.failure != nil {
		return raise(*c.failure)
	}
	return c.finish(v)
}

// unsupported returns the result of an operation that is not implemented. Such an operation may accept an undefined
// variable, but is assumed not to accept a missing group.
func (c *call) unsupported() any {
	if c.failure != nil && c.failure.Cause != nil {
		return c.failed()
	}
	return Unknown{}
}

// unknownFilter is like unsupported for a filter, which may read any part of its arguments.
func (c *call) unknownFilter() any {
	if c.failure == nil {
		c.EachCause(c.subject, c.risk)
		c.EachCause(c.args, c.risk)
		for _, kwarg := range c.kwargs {
			c.EachCause(kwarg.v, c.risk)
		}
	}
	return c.unsupported()
}

// arg returns the argument at position i or with the given name, or else fallback.
func (c *call) arg(i int, name string, fallback any) any {
	if 0 <= i && i < len(c.args) {
		c.usedArgs |= 1 << i
		return c.args[i]
	}
	for k, kwarg := range c.kwargs {
		if kwarg.name == name {
			c.usedKwargs |= 1 << k
			return kwarg.v
		}
	}
	return fallback
}

// byName is the position of an argument that can only be given by name.
const byName = -1

// required returns Unknown for an argument that is missing.
func (c *call) required(i int, name string) any { return c.arg(i, name, Unknown{}) }

func (c *call) flag(i int, name string, fallback bool) bool {
	return c.truthy(c.arg(i, name, fallback))
}

// takeArgs returns the arguments from position i on.
func (c *call) takeArgs(i int) []any {
	i = min(i, len(c.args))
	rest := c.args[i:]
	c.args = c.args[:i:i]
	return rest
}

func (c *call) takeKwargs() []keyword {
	all := c.kwargs
	c.kwargs = nil
	return all
}

// assume makes the result Unknown unless ok.
func (c *call) assume(ok bool) bool {
	c.unknown = c.unknown || !ok
	return ok
}

func (c *call) sure(t Truth) bool { return c.assume(t != Maybe) && t == True }

// note records a forced value that is undefined or unknown.
func (c *call) note(v any) {
	switch v := v.(type) {
	case Undefined:
		c.keep(&c.failure, v)
	case Unknown:
		c.unknown = true
	}
}

// known forces v, and returns Unknown instead of an Undefined so that it is recorded only once.
func (c *call) known(v any) any {
	v = c.force(v)
	c.note(v)
	if _, ok := v.(Undefined); ok {
		return Unknown{}
	}
	return v
}

func as[T any](c *call, v any) T {
	typed, ok := c.known(v).(T)
	c.assume(ok)
	return typed
}

func (c *call) mapping(v any) *value.Map {
	m := as[*value.Map](c, v)
	if !c.assume(c.spend(m.Len())) {
		return nil
	}
	return m
}

func (c *call) text(v any) string {
	s := as[string](c, v)
	if !c.assume(c.spendOnText(len(s))) {
		return ""
	}
	return s
}

func (c *call) integer(v any) int64 {
	n, ok := asInteger(c.known(v))
	c.assume(ok)
	return n
}

func (c *call) truthy(v any) bool {
	v, t := c.truth(v)
	if u, ok := v.(Undefined); ok {
		c.note(Undefined{Name: u.Name, Cause: u.Cause})
	}
	return c.sure(t)
}

// str is Python's str(v).
func (c *call) str(v any) string {
	var t text
	c.write(&t, v)
	return as[string](c, t.value())
}

// key returns v as the key of a mapping.
func (c *call) key(v any) any {
	switch v = c.known(v); v.(type) {
	case nil, bool, int64, float64, string:
		return v
	}
	c.assume(false)
	return nil
}

// items returns what a loop over v yields. The caller must not change the list.
func (c *call) items(v any) []any {
	var items []any
	switch v := c.known(v).(type) {
	case []any:
		items = v
	case *value.Map:
		for key := range c.mapping(v).All() {
			items = append(items, key)
		}
	case string:
		if c.spend(len(v)) {
			for _, r := range v {
				items = append(items, string(r))
			}
		}
	default:
		c.assume(false)
	}
	if !c.assume(c.spend(len(items))) {
		return nil
	}
	return items
}

func pairsOf(m *value.Map) []any {
	pairs := make([]any, 0, m.Len())
	for key, v := range m.All() {
		pairs = append(pairs, tuple{key, v})
	}
	return pairs
}

// mapped returns a new list with f applied to each item.
func mapped[T any](items []T, f func(T) any) []any {
	results := make([]any, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// ignoresUndefined is for a test or a filter that only checks the type of its subject. It does not fail on an
// undefined subject in the releases that use Jinja's own StrictUndefined.
func (c *call) ignoresUndefined() bool {
	return c.Release.FiltersRaiseOnUndefined() && !c.failure.raised && len(c.args)+len(c.kwargs) == 0
}
