package jinja

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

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
	a, b = c.resolve(a), c.resolve(b)
	atMost := True
	if isTuple(a) != isTuple(b) { // A tuple equals no list, but a list may stand for one, as after a slice.
		atMost = Maybe
	}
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
	return c.equalForced(c.force(a), c.force(b)).And(atMost)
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
	case Unknown:
		switch item.(type) {
		case string, int64, float64:
			_, allLack := c.entriesLack(container.among, item)
			return TruthOf(!allLack).And(Maybe)
		}
	}
	return Maybe
}

func (c *call) listContains(list []any, item any) Truth {
	if !c.spend(len(list) / scansPerStep) {
		return Maybe
	}
	if member, ok := item.(Member); ok {
		if texts, ok := allTexts(list); ok {
			return member.In(texts)
		}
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

func allTexts(list []any) ([]string, bool) {
	texts := make([]string, len(list))
	for i, item := range list {
		text, ok := item.(string)
		if !ok {
			return nil, false
		}
		texts[i] = text
	}
	return texts, true
}

// find returns the index of item in list, or -1.
func (c *call) find(list []any, item any) int {
	return slices.IndexFunc(list, func(other any) bool { return c.sure(c.equal(item, other)) })
}
