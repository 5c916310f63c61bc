package jinja

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// typeName implements the type_debug filter.
func (c *call) typeName() any {
	if c.subject = c.resolve(c.subject); isTuple(c.subject) {
		return Unknown{}
	}
	switch c.force(c.subject).(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int64:
		return "int"
	case float64:
		return "float"
	case []any:
		return "list"
	case *value.Map:
		return "dict"
	case string:
		if c.Release.ConvertsText() {
			return stringClass{}
		}
		return "str"
	}
	return Unknown{}
}

// stringClass is the name of a string's type up to ansible-core 2.18, where it depends on the string's origin.
type stringClass struct{}

var stringClasses = []string{
	"str",
	"unicode",
	"AnsibleUnicode",
	"AnsibleUnsafeText",
	"NativeJinjaText",
	"NativeJinjaUnsafeText",
}

func (stringClass) Force() any { return Unknown{} }

func (s stringClass) Equals(other any) (Truth, bool) {
	name, ok := other.(string)
	return s.In([]string{name}), ok
}

func (stringClass) In(names []string) Truth {
	isClass := func(name string) bool { return slices.Contains(stringClasses, name) }
	return TruthOf(slices.ContainsFunc(names, isClass)).And(Maybe)
}
