package jinja

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/value"
)

const testSteps = 100_000

type variables map[string]any

func (v variables) Lookup(name string) any {
	if found, ok := v[name]; ok {
		return found
	}
	return Undefined{Name: name}
}

// recorded is a template and what ansible-core made of it; see fixtures/jinja/record.py.
type recorded struct {
	template, answer string
	mayBeUnknown     bool
}

func readAnswers(t testing.TB) (variables, []recorded) {
	t.Helper()
	data, err := os.ReadFile("../../../fixtures/jinja/answers.tsv")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(withUnixNewlines(string(data))), "\n")
	x, err := ParseExpr(lines[0])
	if err != nil {
		t.Fatal(err)
	}
	vars, e := variables{}, Evaluator{Steps: testSteps}
	for name, v := range e.Expr(x, nil).(*value.Map).All() {
		vars[name.(string)] = v
	}
	var cases []recorded
	for _, line := range lines[1:] {
		columns := strings.Split(line, "\t")
		c := recorded{columns[0], columns[1], len(columns) > 2}
		if strings.HasPrefix(c.template, `"`) {
			if err := json.Unmarshal([]byte(columns[0]), &c.template); err != nil {
				t.Fatal(err)
			}
		}
		cases = append(cases, c)
	}
	return vars, cases
}

// show writes a value as the recorded answers do, and what is unknown as "?".
func show(e *Evaluator, v any) string {
	var failure *Undefined
	v, _ = e.forceAll(e.Force(v), func(u Undefined) { failure = &u })
	var b strings.Builder
	switch u, _ := v.(Unknown); {
	case failure != nil && failure.Cause != nil:
		return "!" + failure.Name
	case failure != nil:
		return "!undefined"
	case u.Parts != nil:
		return strings.Join(u.Parts, "?")
	case !writeRepr(&b, v):
		return "?"
	}
	return b.String()
}

func TestAgreesWithAnsible(t *testing.T) {
	vars, cases := readAnswers(t)
	untouched, _ := readAnswers(t)
	for _, c := range cases {
		got, e := "!syntax", &Evaluator{Steps: testSteps}
		if template, err := ParseTemplate(c.template); err == nil {
			got = show(e, e.Template(template, vars))
		}
		want := c.answer
		if c.mayBeUnknown || want == "!error" {
			want = "?"
		}
		if got != want && (got != "!undefined" || c.answer != "!error") {
			t.Errorf("%q gives %s, want %s", c.template, got, want)
		}
	}
	for name, v := range vars {
		e := &Evaluator{Steps: testSteps}
		if got, want := show(e, v), show(e, untouched[name]); got != want {
			t.Errorf("the scope's %s became %s, was %s", name, got, want)
		}
	}
}
