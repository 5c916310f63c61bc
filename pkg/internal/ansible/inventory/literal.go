package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// maxLiteralDepth is how deeply Python lets brackets nest. A deeper value is text, as in Ansible.
const maxLiteralDepth = 200

// parseValue gives an INI value its type: a Python literal if it is one, and else text.
// ok is false for a literal that Python cannot build, such as the set in a set {{1}}.
func parseValue(text string) (v any, ok bool) {
	p := literalParser{rest: text}
	result, isLiteral := p.sequence("", true)
	if !isLiteral {
		return text, true
	}
	return result.value, !p.unhashable
}

type literalParser struct {
	rest       string
	depth      int
	unhashable bool
}

// operand is a literal, with what Python needs to know to combine it with others.
type operand struct {
	value any
	// mutable is set for what cannot be a key or a member of a set.
	mutable bool
	// bare is set for a number without a sign or a sum.
	bare      bool
	imaginary bool
	number    float64
}

// take skips blanks and then token, if it is next. The empty token is the end, or a comment.
func (p *literalParser) take(token string) bool {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\t') {
		p.rest = p.rest[1:]
	}
	if token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	if p.rest == "" || p.rest[0] != token[0] || !strings.HasPrefix(p.rest, token) {
		return false
	}
	p.rest = p.rest[len(token):]
	return true
}

// sequence reads items up to closer. One item in parentheses without a comma is not a tuple.
func (p *literalParser) sequence(closer string, tuple bool) (operand, bool) {
	items, mutable := []any{}, !tuple
	for !p.take(closer) {
		item, ok := p.sum()
		if !ok {
			return operand{}, false
		}
		comma := p.take(",")
		if !comma && !p.take(closer) {
			return operand{}, false
		}
		if !comma && tuple && len(items) == 0 {
			return item, true
		}
		items, mutable = append(items, item.value), mutable || item.mutable
		if !comma {
			break
		}
	}
	return operand{value: items, mutable: mutable}, closer != "" || len(items) > 0
}

// sum reads a literal, or the one sum that Python allows in it: a real and an imaginary number.
func (p *literalParser) sum() (operand, bool) {
	left, ok := p.signed()
	if !ok {
		return left, false
	}
	sign := p.sign()
	if sign == 0 {
		return left, true
	}
	right, ok := p.atom()
	real, isNumber := toFloat(left.value)
	if !ok || !isNumber || !right.bare || !right.imaginary {
		return operand{}, false
	}
	return operand{value: complexText(real, sign*right.number)}, true
}

func (p *literalParser) sign() float64 {
	switch {
	case p.take("+"):
		return 1
	case p.take("-"):
		return -1
	}
	return 0
}

func (p *literalParser) signed() (operand, bool) {
	sign := p.sign()
	x, ok := p.atom()
	if sign == 0 || !ok {
		return x, ok
	}
	if sign < 0 {
		return operand{value: negate(x)}, x.bare
	}
	return operand{value: x.value}, x.bare
}

func (p *literalParser) atom() (operand, bool) {
	if !p.take("") && (isDigit(p.rest[0]) || p.rest[0] == '.' && !strings.HasPrefix(p.rest, "...")) {
		return p.number()
	}
	if p.depth++; p.depth > maxLiteralDepth {
		return operand{}, false
	}
	defer func() { p.depth-- }()
	switch {
	case p.take("("):
		return p.sequence(")", true)
	case p.take("["):
		return p.sequence("]", false)
	case p.take("{"):
		return p.braces()
	case p.take("True"):
		return operand{value: true}, true
	case p.take("False"):
		return operand{value: false}, true
	case p.take("None"):
		return operand{}, true
	case p.take("..."):
		return operand{value: "..."}, true
	case p.take("set"):
		return operand{value: []any{}, mutable: true}, p.take("(") && p.take(")")
	}
	return p.strings()
}

// braces reads a dict, or a set, which Ansible turns into a list.
func (p *literalParser) braces() (operand, bool) {
	entries, isSet := new(value.Map), false
	for !p.take("}") {
		before := p.rest
		key, ok := p.sum()
		if !ok {
			return operand{}, false
		}
		p.unhashable = p.unhashable || key.mutable
		item := key
		switch key.value.(type) {
		case []any, *value.Map: // A value.Map takes scalar keys only.
			key.value = strings.TrimSpace(before[:len(before)-len(p.rest)])
		}
		hasValue := p.take(":")
		if hasValue {
			item, ok = p.sum()
		}
		if !ok || entries.Len() > 0 && hasValue == isSet {
			return operand{}, false
		}
		isSet = !hasValue
		entries.Set(key.value, item.value)
		if !p.take(",") && !strings.HasPrefix(p.rest, "}") {
			return operand{}, false
		}
	}
	if isSet {
		return operand{value: setItems(entries), mutable: true}, true
	}
	return operand{value: entries, mutable: true}, true
}

// setItems lists a set. Python's order follows hashes, which for small numbers is their own order.
func setItems(set *value.Map) []any {
	var items []any
	for _, item := range set.All() {
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b any) int {
		x, _ := toFloat(a)
		y, _ := toFloat(b)
		return cmp.Compare(x, y)
	})
	return items
}
