package jinja

import (
	"slices"
	"strings"
)

func collectionFilterNamed(name string) func(*call) any {
	switch name {
	case "list":
		return (*call).toList
	case "first", "last":
		return (*call).end
	case "reverse":
		return (*call).reverse
	case "join":
		return func(c *call) any { return c.join(c.attributes(1), c.str(c.arg(0, "d", ""))) }
	case "sum":
		return (*call).sum
	case "sort":
		return (*call).sort
	case "min", "max":
		return (*call).extreme
	case "unique":
		return (*call).unique
	case "union", "intersect", "difference", "symmetric_difference":
		return (*call).setOperation
	case "flatten":
		return (*call).flatten
	case "product":
		return (*call).product
	case "zip":
		return (*call).zip
	case "map":
		return (*call).mapItems
	case "select", "reject", "selectattr", "rejectattr":
		return (*call).selectItems
	case "extract":
		return (*call).extract
	case "items":
		return func(c *call) any { return pairsOf(c.mapping(c.subject)) }
	case "dictsort":
		return (*call).dictSort
	case "dict2items":
		return (*call).dictToItems
	case "items2dict":
		return (*call).itemsToDict
	case "combine":
		return (*call).combine
	}
	return nil
}

func filtered(items []any, keep func(any) bool) []any {
	kept := []any{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (c *call) toList() any {
	switch subject := c.subject.(type) {
	case unordered, view:
		return subject
	case Symbol:
	case Container:
		return view{c.run, subject}
	}
	return c.items(c.subject)
}

// end implements the first and last filters.
func (c *call) end() any {
	at := int64(0)
	if c.name == "last" {
		at = -1
	}
	if indexer, ok := c.subject.(Indexer); ok {
		if v, ok := indexer.Index(at, c.at); ok {
			return v
		}
	}
	subject := c.known(c.subject)
	switch subject.(type) {
	case []any, string:
		return c.element(subject, at)
	}
	return c.element(c.items(subject), at)
}

func (c *call) reverse() any {
	subject := c.known(c.subject)
	items := slices.Clone(c.items(subject))
	slices.Reverse(items)
	if isText(subject) {
		return c.join(items, "")
	}
	return items
}

// attributes returns the subject's items or, if argument i names one, an attribute of each.
func (c *call) attributes(i int) []any {
	return c.attributesOf(c.items(c.subject), i)
}

func (c *call) attributesOf(items []any, i int) []any {
	attribute := c.known(c.arg(i, "attribute", nil))
	if attribute == nil {
		return items
	}
	if name, _ := attribute.(string); strings.Contains(name, ",") {
		c.assume(false)
	}
	return mapped(items, func(item any) any { return c.path(item, attribute) })
}

func (c *call) sum() any {
	total := c.known(c.arg(1, "start", int64(0)))
	for _, item := range c.attributes(0) {
		total = c.operate("+", total, item)
	}
	if f, ok := total.(float64); ok && f != float64(int64(f)) {
		return Unknown{} // Python sums floats with a correction
	}
	return total
}

// sortKeys returns the keys by which items are compared. Argument i is case_sensitive, and the next is attribute.
func (c *call) sortKeys(items []any, i int) []any {
	caseSensitive := c.flag(i, "case_sensitive", false)
	return mapped(c.attributesOf(items, i+1), func(key any) any {
		key = c.known(key)
		if s, ok := key.(string); ok && !caseSensitive {
			return strings.ToLower(c.text(s))
		}
		return key
	})
}

func (c *call) sorted(items, keys []any, reverse bool) []any {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		if reverse {
			i, j = j, i
		}
		return c.compare(keys[i], keys[j])
	})
	return mapped(order, func(i int) any { return items[i] })
}

func (c *call) sort() any {
	items := c.items(c.subject)
	return c.sorted(items, c.sortKeys(items, 1), c.flag(0, "reverse", false))
}

func (c *call) extreme() any {
	items := c.items(c.subject)
	keys, best := c.sortKeys(items, 0), 0
	for i := 1; i < len(keys); i++ {
		if order := c.compare(keys[i], keys[best]); order != 0 && (order > 0) == (c.name == "max") {
			best = i
		}
	}
	return c.element(items, int64(best))
}

func (c *call) flatten() any {
	levels := int64(-1)
	if limit := c.known(c.arg(0, "levels", nil)); limit != nil {
		levels = max(0, c.integer(limit))
	}
	return c.flattened([]any{}, c.items(c.subject), levels, c.flag(1, "skip_nulls", true))
}

func (c *call) flattened(flat, items []any, levels int64, skipNulls bool) []any {
	if !c.assume(c.enter()) {
		return flat
	}
	defer c.leave()
	for _, item := range items {
		forced := c.known(item)
		if inner, ok := forced.([]any); ok && levels != 0 {
			flat = c.flattened(flat, c.items(inner), levels-1, skipNulls)
		} else if isNull := forced == nil || forced == "None" || forced == "null"; !isNull || !skipNulls {
			flat = append(flat, item)
		}
	}
	return flat
}

func (c *call) lists() [][]any {
	lists := [][]any{c.items(c.subject)}
	for _, arg := range c.takeArgs(0) {
		lists = append(lists, c.items(arg))
	}
	return lists
}

func (c *call) product() any {
	rows := []any{tuple{}}
	for width, list := range c.lists() {
		if !c.spend(len(rows) * len(list) * (width + 1)) {
			return Unknown{}
		}
		longer := make([]any, 0, len(rows)*len(list))
		for _, row := range rows {
			for _, item := range list {
				longer = append(longer, append(slices.Clip(row.(tuple)), item))
			}
		}
		rows = longer
	}
	return rows
}

func (c *call) zip() any {
	lists := c.lists()
	rows := make([]any, len(slices.MinFunc(lists, func(a, b []any) int { return len(a) - len(b) })))
	for i := range rows {
		rows[i] = tuple(mapped(lists, func(list []any) any { return list[i] }))
	}
	return rows
}
