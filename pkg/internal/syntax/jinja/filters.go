package jinja

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func (r *run) filter(x *Filter) any {
	isOwn := r.Overrides.Filters[x.Name]
	if !isOwn && (x.Name == "default" || x.Name == "d") {
		v, defined := r.guard(func() any { return r.eval(x.X) })
		return r.deferredCall(x, v).defaultFilter(defined)
	}
	subject := r.eval(x.X)
	if !isOwn && x.Name == "ternary" {
		return r.deferredCall(x, subject).ternary()
	}
	return r.newCall(x, x.Name, subject, x.Args, x.Kwargs, r.eval).filter()
}

// filter applies the filter that c names.
func (c *call) filter() any {
	if c.Overrides.Filters[c.name] {
		if c.name == "default" || c.name == "d" { // It surely accepts what is undefined.
			return Unknown{}
		}
		c.defined()
		return c.unknownFilter()
	}
	switch c.name {
	case "default", "d":
		var defined Truth
		c.subject, defined = c.guard(chosen(c.subject))
		return c.defaultFilter(defined)
	case "ternary":
		return c.ternary()
	case "type_debug":
		return c.finish(c.typeName())
	}
	apply := filterNamed(c.name)
	switch ok := c.defined(); {
	case apply == nil:
		return c.unknownFilter()
	case !ok && c.name == "mandatory":
		return raise(*c.failure)
	case !ok && c.name == "items" && c.ignoresUndefined():
		return []any{}
	case !ok:
		return c.failed()
	}
	return c.finish(apply(c))
}

func filterNamed(name string) func(*call) any {
	switch name {
	case "mandatory":
		return func(c *call) any { c.arg(0, "msg", nil); return c.subject }
	case "bool":
		return (*call).toBool
	case "int":
		return (*call).toInt
	case "float":
		return (*call).toFloat
	case "abs":
		return (*call).abs
	case "string":
		return func(c *call) any { return c.concat("", c.subject) }
	case "length", "count":
		return (*call).length
	case "lower", "upper", "capitalize":
		return func(c *call) any { return c.recase(c.name, c.str(c.subject)) }
	case "trim":
		return func(c *call) any { return c.strip("strip", c.str(c.subject), c.arg(0, "chars", nil)) }
	case "replace":
		return func(c *call) any {
			return c.replace(c.str(c.subject), c.str(c.required(0, "old")), c.str(c.required(1, "new")))
		}
	case "split":
		return func(c *call) any { return c.split(c.text(c.subject)) }
	case "format":
		return func(c *call) any { return c.printf(c.str(c.subject), c.takeArgs(0)) }
	case "basename", "dirname":
		return (*call).pathPart
	case "regex_replace":
		return (*call).regexReplace
	case "regex_search":
		return (*call).regexSearch
	case "regex_findall":
		return (*call).regexFindAll
	case "to_json", "to_nice_json", "to_yaml", "to_nice_yaml":
		return (*call).serialize
	}
	if apply := collectionFilterNamed(name); apply != nil {
		return apply
	}
	return ipFilterNamed(name)
}

func (c *call) toBool() any {
	switch v := c.known(c.subject).(type) {
	case string:
		switch strings.ToLower(c.text(v)) {
		case "yes", "on", "1", "true":
			return true
		}
	case bool, int64, float64:
		f, _ := asFloat(v)
		return f == 1
	}
	return false
}

func (c *call) toInt() any {
	fallback, base := c.arg(0, "default", int64(0)), c.integer(c.arg(1, "base", int64(10)))
	switch v := c.known(c.subject).(type) {
	case string:
		return c.parseInt(c.text(v), base, fallback)
	case float64:
		return truncated(v)
	case bool, int64:
		return c.integer(v)
	}
	return fallback
}

func truncated(f float64) any {
	if math.Abs(f) < math.MaxInt64 {
		return int64(f)
	}
	return Unknown{}
}

func (c *call) parseInt(s string, base int64, fallback any) any {
	n, err := strconv.ParseInt(strings.TrimFunc(s, pyre.IsSpace), int(base), 64)
	if err == nil && base != 0 {
		return n
	}
	if base != 10 || errors.Is(err, strconv.ErrRange) {
		return Unknown{}
	}
	if f, ok := c.parseFloat(s); ok {
		return truncated(f)
	}
	return fallback
}

func (c *call) parseFloat(s string) (float64, bool) {
	s = strings.TrimFunc(s, pyre.IsSpace)
	f, err := strconv.ParseFloat(s, 64)
	// Python also reads other scripts' digits, and underscores between digits.
	c.assume(isASCII(s) && (!strings.Contains(s, "_") || strings.Trim(s, "0123456789_.eE+-") != ""))
	c.assume(!errors.Is(err, strconv.ErrRange))
	return f, err == nil && !strings.ContainsAny(s, "xX")
}

func (c *call) toFloat() any {
	fallback, v := c.arg(0, "default", 0.0), c.known(c.subject)
	f, ok := asFloat(v)
	if s, isString := v.(string); isString {
		f, ok = c.parseFloat(c.text(s))
	}
	if !ok {
		return fallback
	}
	return f
}

func (c *call) number(v any) float64 {
	f, ok := asFloat(c.known(v))
	c.assume(ok && !math.IsInf(f, 0) && !math.IsNaN(f))
	return f
}

func (c *call) abs() any {
	v := c.known(c.subject)
	if c.number(v) <= 0 {
		return arithmetic("-", int64(0), v)
	}
	return arithmetic("+", int64(0), v)
}

func (c *call) length() any {
	if sizer, ok := c.subject.(Sizer); ok {
		if n, ok := sizer.Len(); ok {
			return n
		}
	}
	switch v := c.known(c.subject).(type) {
	case string:
		return int64(utf8.RuneCountInString(c.text(v)))
	case []any:
		return int64(len(v))
	case *value.Map:
		return int64(v.Len())
	}
	return Unknown{}
}

func (c *call) pathPart() any {
	path := c.text(c.subject)
	cut := strings.LastIndexByte(path, '/') + 1
	if c.name == "basename" {
		return path[cut:]
	}
	if dir := strings.TrimRight(path[:cut], "/"); dir != "" {
		return dir
	}
	return path[:cut]
}

// serialize returns unknown text, since no check depends on it, but fails on any undefined value inside.
func (c *call) serialize() any {
	c.eachFailure(c.subject, func(u Undefined) { c.note(u) })
	return Unknown{}
}
