package jinja

import (
	"math/big"
	"slices"
	"strings"
)

// stringFilters are the filters whose result is not converted, as in Ansible's STRING_TYPE_FILTERS.
var stringFilters = []string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"}

// converted imitates ansible_eval_concat and ansible_native_concat. Without jinja2_native, a template's output becomes
// text, and is converted back only if it is a list, dictionary or boolean literal.
func (r *run) converted(t *Template, v any) any {
	var sole Expr
	if len(t.Body) == 1 {
		if output, ok := t.Body[0].(*Output); ok {
			sole = output.X
		}
	}
	switch v := v.(type) {
	case nil, int64, float64, *big.Int:
		if r.Native || r.isPlainVariable(sole) {
			return v
		}
		if v == nil {
			return ""
		}
		text, _ := Str(v)
		return text
	case tuple:
		if !r.Native {
			c := call{run: r}
			return c.finish(c.str(v))
		}
	case string:
		if filter, ok := sole.(*Filter); !ok || !slices.Contains(stringFilters, filter.Name) {
			return r.literalEval(v)
		}
	case Unknown:
		if len(v.Parts) > 0 && opensCollection(v.Parts[0]) {
			return Unknown{}
		}
	}
	return v
}

// isPlainVariable reports whether x is a variable that contains no template, which Templar.template returns unchanged.
func (r *run) isPlainVariable(x Expr) bool {
	name, ok := x.(*Name)
	if !ok {
		return false
	}
	_, isLazy := r.scope.Lookup(name.Name).(Lazy)
	return !isLazy
}

func opensCollection(text string) bool {
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// literalEval parses text as a Python literal. It returns text if that fails.
func (r *run) literalEval(text string) any {
	isNumber := text != "" && strings.Trim(text, "-.0123456789") == ""
	if !opensCollection(text) && text != "True" && text != "False" && (!r.Native || !isNumber && text != "None") {
		return text
	}
	r.spendOnText(len(text))
	x, err := ParseExpr(text)
	if err != nil && strings.Contains(text, "u'") { // Python accepts a prefix there, and Jinja does not.
		return Unknown{}
	}
	if err != nil || !isLiteral(x) {
		return text
	}
	return newRun(r.Evaluator, jsonNull{}).eval(x)
}

func isLiteral(x Expr) bool {
	holds := true
	Walk(x, func(n Node) bool {
		switch n := n.(type) {
		case *Literal, *List, *Dict:
		case *Name:
			holds = holds && n.Name == "null"
		case *Unary:
			holds = holds && n.Op == "-"
		default:
			holds = false
		}
		return holds
	})
	return holds
}

// jsonNull is the scope of a literal, whose only name is null.
type jsonNull struct{}

func (jsonNull) Lookup(string) any { return nil }
