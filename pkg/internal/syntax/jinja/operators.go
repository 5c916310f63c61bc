package jinja

import (
	"math"
	"math/big"
	"slices"
	"strings"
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
	if u, ok := a.(Undefined); ok && !u.raised && (x.Op == "in" || x.Op == "not in") {
		// An empty list has nothing to compare it with.
		if items, isList := r.Items(b); isList && len(items) == 0 {
			return x.Op == "not in"
		}
	}
	if u := r.failureAmong(a, b); u != nil {
		return raise(*u)
	}
	if x.Op == "%" && isTuple(b) {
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
