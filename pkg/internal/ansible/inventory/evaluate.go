package inventory

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// maxSteps is the budget for one expression of a plugin on one host.
const maxSteps = 100_000

// outcome says whether an expression has a value.
type outcome uint8

const (
	known outcome = iota
	// fails is an error in Ansible, such as a variable that is not defined.
	fails
	// unknown means that only Ansible can evaluate it.
	unknown
)

// evaluation evaluates the expressions of the constructed and generator plugins. It is reused for each host.
type evaluation struct {
	settings  *ansiblecfg.Config
	overrides jinja.Overrides
	evaluator jinja.Evaluator
	// In vars, a later entry overrides an earlier one of the same name.
	vars []Var
	// extra outranks vars. It may be nil.
	extra *value.Map
	// missed is set once an expression reads a variable that is in neither.
	missed bool
	// lacksVars is set for a host whose variables a snapshot omits. readsUnlisted is set once an expression reads one.
	lacksVars, readsUnlisted bool
	resolving                []string
	exprs                    memo.Map[exprText, jinja.Expr]
	templates                memo.Map[string, *jinja.Template]
}

func (l *loader) newEvaluation() evaluation {
	var overrides jinja.Overrides
	if l.Overrides != nil {
		overrides = l.Overrides()
	}
	return evaluation{settings: l.config, overrides: overrides}
}

type exprText struct {
	text        string
	isCondition bool
}

// Lookup makes the evaluation a jinja.Scope.
func (e *evaluation) Lookup(name string) any {
	v, ok := e.variable(name)
	e.missed, e.readsUnlisted = e.missed || !ok, e.readsUnlisted || !ok && e.lacksVars
	if !ok || slices.Contains(e.resolving, name) {
		return jinja.Undefined{Name: name, Cause: fails}
	}
	e.resolving = append(e.resolving, name)
	defer func() { e.resolving = e.resolving[:len(e.resolving)-1] }()
	return e.resolve(v)
}

func (e *evaluation) variable(name string) (any, bool) {
	if e.extra != nil {
		if v, ok := e.extra.Get(name); ok {
			return v, true
		}
	}
	for _, v := range slices.Backward(e.vars) {
		if v.Name == name {
			return v.Value, true
		}
	}
	return nil, false
}

// resolve evaluates the templates in a variable's value.
func (e *evaluation) resolve(v any) any {
	switch v := v.(type) {
	case string:
		if !jinja.IsTemplated(v) {
			return v
		}
		t := e.templates.Get(v, func() *jinja.Template {
			t, _ := jinja.ParseTemplate(v)
			return t
		})
		if t == nil {
			return jinja.Undefined{Cause: fails}
		}
		return e.evaluator.Template(t, e)
	case value.Vault:
		return jinja.Unknown{}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = e.resolve(item)
		}
		return items
	case *value.Map:
		m := new(value.Map)
		for key, item := range v.All() {
			m.Set(key, e.resolve(item))
		}
		return m
	}
	return v
}

func (e *evaluation) expr(text string, isCondition bool) (any, outcome) {
	x := e.exprs.Get(exprText{text, isCondition}, func() jinja.Expr {
		parse := jinja.ParseValue
		if isCondition {
			parse = jinja.ParseExpr
		}
		if x, err := parse(text); err == nil {
			return x
		}
		return nil
	})
	if x == nil {
		return nil, fails
	}
	e.reset()
	return e.finish(e.evaluator.Expr(x, e))
}

// render evaluates a value that may hold templates.
func (e *evaluation) render(v any) (any, outcome) {
	e.reset()
	return e.finish(e.resolve(v))
}

func (e *evaluation) reset() {
	e.evaluator = jinja.Evaluator{
		Steps: maxSteps, Release: e.settings.Release, Native: e.settings.Jinja2Native, Overrides: e.overrides,
	}
}

func (e *evaluation) finish(v any) (any, outcome) {
	v = e.evaluator.Force(v)
	return v, outcomeOf(v)
}

func outcomeOf(v any) outcome {
	worst := known
	switch v := v.(type) {
	case jinja.Undefined:
		return fails
	case jinja.Unknown:
		return unknown
	case []any:
		for _, item := range v {
			worst = max(worst, outcomeOf(item))
		}
	case *value.Map:
		for _, item := range v.All() {
			worst = max(worst, outcomeOf(item))
		}
	}
	return worst
}
