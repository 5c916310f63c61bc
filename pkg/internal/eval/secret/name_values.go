package secret

import (
	"math"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// An expression is evaluated with each combination of its variables' values, for at most this many steps.
const baseSteps, stepsPerHost = 2000, 100

// ofHost is one host's entry in hostvars, which stands for the variables of any host here.
var ofHost = memo.Regexp(`\bhostvars(\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\.\w+)`)

// addComputed records what the parts of a text make of the secrets that they read, as token[:8] does. reach says how
// surely a part reads one. locals returns what a loop or the template gives to a variable, and may be nil.
func (s *nameSearch) addComputed(text string, reach func(part string) secrecy, locals func(name string) []string) {
	if s.computed[text] && locals == nil {
		return
	}
	s.computed[text] = true
	text = ofHost().ReplaceAllLiteralString(text, "vars")
	root, err := parse(text)
	if err != nil {
		return
	}
	var parts []jinja.Node
	jinja.Walk(root, func(n jinja.Node) bool {
		switch n.(type) {
		case *jinja.Template, *jinja.Slice, *jinja.Filter, *jinja.Binary:
			parts = append(parts, n)
		case *jinja.Call, *jinja.Index: // One that reads a key computes nothing, but token[0] does.
			if _, key := memberOf(n); key == "" {
				parts = append(parts, n)
			}
		}
		return true
	})
	steps := baseSteps
	for _, inv := range s.Inventories {
		steps += stepsPerHost * inv.HostCount()
	}
	for _, part := range slices.Backward(parts) { // An inner part goes first, so that an outer one is seen to hold it.
		start, end := part.Pos()
		level := reach(text[start:end])
		c := &valueChoice{nameSearch: s, locals: locals, evaluator: jinja.Evaluator{Steps: steps}}
		for choice, count := 0, 1; level > public && choice < count && c.evaluator.Steps > 0; choice++ {
			c.rest, c.count, c.chosen = choice, 1, map[string]any{}
			result := c.evaluate(part)
			s.addResult(result, part, text, level)
			if _, isUnknown := result.(jinja.Unknown); isUnknown && c.readsHosts() && c.takesSecretApart(part) {
				s.isIncomplete = true // The result depends on a host, which only a run knows.
			}
			count = max(count, c.count)
		}
		s.isIncomplete = s.isIncomplete || c.evaluator.Steps <= 0
	}
}

// addResult records a value of one part of some code that reads a secret.
func (s *nameSearch) addResult(v any, part jinja.Node, code string, level secrecy) {
	if items, isList := v.([]any); isList {
		for _, item := range items {
			s.addResult(item, part, code, level)
		}
	}
	text, _ := value.AsText(v)
	// In a pattern, the terms beside a secret are ordinary names.
	terms := termsOf(text)
	holding := lists.Keep(terms[:len(terms)-1], func(term string) bool { return s.secrets.isInside(lowerASCII(term)) })
	binary, isBinary := part.(*jinja.Binary)
	if _, isTemplate := part.(*jinja.Template); isTemplate || isBinary && binary.Op != "%" {
		for _, term := range holding {
			s.around.add(lowerASCII(term))
		}
		return
	}
	if len(holding) == 0 && !strings.Contains(code, text) {
		holding = []string{text}
	}
	for _, term := range holding {
		s.secrets.addSecret(term, level)
	}
}

// valueChoice is a scope in which each variable has one of the values that the project gives it.
type valueChoice struct {
	*nameSearch
	locals    func(name string) []string
	evaluator jinja.Evaluator
	// rest numbers the choice among the variables that are still to be read. count is how many choices there are.
	rest, count int
	chosen      map[string]any
}

func (c *valueChoice) evaluate(n jinja.Node) any {
	if template, ok := n.(*jinja.Template); ok {
		return c.evaluator.Force(c.evaluator.Template(template, c))
	}
	x, _ := n.(jinja.Expr)
	return c.evaluator.Force(c.evaluator.Expr(x, c))
}

// readsHosts reports whether the code has read one of Ansible's own variables, such as inventory_hostname.
func (c *valueChoice) readsHosts() bool {
	for name := range c.chosen {
		if isSetByAnsible(name) || strings.Contains(name, "play_") {
			return true
		}
	}
	return false
}

// takesSecretApart reports whether a part is an operation on a text that holds a secret.
func (c *valueChoice) takesSecretApart(part jinja.Node) bool {
	var subject jinja.Expr
	switch part := part.(type) {
	case *jinja.Slice:
		subject = part.X
	case *jinja.Index:
		subject = part.X
	case *jinja.Filter:
		subject = part.X
	case *jinja.Call:
		subject, _ = jinja.MemberOf(part.Func)
	}
	if subject == nil {
		return false
	}
	v := c.evaluate(subject)
	text, _ := value.AsText(v)
	partly, _ := v.(jinja.Unknown)
	return c.secrets.isInside(lowerASCII(text + strings.Join(partly.Parts, " ")))
}

// Lookup implements jinja.Scope.
func (c *valueChoice) Lookup(name string) any {
	if name == "vars" {
		return c
	}
	if v, ok := c.chosen[name]; ok {
		return v
	}
	c.chosen[name] = jinja.Unknown{} // The variable may read itself.
	if values := c.valuesOf(name); len(values) > 0 {
		v := values[c.rest%len(values)]
		c.rest, c.count = c.rest/len(values), min(c.count*len(values), math.MaxInt32)
		c.chosen[name] = c.render(v)
	}
	return c.chosen[name]
}

func (c *valueChoice) valuesOf(name string) (values []any) {
	if c.locals != nil {
		for _, source := range c.locals(name) {
			if root, err := parse(source); err == nil {
				values = append(values, itemsOf(c.evaluate(root))...)
			}
		}
	}
	if values != nil {
		return values
	}
	return c.choices.Get(name, func() []any { return c.values.Written(name) })
}

// itemsOf returns the values that a loop over v, or an assignment of it, may give to a variable.
func itemsOf(v any) []any {
	items := []any{v}
	switch v := v.(type) {
	case []any:
		return v
	case *value.Map:
		for key, inner := range v.All() {
			entry := new(value.Map)
			entry.Set("key", key)
			entry.Set("value", inner)
			items = append(items, key, entry)
		}
	}
	return items
}

func (c *valueChoice) render(v any) any {
	if c.evaluator.Steps--; c.evaluator.Steps <= 0 {
		return jinja.Unknown{}
	}
	switch v := v.(type) {
	case []any:
		return lists.Map(v, c.render)
	case *value.Map:
		return v.WithValues(c.render)
	case string:
		if !jinja.IsTemplated(v) {
			return v
		}
		if root, err := parse(ofHost().ReplaceAllLiteralString(v, "vars")); err == nil {
			return c.evaluate(root)
		}
	}
	return v
}

// Force and Index make the scope the value of vars.
func (c *valueChoice) Force() any { return jinja.Unknown{} }

// Index implements jinja.Indexer.
func (c *valueChoice) Index(key any, _ jinja.Node) (any, bool) {
	name, isText := value.AsText(key)
	if !isText {
		return nil, false
	}
	return c.Lookup(name), true
}
