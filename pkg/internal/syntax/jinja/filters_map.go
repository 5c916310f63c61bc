package jinja

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func (c *call) dictSort() any {
	pairs := pairsOf(c.mapping(c.subject))
	keys := mapped(pairs, func(pair any) any {
		key := pair.(tuple)[0]
		if s, ok := key.(string); ok {
			return strings.ToLower(s)
		}
		return key
	})
	return c.sorted(pairs, keys, c.flag(byName, "reverse", false))
}

func (c *call) itemNames() (keyName, valueName string) {
	return c.text(c.arg(0, "key_name", "key")), c.text(c.arg(1, "value_name", "value"))
}

func (c *call) dictToItems() any {
	keyName, valueName := c.itemNames()
	items := []any{}
	for key, v := range c.mapping(c.subject).All() {
		item := &value.Map{}
		item.Set(keyName, key)
		item.Set(valueName, v)
		items = append(items, item)
	}
	return items
}

func (c *call) itemsToDict() any {
	keyName, valueName := c.itemNames()
	m := &value.Map{}
	for _, item := range c.items(c.subject) {
		pair := c.mapping(item)
		key, hasKey := pair.Get(keyName)
		v, hasValue := pair.Get(valueName)
		c.assume(hasKey && hasValue)
		m.Set(c.key(key), v)
	}
	return m
}

func (c *call) combine() any {
	recursive, listMerge := c.flag(byName, "recursive", false), c.text(c.arg(byName, "list_merge", "replace"))
	c.assume(slices.Contains([]string{"replace", "keep", "append", "prepend"}, listMerge))
	combined := &value.Map{}
	for _, m := range c.flattened(nil, append([]any{c.subject}, c.takeArgs(0)...), 1, true) {
		c.mergeInto(combined, c.mapping(m), recursive, listMerge)
	}
	return combined
}

func (c *call) mergeInto(into, from *value.Map, recursive bool, listMerge string) {
	if !c.assume(c.enter()) {
		return
	}
	defer c.leave()
	for key, v := range from.All() {
		if old, ok := into.Get(key); ok && (recursive || listMerge != "replace") {
			v = c.merged(c.force(old), c.force(v), recursive, listMerge)
		}
		into.Set(key, v)
	}
}

func (c *call) merged(old, v any, recursive bool, listMerge string) any {
	switch v := v.(type) {
	case *value.Map:
		if old, ok := old.(*value.Map); ok && recursive {
			both := cloneMap(c.mapping(old))
			c.mergeInto(both, c.mapping(v), recursive, listMerge)
			return both
		}
	case []any:
		if old, ok := old.([]any); ok {
			return c.mergedLists(old, v, listMerge)
		}
	default:
		return v
	}
	if isUnknown(old) {
		return old
	}
	return v
}

func (c *call) mergedLists(old, v []any, listMerge string) any {
	switch listMerge {
	case "keep":
		return old
	case "append":
		return c.operate("+", old, v)
	case "prepend":
		return c.operate("+", v, old)
	}
	return v
}
