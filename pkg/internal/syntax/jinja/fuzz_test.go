package jinja

import (
	"errors"
	"maps"
	"strings"
	"testing"
)

func FuzzTemplate(f *testing.F) {
	vars, cases := readAnswers(f)
	for _, c := range cases {
		f.Add(c.template)
	}
	f.Add("{% set x = [] %}{% for h in m if host in groups.web %}{% do x.append(h) %}" +
		"{% break %}{% endfor %}{% include 'part' %}")
	state := func() (all string) {
		for _, name := range []string{"l", "d", "nested", "users"} {
			text, _ := Str(vars[name])
			all += text
		}
		return all
	}
	before := state()
	f.Fuzz(func(t *testing.T, text string) {
		w, scope := newWorld(), maps.Clone(vars)
		w.Steps = 5000
		for _, name := range []string{"m", "groups", "host"} {
			scope[name] = w.Lookup(name)
		}
		if x, err := ParseExpr(text); parsed(t, text, x, err) {
			w.Condition(x, scope)
		}
		if template, err := ParseTemplate(text); parsed(t, text, template, err) {
			Str(w.Force(w.Template(template, scope)))
		}
		if after := state(); after != before {
			t.Fatalf("the scope became %s", after)
		}
	})
}

// parsed checks the spans of a tree, or else the position of the error.
func parsed(t *testing.T, text string, root Node, err error) bool {
	if err != nil {
		if e, ok := errors.AsType[*Error](err); !ok || e.Offset < 0 || e.Offset > len(text) {
			t.Fatalf("bad error %#v", err)
		}
		return false
	}
	checkSpans(t, root)
	Walk(root, func(n Node) bool {
		start, end := n.Pos()
		written := text[start:end]
		if name, ok := n.(*Name); ok && name.Name != written {
			t.Fatalf("the name %q spans %q", name.Name, written)
		}
		if attr, ok := n.(*Attr); ok && text[attr.NameStart:end] != attr.Name {
			t.Fatalf("the attribute %q spans %q", attr.Name, written)
		}
		return true
	})
	return true
}

const typicalTemplate = `{% for user in users if user.name not in groups['web'] | default([]) %}
server {{ user.name | upper }}:{{ d.port | default(443) }}{{ ',' if not loop.last }}
{% endfor %}
`

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat(typicalTemplate, 100)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ParseTemplate(text); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkTemplate(b *testing.B) {
	vars, _ := readAnswers(b)
	template, _ := ParseTemplate(typicalTemplate)
	b.ReportAllocs()
	for b.Loop() {
		(&Evaluator{Steps: testSteps}).Template(template, vars)
	}
}

func BenchmarkCondition(b *testing.B) {
	vars, _ := readAnswers(b)
	x, _ := ParseExpr("s in groups['web'] | default([]) or d.a | bool and groups.web | length > 1")
	b.ReportAllocs()
	for b.Loop() {
		(&Evaluator{Steps: testSteps}).Condition(x, vars)
	}
}
