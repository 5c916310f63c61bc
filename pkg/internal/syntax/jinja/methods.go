package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func (r *run) callMethod(x *Call, method *Attr) any {
	older, subject := r.cells, r.resolve(r.eval(method.X))
	if imported, ok := subject.(*module); ok {
		v, _ := imported.Index(method.Name, x)
		if m, ok := v.(*macro); ok && m.run == r {
			return r.callMacro(m, r.newCall(x, m.Name, nil, x.Args, x.Kwargs, r.passed))
		}
	}
	if _, fails := subject.(Undefined); !fails && isMutator(method.Name) {
		c := r.newCall(x, method.Name, subject, x.Args, x.Kwargs, r.passed)
		c.defined()
		return r.mutate(c, method.X)
	}
	c := r.newCall(x, method.Name, subject, x.Args, x.Kwargs, r.eval)
	var fallback []any
	// Python returns the default without reading it.
	if method.Name == "get" && len(c.args) == 2 && r.Release.FiltersRaiseOnUndefined() {
		c.args, fallback = c.args[:1], c.args[1:]
	}
	if !c.defined() {
		return c.failed()
	}
	c.args = append(c.args, fallback...)
	return r.pin(c.finish(c.method()), older)
}

func (c *call) method() any {
	if c.name == "get" {
		return c.get()
	}
	if container, ok := c.subject.(Container); ok && c.name == "keys" {
		return view{c.run, container}
	}
	if finder, ok := c.subject.(Finder); ok && c.name == "index" {
		if v, ok := finder.Find(c.operand(c.required(0, ""))); ok {
			return v
		}
	}
	switch subject := c.known(c.subject).(type) {
	case string:
		return c.stringMethod(c.text(subject))
	case []any:
		return c.listMethod(c.items(subject))
	case *value.Map:
		return c.mapMethod(c.mapping(subject))
	}
	if slices.Contains(stringAttributes, c.name) {
		return Unknown{}
	}
	return c.unfollowed()
}

func (c *call) get() any {
	key, fallback := c.operand(c.required(0, "")), c.arg(1, "", nil)
	if indexer, ok := c.subject.(Indexer); ok {
		answered := false
		v, defined := c.guard(func() (v any) {
			v, answered = indexer.Index(key, c.at)
			return v
		})
		if answered {
			return c.pick(defined, v, fallback)
		}
	}
	if v, ok := as[*value.Map](c, c.subject).Get(c.key(key)); ok {
		return v
	}
	return fallback
}

func (c *call) mapMethod(m *value.Map) any {
	switch c.name {
	case "keys":
		return c.items(m)
	case "values":
		return mapped(pairsOf(m), func(pair any) any { return pair.(tuple)[1] })
	case "items":
		return pairsOf(m)
	case "copy":
		return cloneMap(m)
	}
	return Unknown{}
}

func (c *call) listMethod(list []any) any {
	switch c.name {
	case "copy":
		return slices.Clone(list)
	case "index":
		if i := c.find(list, c.required(0, "")); i >= 0 {
			return int64(i)
		}
	}
	return Unknown{}
}

func (c *call) stringMethod(s string) any {
	switch c.name {
	case "lower", "upper", "capitalize":
		return c.recase(c.name, s)
	case "strip", "lstrip", "rstrip":
		return c.strip(c.name, s, c.arg(0, "", nil))
	case "split", "rsplit":
		return c.split(s)
	case "splitlines":
		return c.splitLines(s)
	case "startswith":
		return c.hasAffix(s, strings.HasPrefix)
	case "endswith":
		return c.hasAffix(s, strings.HasSuffix)
	case "removeprefix":
		return strings.TrimPrefix(s, c.text(c.required(0, "")))
	case "removesuffix":
		return strings.TrimSuffix(s, c.text(c.required(0, "")))
	case "replace":
		return c.replace(s, c.text(c.required(0, "")), c.text(c.required(1, "")))
	case "join":
		return c.join(mapped(c.items(c.required(0, "")), func(item any) any { return c.text(item) }), s)
	case "format":
		return c.format(s)
	case "count":
		return int64(strings.Count(s, c.text(c.required(0, ""))))
	case "find":
		if before, _, found := strings.Cut(s, c.text(c.required(0, ""))); found {
			return int64(utf8.RuneCountInString(before))
		}
		return int64(-1)
	case "isdigit":
		c.assume(isASCII(s))
		return isDigits(s)
	}
	return Unknown{}
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func (c *call) recase(how, s string) string {
	// Python maps a few letters to several, or depending on their position in the word.
	hasSpecialCase := func(r rune) bool { return r == 'ß' || r > unicode.MaxLatin1 && unicode.IsLetter(r) }
	c.assume(!strings.ContainsFunc(s, hasSpecialCase))
	switch how {
	case "lower":
		return strings.ToLower(s)
	case "upper":
		return strings.ToUpper(s)
	}
	_, first := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:first]) + strings.ToLower(s[first:])
}

func (c *call) strip(side, s string, characters any) string {
	strips := pyre.IsSpace
	if characters = c.known(characters); characters != nil {
		set := c.text(characters)
		strips = func(r rune) bool { return c.spendOnText(len(set)) && strings.ContainsRune(set, r) }
	}
	if side != "rstrip" {
		s = strings.TrimLeftFunc(s, strips)
	}
	if side != "lstrip" {
		s = strings.TrimRightFunc(s, strips)
	}
	return s
}

func (c *call) split(s string) any {
	separator, limit := c.known(c.arg(0, "sep", nil)), c.integer(c.arg(1, "maxsplit", int64(-1)))
	if separator == nil {
		c.assume(limit < 0)
		return c.texts(strings.FieldsFunc(s, pyre.IsSpace))
	}
	sep := c.text(separator)
	if !c.assume(sep != "" && c.spend(strings.Count(s, sep))) {
		return Unknown{}
	}
	if limit < 0 || limit > int64(len(s)) {
		limit = int64(len(s))
	}
	if c.name != "rsplit" {
		return c.texts(strings.SplitN(s, sep, int(limit)+1))
	}
	var parts []string
	for at := strings.LastIndex(s, sep); at >= 0 && int64(len(parts)) < limit; at = strings.LastIndex(s, sep) {
		parts, s = append(parts, s[at+len(sep):]), s[:at]
	}
	parts = append(parts, s)
	slices.Reverse(parts)
	return c.texts(parts)
}

func (c *call) splitLines(s string) any {
	c.assume(!strings.ContainsAny(s, "\v\f\x1c\x1d\x1e\u0085\u2028\u2029"))
	lines := slices.Collect(strings.Lines(withUnixNewlines(s)))
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\n")
	}
	return c.texts(lines)
}

func (c *call) texts(parts []string) []any {
	c.spend(len(parts))
	return mapped(parts, func(part string) any { return part })
}

func (c *call) hasAffix(s string, has func(s, affix string) bool) bool {
	affix := c.known(c.required(0, ""))
	choices, ok := affix.([]any)
	if !ok {
		choices = []any{affix}
	}
	return slices.ContainsFunc(c.items(choices), func(choice any) bool { return has(s, c.text(choice)) })
}

func (c *call) replace(s, old, with string) any {
	count := int64(strings.Count(s, old))
	if limit := c.known(c.arg(2, "count", nil)); limit != nil && c.integer(limit) >= 0 {
		count = min(count, c.integer(limit))
	}
	if c.unknown || !c.spendOnText(int(count)*len(with)) {
		return Unknown{}
	}
	return strings.Replace(s, old, with, int(count))
}

func (c *call) join(items []any, separator string) any {
	var t text
	for i, item := range items {
		if i > 0 && c.spendOnText(len(separator)) {
			t.add(separator)
		}
		c.write(&t, item)
	}
	return t.value()
}
