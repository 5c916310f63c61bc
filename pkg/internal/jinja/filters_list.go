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

// end is first or last.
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

// attributes returns the subject's items or, if the argument at place i names one, an attribute of each.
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

// sortKeys returns what items are compared by, given the place of case_sensitive, which attribute follows.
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

// set holds values by Python's equality.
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

// add returns whether v is new.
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

// among returns the items of a that are in b or, unless wanted, those that are not.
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
	rows := []any{[]any{}}
	for width, list := range c.lists() {
		if !c.spend(len(rows) * len(list) * (width + 1)) {
			return Unknown{}
		}
		longer := make([]any, 0, len(rows)*len(list))
		for _, row := range rows {
			for _, item := range list {
				longer = append(longer, append(slices.Clip(row.([]any)), item))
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
		rows[i] = mapped(lists, func(list []any) any { return list[i] })
	}
	return rows
}

// forItem returns a function that makes the call of the filter or test that c's argument at place i names.
func (c *call) forItem(i int) func(item any) *call {
	name, args, kwargs := shortName(c.text(c.required(i, ""))), c.takeArgs(i+1), c.takeKwargs()
	return func(item any) *call {
		return &call{run: c.run, at: c.at, name: name, subject: item, args: args, kwargs: kwargs}
	}
}

// looped returns the items that map and select go through: none of a value that is false.
func (c *call) looped() []any {
	if subject := c.known(c.subject); c.truthy(subject) {
		return c.items(subject)
	}
	return nil
}

func (c *call) mapItems() any {
	if len(c.args) > 0 {
		callFor := c.forItem(0)
		return mapped(c.looped(), func(item any) any { return callFor(item).filter() })
	}
	attribute, fallback := c.known(c.required(byName, "attribute")), c.arg(byName, "default", nil)
	return mapped(c.looped(), func(item any) any {
		if fallback == nil {
			return c.path(item, attribute)
		}
		v, defined := c.guard(func() any { return c.path(item, attribute) })
		return c.pick(defined, v, fallback)
	})
}

func (c *call) selectItems() any {
	wanted, testAt := strings.HasPrefix(c.name, "select"), 0
	subjectOf := func(item any) any { return item }
	if strings.HasSuffix(c.name, "attr") {
		attribute := c.known(c.required(0, ""))
		testAt, subjectOf = 1, func(item any) any { return c.path(item, attribute) }
	}
	if len(c.args) <= testAt {
		return filtered(c.looped(), func(item any) bool { return c.truthy(subjectOf(item)) == wanted })
	}
	callFor := c.forItem(testAt)
	return filtered(c.looped(), func(item any) bool {
		return c.truthy(callFor(nil).applyTest(func() any { return subjectOf(item) })) == wanted
	})
}

func (c *call) extract() any {
	v, keys := c.required(0, "container"), []any{c.subject}
	switch more := c.force(c.arg(1, "morekeys", nil)).(type) {
	case nil:
	case []any:
		keys = append(keys, c.items(more)...)
	default:
		keys = append(keys, more)
	}
	for _, key := range keys {
		key = c.operand(key)
		if u, ok := key.(Undefined); ok {
			return u
		}
		v = c.index(c.resolve(v), key, c.at)
	}
	return v
}
