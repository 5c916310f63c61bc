package jinja

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outline lists each node under root with its text.
func outline(root Node, text string) []string {
	var lines []string
	for child := range Children(root) {
		Walk(child, func(n Node) bool {
			start, end := n.Pos()
			lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%T %s", n, text[start:end]), "*jinja."))
			return true
		})
	}
	return lines
}

func TestSpans(t *testing.T) {
	for text, want := range map[string][]string{
		"é {{ h in groups['a'] | default([]) }}": {
			"Text é ", "Output {{ h in groups['a'] | default([]) }}", "Binary h in groups['a'] | default([])", "Name h",
			"Filter groups['a'] | default([])", "Index groups['a']", "Name groups", "Literal 'a'", "List []",
		},
		"{{(a+b).c.0}}": {
			"Output {{(a+b).c.0}}", "Index (a+b).c.0", "Attr (a+b).c", "Binary a+b", "Name a", "Name b", "Literal 0",
		},
		"{{ a < b <= c }}": {
			"Output {{ a < b <= c }}", "Binary a < b <= c", "Binary a < b", "Name a", "Name b",
			"Binary b <= c", "Name c",
		},
		"{{ a if b is not in c }}": {
			"Output {{ a if b is not in c }}", "Cond a if b is not in c", "Test b is not in c",
			"Name b", "Name c", "Name a",
		},
		"{% if a %}\r\nx\r\n{%- elif b %}y{% endif %}\r\n": {
			"If {% if a %}\r\nx\r\n{%- elif b %}y{% endif %}", "Name a", "Text x",
			"If {%- elif b %}y{% endif %}", "Name b", "Text y",
		},
		"{% for a in b[1:] if c %}{% break %}{% endfor %}": {
			"For {% for a in b[1:] if c %}{% break %}{% endfor %}", "Slice b[1:]", "Name b", "Literal 1", "Name c",
			"Jump {% break %}",
		},
		"{% from 'a' import b as c, d with context %}{% include x ignore missing %}": {
			"Include {% from 'a' import b as c, d with context %}", "Literal 'a'",
			"Include {% include x ignore missing %}", "Name x",
		},
		"{% raw %}{{ a }}{% endraw %}{# {{ b }} #}": {"Text {{ a }}"},
	} {
		template, err := ParseTemplate(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if diff := cmp.Diff(want, outline(template, text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestNames(t *testing.T) {
	x, err := ParseExpr("groups . web | ansible.builtin.first | a.b.c")
	if err != nil {
		t.Fatal(err)
	}
	outer := x.(*Filter)
	inner := outer.X.(*Filter)
	if attr := inner.X.(*Attr); outer.Name != "a.b.c" || inner.Name != "first" || attr.NameStart != 9 {
		t.Errorf("got %q, %q and a name at %d", outer.Name, inner.Name, attr.NameStart)
	}
}

func TestBackslashes(t *testing.T) {
	file, _ := ParseFile(`<< '\t' >>`, Syntax{VariableStart: "<<", VariableEnd: ">>"})
	condition, _ := ParseExpr(`'\t'`)
	key, _ := ParseValue(`'\t'`)
	var got []any
	for _, x := range []Expr{file.Body[0].(*Output).X, condition, key} {
		got = append(got, x.(*Literal).Value)
	}
	if diff := cmp.Diff([]any{"\t", "\t", `\t`}, got); diff != "" {
		t.Error(diff)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]Error{
		"a {{ secret":              {Offset: 2, Message: "this tag is never closed"},
		"{{ 'secret }}":            {Offset: 3, Message: "this string is never closed"},
		"{{ a secret }}":           {Offset: 5, Message: "expected the end of the tag"},
		"{{ a[1 }}":                {Offset: 7, Message: `expected "]"`},
		"{{ a $ }}":                {Offset: 5, Message: "this character is not allowed in an expression"},
		"a{% for a in b %}":        {Offset: 1, Message: `this "for" is never ended`},
		"{% if a %}{% secret %}":   {Offset: 10, Message: "this tag is unknown or out of place"},
		"{# secret":                {Message: "this comment is never closed"},
		"#jinja2: secret: True\na": {Message: `the "#jinja2:" line has a setting that Ansible refuses`},
	} {
		_, err := ParseTemplate(text)
		if got, _ := errors.AsType[*Error](err); got == nil || *got != want {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for _, shape := range []struct{ before, opens, middle, closes, after string }{
		{"{{ ", "(", "1", ")", " }}"},
		{"{{ ", "[", "", "]", " }}"},
		{"{{ ", "{1:", "1", "}", " }}"},
		{"{{ ", "f(", "", ")", " }}"},
		{"{{ ", "not ", "1", "", " }}"},
		{"{{ ", "-", "1", "", " }}"},
		{"{{ ", "1 + ", "1", "", " }}"},
		{"{{ ", "1 < ", "1", "", " }}"},
		{"{{ ", "a or ", "1", "", " }}"},
		{"{{ ", "1 if a else ", "1", "", " }}"},
		{"{{ ", "1 < (", "1", ") < 1", " }}"},
		{"{{ a", ".b", "", "", " }}"},
		{"{{ a", "|b", "", "", " }}"},
		{"", "{% if a %}", "", "{% endif %}", ""},
		{"", "{% for a in b %}", "", "{% endfor %}", ""},
		{"{% if a %}", "{% elif a %}", "", "", "{% endif %}"},
	} {
		text := func(n int) string {
			nested := strings.Repeat(shape.opens, n) + shape.middle + strings.Repeat(shape.closes, n)
			return shape.before + nested + shape.after
		}
		_, err := ParseTemplate(text(100_000))
		if got, _ := errors.AsType[*Error](err); got == nil || !got.Limit || !strings.Contains(got.Message, "1000") {
			t.Errorf("100,000 of %q give %v, want the limit", shape.opens, err)
		}
		template, err := ParseTemplate(text(300))
		if err != nil {
			t.Fatalf("300 of %q give %v", shape.opens, err)
		}
		checkSpans(t, template)
		(&Evaluator{Steps: testSteps}).Template(template, variables{})
	}
}

// checkSpans checks that each node is within its parent.
func checkSpans(t *testing.T, root Node) {
	t.Helper()
	Walk(root, func(n Node) bool {
		low, high := n.Pos()
		for child := range Children(n) {
			if start, end := child.Pos(); start < low || end < start || high < end {
				t.Fatalf("%T at %d-%d is not within %T at %d-%d", child, start, end, n, low, high)
			}
		}
		return true
	})
}
