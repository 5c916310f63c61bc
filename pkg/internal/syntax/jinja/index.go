package jinja

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// The attributes of Python's types, which x.name finds before a key and x['name'] after.
var (
	dictAttributes = strings.Fields("clear copy fromkeys get items keys pop popitem setdefault update values")
	listAttributes = strings.Fields(`append clear copy count extend index insert pop remove reverse sort start
		step stop`)
	numberAttributes = strings.Fields(`as_integer_ratio bit_count bit_length conjugate denominator from_bytes
		fromhex hex imag is_integer numerator real to_bytes`)
	stringAttributes = strings.Fields(`capitalize casefold center count encode endswith expandtabs find format
		format_map index isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable
		isspace istitle isupper join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind
		rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill`)
)

// attribute is subject.name. A method that is not called is Unknown.
func (r *run) attribute(subject any, name string, at Node) any {
	subject = r.resolve(subject)
	switch subject.(type) {
	case Undefined, *namespace:
		return r.index(subject, name, at)
	}
	v := any(Unknown{})
	if !slices.Contains(dictAttributes, name) {
		v = r.index(subject, name, at)
	}
	if isUnknown(v) && isMutator(name) {
		r.forgetAll() // the method may be called later under another name
	}
	return v
}

func (r *run) subscript(x *Index) any {
	subject, key := r.resolve(r.eval(x.X)), r.operand(r.eval(x.Key))
	if u, ok := key.(Undefined); ok {
		// An undefined subject never looks at the key, and an unknown one may be undefined.
		if _, subjectFails := subject.(Undefined); subjectFails {
			return *r.failureAmong(subject, key)
		}
		if _, isList := subject.([]any); isUnknown(subject) || isList && r.Release.ListTakesUndefinedIndex() {
			return u
		}
		return raise(u)
	}
	return r.index(subject, key, x)
}

// index is subject[key], for a resolved subject and a key that is an operand.
func (r *run) index(subject, key any, at Node) any {
	if indexer, ok := subject.(Indexer); ok {
		if v, ok := indexer.Index(key, at); ok {
			return v
		}
	}
	subject = r.force(subject)
	switch s := subject.(type) {
	case Unknown:
		if s.among != nil {
			return r.indexAny(s.among, key, at)
		}
		return subject
	case Undefined:
		return subject
	}
	key = r.force(key)
	if m, ok := subject.(*value.Map); ok {
		if isUnknown(key) {
			return Unknown{among: m}
		}
		if v, ok := entry(m, key); ok {
			return v
		}
	}
	switch k := key.(type) {
	case string:
		return r.withCause(missingMember(subject, k), subject, key, at)
	case int64:
		return r.withCause(r.element(subject, k), subject, key, at)
	case float64:
		if m, ok := subject.(*value.Map); ok && hasOnlyTextKeys(m) { // As when a version such as 1.30 is not quoted.
			name, _ := Str(k)
			return r.withCause(Undefined{Name: name}, subject, key, at)
		}
	case Undefined:
		return key
	}
	return Unknown{}
}

// entry returns the value of a key that is a scalar.
func entry(m *value.Map, key any) (any, bool) {
	switch key.(type) {
	case nil, bool, int64, float64, string:
		return m.Get(key)
	}
	return nil, false
}

func hasOnlyTextKeys(m *value.Map) bool {
	for key := range m.All() {
		if _, ok := key.(string); !ok {
			return false
		}
	}
	return true
}

// indexAny is table[unknown][key], which surely fails if no entry of the table has the key.
func (r *run) indexAny(table *value.Map, key any, at Node) any {
	if name, ok := key.(string); ok {
		if first, allLack := r.entriesLack(table, name); allLack {
			return r.index(first, name, at)
		}
	}
	return Unknown{}
}

// entriesLack reports whether all values of table are mappings without key, and returns the first.
// It forces none of them, since the run may never read an entry that fails to render.
func (r *run) entriesLack(table *value.Map, key any) (first *value.Map, allLack bool) {
	for _, v := range table.All() {
		m, isMap := v.(*value.Map)
		if _, found := entry(m, key); !isMap || found || !r.spend(1) {
			return nil, false
		}
		first = cmp.Or(first, m)
	}
	return first, first != nil
}

// missingMember is subject[name] where name is not a key.
func missingMember(subject any, name string) any {
	var attributes []string
	switch subject.(type) {
	case *value.Map:
		attributes = dictAttributes
	case []any:
		attributes = listAttributes
	case string:
		attributes = stringAttributes
	case bool, int64, float64:
		attributes = numberAttributes
	}
	if slices.Contains(attributes, name) || strings.HasPrefix(name, "__") {
		return Unknown{}
	}
	return Undefined{Name: name}
}

// element returns the item of a list, or the character of a string, at n.
func (r *run) element(subject any, n int64) any {
	switch subject := subject.(type) {
	case []any:
		if i, ok := position(n, len(subject)); ok {
			return subject[i]
		}
	case string:
		r.spendOnText(len(subject))
		runes := []rune(subject)
		if i, ok := position(n, len(runes)); ok {
			return string(runes[i])
		}
	}
	name, _ := Str(n)
	return Undefined{Name: name}
}

// position turns an index that may count from the end into an offset.
func position(n int64, length int) (int, bool) {
	if n < 0 {
		n += int64(length)
	}
	return int(n), 0 <= n && n < int64(length)
}

func clampIndex(n int64, length, low, high int) int {
	if n < 0 {
		n += int64(length)
	}
	return int(max(int64(low), min(n, int64(high))))
}

func (r *run) slice(x *Slice) any {
	c := call{run: r}
	subject := c.known(r.eval(x.X))
	if c.failure != nil && r.Release.FiltersRaiseOnUndefined() { // A slice is an index there, which does not raise.
		return *c.failure
	}
	var bounds [3]any
	for i, bound := range []Expr{x.Low, x.High, x.Step} {
		if bound != nil {
			bounds[i] = c.known(r.eval(bound))
		}
	}
	switch subject := subject.(type) {
	case []any:
		r.spend(len(subject) / scansPerStep)
		items := sliceOf(&c, subject, bounds)
		r.spend(len(items))
		return c.finish(items)
	case string:
		r.spendOnText(len(subject))
		return c.finish(string(sliceOf(&c, []rune(subject), bounds)))
	}
	return c.finish(Unknown{})
}

func sliceOf[T any](c *call, items []T, bounds [3]any) []T {
	length, step := len(items), 1
	if bounds[2] != nil {
		step = int(max(-int64(length)-1, min(c.integer(bounds[2]), int64(length)+1)))
	}
	low, high, ends := 0, length, [2]int{0, length}
	if step < 0 {
		low, high, ends = -1, length-1, [2]int{length - 1, -1}
	}
	for i := range ends {
		if bounds[i] != nil {
			ends[i] = clampIndex(c.integer(bounds[i]), length, low, high)
		}
	}
	c.assume(step != 0)
	picked := []T{}
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		picked = append(picked, items[i])
	}
	return picked
}

// path follows an attribute such as "a.b.0", as map and selectattr do.
func (c *call) path(v, attribute any) any {
	text, ok := attribute.(string)
	if !ok {
		return c.index(c.resolve(v), attribute, c.at)
	}
	for part := range strings.SplitSeq(text, ".") {
		key := any(part)
		if isDigits(part) {
			key = c.parseInt(part, 10, Unknown{})
		}
		c.spend(1)
		v = c.index(c.resolve(v), key, c.at)
	}
	return v
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// view is `x | list` or x.keys() of a Container, which stays unforced under "in" and length.
type view struct {
	r *run
	Container
}

func (v view) Force() any {
	c := call{run: v.r}
	return c.finish(c.items(v.Container))
}

func (v view) Len() (any, bool) {
	if sizer, ok := v.Container.(Sizer); ok {
		return sizer.Len()
	}
	return nil, false
}

func (v view) Index(key any, at Node) (any, bool) {
	if indexer, ok := v.Container.(Indexer); ok {
		if _, isList := v.r.Items(v.Container); isList {
			return indexer.Index(key, at)
		}
	}
	return nil, false
}

// unordered is the result of a set operation, whose order changes from one run of Ansible to the next.
type unordered []any

func (u unordered) Force() any { return []any(u) }

func (u unordered) Index(key any, _ Node) (any, bool) {
	n, isNumber := key.(int64)
	_, within := position(n, len(u))
	return Unknown{}, isNumber && within && len(u) > 1
}
