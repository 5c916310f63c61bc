package jinja

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

const testSteps = 100_000

type variables map[string]any

func (v variables) Lookup(name string) any {
	if found, ok := v[name]; ok {
		return found
	}
	return Undefined{Name: name}
}

// recorded is a template and the result that ansible-core gave; see fixtures/jinja/record.py.
type recorded struct {
	template, answer string
	mayBeUnknown     bool
}

func readAnswers(t testing.TB) (variables, []recorded) {
	t.Helper()
	lines := readLines(t, "answers.tsv")
	x, err := ParseExpr(lines[0])
	if err != nil {
		t.Fatal(err)
	}
	vars, e := variables{}, Evaluator{Steps: testSteps}
	for name, v := range e.Expr(x, nil).(*value.Map).All() {
		vars[name.(string)] = v
	}
	return vars, casesOf(t, lines[1:])
}

func readLines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("../../../../fixtures/jinja/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(withUnixNewlines(string(data))), "\n")
}

func casesOf(t testing.TB, lines []string) []recorded {
	t.Helper()
	var cases []recorded
	for _, line := range lines {
		columns := strings.Split(line, "\t")
		c := recorded{columns[0], columns[1], len(columns) > 2}
		if c.mayBeUnknown && columns[2] != "unknown" {
			c.answer, c.mayBeUnknown = columns[2], false
		}
		if strings.HasPrefix(c.template, `"`) {
			if err := json.Unmarshal([]byte(columns[0]), &c.template); err != nil {
				t.Fatal(err)
			}
		}
		cases = append(cases, c)
	}
	return cases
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
	checkAnswers(t, release.Newest, vars, cases)
}

func TestAgreesWithAnOlderAnsible(t *testing.T) {
	vars, cases := readAnswers(t)
	for _, older := range casesOf(t, readLines(t, "answers-2.17.tsv")) {
		cases[slices.IndexFunc(cases, func(c recorded) bool { return c.template == older.template })] = older
	}
	checkAnswers(t, release.V217, vars, cases)
}

func checkAnswers(t *testing.T, r release.Release, vars variables, cases []recorded) {
	untouched, _ := readAnswers(t)
	for _, c := range cases {
		got, e := "!syntax", &Evaluator{Steps: testSteps, Release: r}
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
