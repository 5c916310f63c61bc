package jinja

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func (r *run) evalTest(x *Test) any {
	v := r.newCall(x, x.Name, nil, x.Args, x.Kwargs, r.eval).applyTest(func() any { return r.eval(x.X) })
	if x.Not {
		return negated(r.truth(v))
	}
	return v
}

// applyTest applies the test that c names.
func (c *call) applyTest(subject func() any) any {
	if c.Overrides.Tests[c.name] {
		return Unknown{}
	}
	if c.name == "defined" || c.name == "undefined" {
		v, defined := c.guard(subject)
		if isRaised(v) {
			return v
		}
		if c.name == "undefined" {
			defined = defined.Not()
		}
		return c.finish(truthValue(defined))
	}
	if c.subject = subject(); !c.defined() {
		if slices.Contains(typeTests, c.name) && c.name != "iterable" && c.ignoresUndefined() {
			return false
		}
		return c.failed()
	}
	return c.finish(c.predicate())
}

func comparisonNamed(name string) string {
	switch name {
	case "==", "eq", "equalto", "=":
		return "=="
	case "!=", "ne", "<>":
		return "!="
	case "<", "lt", "lessthan":
		return "<"
	case "<=", "le":
		return "<="
	case ">", "gt", "greaterthan":
		return ">"
	case ">=", "ge":
		return ">="
	}
	return ""
}

func (c *call) predicate() any {
	if op := comparisonNamed(c.name); op != "" {
		return c.operate(op, c.subject, c.required(0, ""))
	}
	switch c.name {
	case "in":
		return c.operate("in", c.subject, c.required(0, "seq"))
	case "contains":
		return c.operate("in", c.required(0, "value"), c.subject)
	case "subset", "issubset":
		return len(c.among(c.subject, c.required(0, "b"), false)) == 0
	case "superset", "issuperset":
		return len(c.among(c.required(0, "b"), c.subject, false)) == 0
	case "any":
		return slices.ContainsFunc(c.items(c.subject), c.truthy)
	case "all":
		return !slices.ContainsFunc(c.items(c.subject), func(item any) bool { return !c.truthy(item) })
	case "truthy", "falsy":
		return c.truthy(c.subject) == (c.name == "truthy")
	case "even":
		return c.integer(c.subject)%2 == 0
	case "odd":
		return c.integer(c.subject)%2 != 0
	case "divisibleby":
		return c.operate("==", arithmetic("%", c.integer(c.subject), c.integer(c.required(0, "num"))), int64(0))
	case "match", "search", "regex":
		return c.regexTest()
	case "version", "version_compare":
		return c.version()
	case "sameas":
		other := c.known(c.required(0, "other"))
		_, isBool := other.(bool)
		return c.assume(isBool || other == nil) && same(other, c.known(c.subject))
	}
	return c.isOfType()
}

var typeTests = strings.Fields("none true false boolean integer float number string mapping sequence iterable")

func (c *call) isOfType() any {
	if !slices.Contains(typeTests, c.name) {
		return Unknown{}
	}
	var types string
	switch v := c.operand(c.subject).(type) {
	case nil:
		types = "none"
	case bool:
		types = "boolean number " + TruthOf(v).String()
	case int64:
		types = "integer number"
	case float64:
		types = "float number"
	case string, Symbol:
		types = "string sequence iterable"
	case []any:
		types = "sequence iterable"
	case *value.Map:
		types = "mapping sequence iterable"
	default:
		return v
	}
	return slices.Contains(strings.Fields(types), c.name)
}
