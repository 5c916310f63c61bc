package jinja

import "slices"

// set is a set of values, compared by Python's equality.
type set struct {
	c      *call
	texts  map[string]bool
	others []any
}

func (c *call) newSet(items []any) *set {
	s := &set{c: c, texts: make(map[string]bool, len(items))}
	for _, item := range items {
		s.add(item)
	}
	return s
}

func (s *set) has(v any) bool {
	v = s.c.known(v)
	if text, ok := v.(string); ok {
		return s.texts[text]
	}
	return s.c.unknown || s.c.find(s.others, v) >= 0
}

// add adds v and reports whether it is new.
func (s *set) add(v any) bool {
	if v = s.c.known(v); s.has(v) {
		return false
	}
	if text, ok := v.(string); ok {
		s.texts[text] = true
	} else {
		s.others = append(s.others, v)
	}
	return true
}

func (c *call) unique() any {
	items, seen, kept := c.items(c.subject), c.newSet(nil), []any{}
	for i, key := range c.sortKeys(items, 0) {
		if seen.add(key) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func (c *call) setOperation() any {
	a, b := c.subject, c.required(0, "b")
	var items []any
	switch c.name {
	case "union":
		items = slices.Concat(c.items(a), c.items(b))
	case "intersect":
		if _, ok := a.(Container); ok {
			if _, both := b.(Container); !both {
				a, b = b, a
			}
		}
		items = c.among(a, b, true)
	case "difference":
		items = c.among(a, b, false)
	default:
		items = append(c.among(a, b, false), c.among(b, a, false)...)
	}
	return unordered(filtered(items, c.newSet(nil).add))
}

// among returns the items of a that are in b, or those that are not if wanted is false.
func (c *call) among(a, b any, wanted bool) []any {
	var members *set
	container, isContainer := b.(Container)
	if !isContainer {
		members = c.newSet(c.items(b))
	}
	return filtered(c.items(a), func(item any) bool {
		if isContainer {
			if t, ok := container.Contains(c.known(item)); ok {
				return c.sure(t) == wanted
			}
		}
		if members == nil {
			members = c.newSet(c.items(b))
		}
		return members.has(item) == wanted
	})
}
