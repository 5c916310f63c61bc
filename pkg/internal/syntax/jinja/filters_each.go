package jinja

import "strings"

// forItem returns a function that builds, for one item, a call of the filter or test named by argument i.
func (c *call) forItem(i int) func(item any) *call {
	name, args, kwargs := ShortName(c.text(c.required(i, ""))), c.takeArgs(i+1), c.takeKwargs()
	return func(item any) *call {
		return &call{run: c.run, at: c.at, name: name, subject: item, args: args, kwargs: kwargs}
	}
}

// iteratedItems returns the items that map and select iterate over. A false value has none.
func (c *call) iteratedItems() []any {
	if subject := c.known(c.subject); c.truthy(subject) {
		return c.items(subject)
	}
	return nil
}

func (c *call) mapItems() any {
	if len(c.args) > 0 {
		callFor := c.forItem(0)
		return mapped(c.iteratedItems(), func(item any) any { return callFor(item).filter() })
	}
	attribute, fallback := c.known(c.required(byName, "attribute")), c.arg(byName, "default", nil)
	return mapped(c.iteratedItems(), func(item any) any {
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
		return filtered(c.iteratedItems(), func(item any) bool { return c.truthy(subjectOf(item)) == wanted })
	}
	callFor := c.forItem(testAt)
	return filtered(c.iteratedItems(), func(item any) bool {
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
