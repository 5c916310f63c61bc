package jinja

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// origin records where and when a template created a mutable value.
type origin struct {
	run           *run
	region, epoch int
}

func (r *run) here() origin { return origin{r, r.region, r.epoch} }

func (o origin) forgotten() bool { return o.epoch != o.run.epoch }

// cell is a list or mapping that the template built itself. Every name for it holds the same cell, so a change to it
// can be tracked exactly. A change to any other value makes the run forget the values that may share it.
type cell struct {
	origin
	v any
	// private is set while nothing else holds v, which can then be changed in place.
	private bool
	// serial is the number of cells that were created before it.
	serial int
	// pinned is set if a change cannot be tracked; see pin.
	pinned  bool
	changes int
}

// changeCount lets a loop detect that its subject changed. It is 0 for nil.
func (c *cell) changeCount() int {
	if c == nil {
		return 0
	}
	return c.changes
}

func (c *cell) Force() any {
	if c.forgotten() {
		return Unknown{}
	}
	c.private = false
	return c.v
}

// stored evaluates x as a value that later statements may change.
func (r *run) stored(x Expr) any {
	outer := r.storing
	r.storing = true
	v := r.eval(x)
	r.storing = outer
	return v
}

// built returns a new list or mapping, as a cell if it is going to be stored.
func (r *run) built(v any) any {
	if !r.storing {
		return v
	}
	switch v.(type) {
	case []any, *value.Map, Unknown, unordered, view:
		r.cells++
		return &cell{origin: r.here(), v: v, serial: r.cells - 1}
	}
	return v
}

// passed evaluates an argument that the callee may keep or change.
func (r *run) passed(x Expr) any {
	older := r.cells
	return r.pin(r.stored(x), older)
}

// pin marks the cells in v whose serial is below older, and returns v. A value passed to a call or a filter is copied
// by ansible-core 2.19 and later but shared by earlier releases, so a change to it makes it Unknown.
func (r *run) pin(v any, older int) any {
	if older == 0 || !r.enter() {
		return v
	}
	defer r.leave()
	switch v := v.(type) {
	case *cell:
		if v.run == r && !v.pinned {
			v.pinned = v.serial < older
			r.pin(v.v, older)
		}
	case tuple:
		r.pin([]any(v), older)
	case []any:
		for _, item := range v {
			r.pin(item, older)
		}
	case *value.Map:
		for _, item := range v.All() {
			r.pin(item, older)
		}
	}
	return v
}

// buildsValue reports whether x creates a new value, to which nothing else can refer yet.
func buildsValue(x Expr) bool {
	switch x := x.(type) {
	case *List, *Dict, *Slice:
		return true
	case *Binary:
		return x.Op == "+"
	case *Filter:
		switch x.Name {
		case "list", "map", "select", "reject", "selectattr", "rejectattr", "sort", "unique", "flatten", "split",
			"union", "intersect", "difference", "dict2items", "items2dict":
			return true
		}
	case *Call:
		switch callee := x.Func.(type) {
		case *Attr:
			return callee.Name == "split" || callee.Name == "copy"
		case *Name:
			return callee.Name == "dict"
		}
	}
	return false
}

func isMutator(method string) bool {
	switch method {
	case "append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "setdefault", "popitem":
		return true
	}
	return false
}

// mutate calls a method that changes its receiver.
func (r *run) mutate(c *call, receiver Expr) any {
	own, _ := c.subject.(*cell)
	isOwn := own != nil && own.run == r && !own.forgotten()
	exact := isOwn && own.region == r.region && !own.pinned
	before := c.subject
	if isOwn {
		before = own.v
		own.changes++
	}
	after, result := c.change(r.force(before), exact && own.private)
	if !c.assume(!isUnknown(after)) || !c.succeeded() {
		after = Unknown{}
	}
	switch {
	case exact:
		own.v, own.private = after, true
	case isOwn && !isUnknown(own.v):
		own.v = Unknown{}
		r.losses++
	case !isOwn && !buildsValue(receiver):
		r.forgetAll()
	}
	if c.failure == nil && c.name != "pop" && c.name != "setdefault" && c.name != "popitem" {
		return nil
	}
	return c.finish(result)
}

func holdsCell(values []any) bool {
	return slices.ContainsFunc(values, func(v any) bool {
		switch v.(type) {
		case *cell, *namespace:
			return true
		}
		return false
	})
}

// change returns the receiver after the call, and the call's result.
func (c *call) change(before any, inPlace bool) (after, result any) {
	switch before := before.(type) {
	case []any:
		if !inPlace {
			c.spend(len(before))
			before = slices.Clone(before)
		}
		return c.changeList(before)
	case *value.Map:
		if !inPlace {
			c.spend(before.Len())
			before = cloneMap(before)
		}
		return c.changeMap(before)
	}
	return Unknown{}, nil
}

func (c *call) changeList(list []any) (after, result any) {
	switch c.name {
	case "append":
		return append(list, c.required(0, "")), nil
	case "extend":
		return append(list, c.items(c.required(0, ""))...), nil
	}
	c.spend(len(list) / scansPerStep)
	switch c.name {
	case "insert":
		at := clampIndex(c.integer(c.required(0, "")), len(list), 0, len(list))
		return slices.Insert(list, at, c.required(1, "")), nil
	case "pop":
		if i, ok := position(c.integer(c.arg(0, "", int64(-1))), len(list)); ok {
			result = list[i]
			return slices.Delete(list, i, i+1), result
		}
	case "remove":
		if i := c.find(list, c.required(0, "")); i >= 0 {
			return slices.Delete(list, i, i+1), nil
		}
	case "reverse":
		slices.Reverse(list)
		return list, nil
	}
	return Unknown{}, nil
}

func (c *call) changeMap(m *value.Map) (after, result any) {
	switch c.name {
	case "update":
		return c.fill(m), nil
	case "setdefault":
		key, fallback := c.key(c.required(0, "")), c.arg(1, "", nil)
		if v, ok := m.Get(key); ok {
			return m, v
		}
		m.Set(key, fallback)
		return m, fallback
	}
	return Unknown{}, nil
}

// fill stores the arguments of dict, update or namespace in m.
func (c *call) fill(m *value.Map) *value.Map {
	if len(c.args) > 0 {
		source := c.force(c.required(0, ""))
		if other, ok := source.(*value.Map); ok {
			source = pairsOf(other)
		}
		for _, pair := range c.items(source) {
			if pair := c.items(pair); c.assume(len(pair) == 2) {
				m.Set(c.key(pair[0]), pair[1])
			}
		}
	}
	for _, kwarg := range c.takeKwargs() {
		m.Set(kwarg.name, kwarg.v)
	}
	return m
}

// namespace is what namespace() returns.
type namespace struct {
	origin
	attributes *value.Map
}

func (*namespace) Force() any { return Unknown{} }

func (n *namespace) Index(key any, _ Node) (any, bool) {
	name, ok := key.(string)
	if !ok || n.forgotten() {
		return nil, false
	}
	if v, ok := n.attributes.Get(name); ok {
		return v, true
	}
	return Undefined{Name: name}, true
}

func (r *run) setAttribute(target any, name string, v any) {
	n, ok := target.(*namespace)
	if !ok || n.run != r {
		r.forgetLocals()
		return
	}
	if old, had := n.attributes.Get(name); n.region != r.region && (!had || !same(old, v)) {
		if u, ok := caused(v); ok {
			r.risk(u)
		}
		if v = (Unknown{}); !isUnknown(old) {
			r.losses++
		}
	}
	n.attributes.Set(name, v)
}
