package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/value"
)

func (r *run) unary(x *Unary) any {
	if x.Op == "not" {
		return negated(r.truth(r.eval(x.X)))
	}
	c := call{run: r}
	v := c.known(r.eval(x.X))
	if f, ok := v.(float64); ok && x.Op == "-" {
		return -f
	}
	if x.Op != "-" && x.Op != "+" {
		return c.finish(Unknown{})
	}
	return c.finishRaising(arithmetic(x.Op, int64(0), v))
}

func (r *run) binary(x *Binary) any {
	c := call{run: r}
	a, b := r.resolve(r.eval(x.X)), r.resolve(r.eval(x.Y))
	if u := r.failureAmong(a, b); u != nil {
		return raise(*u)
	}
	if list, ok := x.Y.(*List); x.Op == "%" && ok && list.tuple {
		return c.finishRaising(c.printf(c.text(a), c.items(b)))
	}
	return c.finishRaising(c.operate(x.Op, a, b))
}

func (c *call) operate(op string, a, b any) any {
	switch op {
	case "==":
		return truthValue(c.equal(a, b))
	case "!=":
		return truthValue(c.equal(a, b).Not())
	case "in":
		return truthValue(c.contains(b, a))
	case "not in":
		return truthValue(c.contains(b, a).Not())
	case "<", "<=", ">", ">=":
		return holds(op, c.compare(a, b))
	case "~":
		return c.concat(a, b)
	}
	a, b = c.force(a), c.force(b)
	if op == "+" && (isText(a) && (isText(b) || isUnknown(b)) || isUnknown(a) && isText(b)) {
		return c.concat(a, b)
	}
	c.note(a)
	c.note(b)
	switch a := a.(type) {
	case string:
		return c.operateOnText(op, a, b)
	case []any:
		return c.operateOnList(op, a, b)
	}
	return arithmetic(op, a, b)
}

func isText(v any) bool {
	u, _ := v.(Unknown)
	_, isString := v.(string)
	return isString || u.Parts != nil
}

func (c *call) concat(a, b any) any {
	var t text
	c.write(&t, a)
	c.write(&t, b)
	return t.value()
}

func (c *call) operateOnText(op, a string, b any) any {
	if _, mayBeTuple := b.([]any); op == "%" && !mayBeTuple {
		return c.printf(a, []any{b})
	}
	if n := c.repeats(op, b); c.assume(c.spendOnText(len(a)*n) && op == "*") {
		return strings.Repeat(a, n)
	}
	return Unknown{}
}

func (c *call) operateOnList(op string, a []any, b any) any {
	if b, ok := b.([]any); ok && op == "+" && c.spend(len(a)+len(b)) {
		return append(slices.Clip(slices.Clone(a)), b...)
	}
	if n := c.repeats(op, b); c.assume(c.spend(len(a)*n) && op == "*") {
		return slices.Repeat(a, n)
	}
	return Unknown{}
}

// repeats returns the count of a repetition, capped so that sizes cannot overflow.
func (c *call) repeats(op string, count any) int {
	if op != "*" {
		return 0
	}
	n := c.integer(count)
	if !c.assume(n <= math.MaxInt32) {
		return 0
	}
	return int(max(0, n))
}

func asInteger(v any) (int64, bool) {
	if b, ok := v.(bool); ok {
		if b {
			return 1, true
		}
		return 0, true
	}
	n, ok := v.(int64)
	return n, ok
}

func asFloat(v any) (float64, bool) {
	if n, ok := asInteger(v); ok {
		return float64(n), true
	}
	f, ok := v.(float64)
	return f, ok
}

func arithmetic(op string, a, b any) any {
	m, aIsInteger := asInteger(a)
	n, bIsInteger := asInteger(b)
	if aIsInteger && bIsInteger && op != "/" {
		return integerArithmetic(op, m, n)
	}
	x, aIsNumber := asFloat(a)
	y, bIsNumber := asFloat(b)
	switch {
	case !aIsNumber || !bIsNumber:
	case op == "+":
		return x + y
	case op == "-":
		return x - y
	case op == "*":
		return x * y
	case op == "/" && y != 0:
		return x / y
	}
	return Unknown{}
}

// integerArithmetic gives Unknown for a result past 64 bits.
func integerArithmetic(op string, m, n int64) any {
	x, y := big.NewInt(m), big.NewInt(n)
	switch {
	case op == "+":
		x.Add(x, y)
	case op == "-":
		x.Sub(x, y)
	case op == "*":
		x.Mul(x, y)
	case op == "**" && 0 <= n && n < 64:
		x.Exp(x, y, nil)
	case op == "%" && n != 0:
		return flooredRemainder(m, n)
	case op == "//" && n != 0:
		x.Quo(x.Sub(x, big.NewInt(flooredRemainder(m, n))), y)
	default:
		return Unknown{}
	}
	if !x.IsInt64() {
		return Unknown{}
	}
	return x.Int64()
}

func flooredRemainder(m, n int64) int64 {
	rest := m % n
	if rest != 0 && (rest < 0) != (n < 0) {
		return rest + n
	}
	return rest
}

func holds(op string, order int) bool {
	switch op {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	}
	return order >= 0
}

func compareNumbers(a, b any) (order int, ok bool) {
	m, aIsInteger := asInteger(a)
	n, bIsInteger := asInteger(b)
	if aIsInteger && bIsInteger {
		return cmp.Compare(m, n), true
	}
	x, aIsNumber := asFloat(a)
	y, bIsNumber := asFloat(b)
	return cmp.Compare(x, y), aIsNumber && bIsNumber && !math.IsNaN(x) && !math.IsNaN(y)
}

func (c *call) compare(a, b any) int {
	if !c.assume(c.enter()) {
		return 0
	}
	defer c.leave()
	a, b = c.known(a), c.known(b)
	switch a := a.(type) {
	case string:
		c.spendOnText(len(a))
		return strings.Compare(a, c.text(b))
	case []any:
		b, ok := b.([]any)
		c.assume(ok)
		return slices.CompareFunc(a, b, c.compare)
	}
	order, ok := compareNumbers(a, b)
	c.assume(ok)
	return order
}

func (c *call) equal(a, b any) Truth {
	if !c.enter() {
		return Maybe
	}
	defer c.leave()
	a, b = c.operand(a), c.operand(b)
	for _, pair := range [2][2]any{{a, b}, {b, a}} {
		if _, fails := pair[1].(Undefined); fails {
			c.note(pair[1])
			return Maybe
		}
		if symbol, ok := pair[0].(Symbol); ok {
			if t, ok := symbol.Equals(pair[1]); ok {
				return t
			}
		}
	}
	return c.equalForced(c.force(a), c.force(b))
}

func (c *call) equalForced(a, b any) Truth {
	if u, ok := b.(Unknown); ok {
		return u.equals(a)
	}
	switch a := a.(type) {
	case Unknown:
		return a.equals(b)
	case nil:
		return TruthOf(b == nil)
	case string:
		c.spendOnText(len(a))
		return TruthOf(b == any(a))
	case []any:
		b, ok := b.([]any)
		t := TruthOf(ok && len(a) == len(b))
		for i := 0; i < len(a) && t != False && c.Steps > 0; i++ {
			t = t.And(c.equal(a[i], b[i]))
		}
		return t
	case *value.Map:
		b, ok := b.(*value.Map)
		return c.equalMaps(a, b, TruthOf(ok && a.Len() == b.Len()))
	}
	order, ok := compareNumbers(a, b)
	return TruthOf(ok && order == 0)
}

func (c *call) equalMaps(a, b *value.Map, t Truth) Truth {
	for key, v := range a.All() {
		other, ok := b.Get(key)
		if t == False || !ok {
			return False
		}
		t = t.And(c.equal(v, other))
	}
	return t
}

// contains is "item in container".
func (c *call) contains(container, item any) Truth {
	container, item = c.resolve(container), c.operand(item)
	if _, fails := item.(Undefined); fails {
		c.note(item)
		return Maybe
	}
	if container, ok := container.(Container); ok {
		if t, ok := container.Contains(item); ok {
			return t
		}
	}
	switch container := c.force(container).(type) {
	case []any:
		return c.listContains(container, item)
	case *value.Map:
		if item = c.force(item); isUnknown(item) {
			return TruthOf(container.Len() > 0).And(Maybe)
		}
		_, found := container.Get(c.key(item))
		return TruthOf(found)
	case string:
		c.spendOnText(len(container))
		return TruthOf(strings.Contains(container, c.text(item)))
	case Undefined:
		c.note(container)
	}
	return Maybe
}

func (c *call) listContains(list []any, item any) Truth {
	if !c.spend(len(list) / scansPerStep) {
		return Maybe
	}
	text, itemIsText := item.(string)
	t := False
	for i := 0; i < len(list) && t != True && c.failure == nil; i++ {
		if other, ok := list[i].(string); ok && itemIsText {
			t = t.Or(TruthOf(other == text))
		} else {
			t = t.Or(c.equal(item, list[i]))
		}
	}
	return t
}

// find returns the place of item in list, or -1.
func (c *call) find(list []any, item any) int {
	return slices.IndexFunc(list, func(other any) bool { return c.sure(c.equal(item, other)) })
}
