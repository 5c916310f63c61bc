package jinja

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// world is a Scope with each kind of Lazy, which logs what is looked up and forced.
type world struct {
	*Evaluator
	log []string
}

type lazy struct {
	w    *world
	name string
	v    any
}

func (l lazy) Force() any {
	l.w.log = append(l.w.log, "force "+l.name)
	return l.v
}

type groupTable struct{ lazy }

func (g groupTable) Index(key any, _ Node) (any, bool) {
	name, ok := key.(string)
	switch {
	case !ok:
		return Unknown{}, true
	case name == "web":
		return hostList{lazy{g.w, name, []any{"h1", "h2"}}}, true
	case name == "empty":
		return hostList{lazy{g.w, name, []any{}}}, true
	case name == "risky":
		g.w.Risks = append(g.w.Risks, Undefined{Name: name, Cause: name})
		return []any{"h3"}, true
	}
	return Undefined{Name: name, Cause: name}, true
}

func (g groupTable) Contains(item any) (Truth, bool) { return TruthOf(item == "web"), true }

type hostList struct{ lazy }

func (h hostList) Len() (any, bool) { return int64(len(h.v.([]any))), true }

func (h hostList) Index(any, Node) (any, bool) {
	return Undefined{Name: h.name + "[0]", Cause: h.name}, h.name == "empty"
}

func (h hostList) Contains(item any) (Truth, bool) {
	if _, ok := item.(hostName); ok {
		item = "h1"
	}
	return TruthOf(slices.Contains(h.v.([]any), item)), true
}

type hostName struct{ lazy }

func (h hostName) Equals(other any) (Truth, bool) { return TruthOf(other == h.v), true }

type templated struct {
	w    *world
	text string
}

func (v templated) Force() any {
	template, _ := ParseTemplate(v.text)
	return v.w.Template(template, v.w)
}

func (w *world) Lookup(name string) any {
	w.log = append(w.log, name)
	return variables{
		"m":        Unknown{},
		"l":        []any{"a", "b"},
		"secret":   value.Vault("..."),
		"unsafe":   value.Unsafe("a"),
		"groups":   groupTable{lazy{w, "groups", Unknown{}}},
		"host":     hostName{lazy{w, "host", "h1"}},
		"broken":   templated{w, "{{ groups.x + [] }}"},
		"circular": templated{w, "{{ circular }}{{ circular }}"},
		"built":    templated{w, "{% set x = [[]] %}{{ x }}"},
	}.Lookup(name)
}

func newWorld() *world {
	w := &world{Evaluator: &Evaluator{Steps: testSteps}}
	w.Plugin = func(name string) Plugin {
		return map[string]Plugin{
			"items":    func(terms []any) any { return terms },
			"template": func([]any) any { return Undefined{Name: "t", Cause: "t"} },
		}[name]
	}
	w.Include = func(name string) (*Template, Scope) {
		text, ok := map[string]string{"part": "{{ x }}{{ own }}\n", "self": "{% include 'self' %}"}[name]
		if !ok {
			return nil, nil
		}
		template, _ := ParseTemplate(text)
		return template, variables{"own": "o"}
	}
	return w
}

// outcome returns the value of a template, and each risk after a "~".
func (w *world) outcome(t *testing.T, text string) string {
	t.Helper()
	template, err := ParseTemplate(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	words := []string{show(w.Evaluator, w.Template(template, w))}
	for _, risk := range w.Risks {
		words = append(words, risk.Name)
	}
	return strings.Join(words, " ~")
}

func checkOutcomes(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := newWorld().outcome(t, text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
		template, _ := ParseTemplate(text)
		byValue, byFailure := newWorld(), newWorld()
		want := byValue.causes(byValue.Force(byValue.Template(template, byValue)))
		if got := byFailure.causes(byFailure.Failure(template, byFailure, true)); got != want {
			t.Errorf("%s: Failure finds %s, and Template %s", text, got, want)
		}
	}
}

// causes returns the cause of a result, and those of the risks.
func (w *world) causes(result any) string {
	failure, _ := result.(Undefined)
	return fmt.Sprint(failure.Cause, mapped(w.Risks, func(risk Undefined) any { return risk.Cause }))
}

func TestUnknownIsNeverAGuess(t *testing.T) {
	checkOutcomes(t, map[string]string{
		"gen_{{ m }}_certs_{{ m }}{{ m }}":     "gen_?_certs_?",
		"{{ 'a_' + m ~ 1 }}":                   "a_?1",
		"{{ 'a_%s' | format(m) }}":             "a_?",
		"{{ ['a', m] | join(':') }}":           "a:?",
		"{{ m }}{{ l }}":                       "?",
		"{{ ('a_' ~ m) == 'b_c' }}":            "False",
		"{{ ('a_' ~ m) == 'a_c' }}":            "?",
		"{{ m and false }}":                    "False",
		"{{ m or true }}":                      "True",
		"{{ m or 'a' }}":                       "?",
		"{{ 1 if m else 1 }}":                  "1",
		"{{ 1 if u else 2 }}":                  "?",
		"{{ m | default(1) }}":                 "?",
		"{{ m is defined }}":                   "?",
		"{{ m | ternary(1, 1) }}":              "1",
		"{{ 'a' in ['a', m] }}":                "True",
		"{{ 'b' in ['a', m] }}":                "?",
		"{{ m in [] }}":                        "False",
		"{{ [m, 1] | length }}":                "2",
		"{{ [m, 1] | select | length }}":       "?",
		"{{ [m, 1] | unique | length }}":       "?",
		"{{ {m: 1} | length }}":                "?",
		"{{ l | union(['c']) | first }}":       "?",
		"{{ l | other }}":                      "?",
		"{{ u | other }}":                      "?",
		"{{ secret == 'a' }}":                  "?",
		"{{ unsafe == 'a' }}":                  "True",
		"{{ groups.items }}":                   "?",
		"a{% if m %}b{% endif %}c":             "a?c",
		"{% if m %}b{% else %}b{% endif %}":    "'b'",
		"a{% for x in u %}b{% endfor %}":       "a?",
		"{% if m %}{{ u }}{% endif %}":         "?",
		"{% extends 'a' %}{{ groups.x }}":      "? ~x",
		"{% import 'a' as l %}{{ l }}":         "?",
		"{% set x = 1 %}{% include 'part' %}!": "'1o!'",
		"a{% include 'nothing' %}":             "a?",
		"{{ lookup('items', 'a', host) }}":     "'a,h1'",
		"{{ query('items', 'a') }}":            "['a']",
		"{{ lookup('env', 'a') }}":             "?",

		"{% set x = 1 %}{% if m %}{% set x = 2 %}{% endif %}{{ x }}":                         "?",
		"{% if m %}{% set x = 2 %}{% else %}{% set x = 2 %}{% endif %}{{ x }}":               "2",
		"{% set x = 1 %}{% if m %}{% set x = 2 %}{% elif x == 2 %}{{ groups.x }}{% endif %}": "None",
		"{% macro f() %}{% for x in m %}{{ f() }}{% endfor %}{% endmacro %}{{ f() }}!":       "?!",
		"{% for x in l if m %}{{ x }}{% endfor %}":                                           "?",
		"{% for x in l %}{{ x }}{% break %}{% endfor %}":                                     "'a'",
		"{% for x in l %}{% if x == 'a' %}{% continue %}{% endif %}{{ x }}{% endfor %}":      "'b'",
		"{% for x in l %}{{ x }}{% if m %}{% break %}{% endif %}!{% endfor %}":               "a?",
	})
}

func TestFailuresAndGuards(t *testing.T) {
	checkOutcomes(t, map[string]string{
		"{{ groups['x'][0] }}":                      "!x",
		"{{ groups.empty | first }}":                "!empty[0]",
		"{{ groups.empty | list | first }}":         "!empty[0]",
		"{{ u }}{{ groups.x }}{{ groups.y }}":       "!x ~y",
		"{{ groups.x + groups.y }}":                 "!x ~y",
		"{{ {'a': [groups.x]} }}":                   "!x",
		"{{ {'a': groups.x} | to_json }}":           "!x",
		"{{ groups.x | other }}":                    "!x",
		"{{ m | other(groups.x) }}":                 "!x",
		"{{ m[groups.x[0]] }}":                      "!x",
		"{{ ['x'] | map('extract', groups) }}":      "!x",
		"{{ groups.x[0] | default(1) }}":            "1",
		"{{ groups.x is defined }}":                 "False",
		"{{ groups.get('x', []) }}":                 "[]",
		"{{ groups.get('web', []) | length }}":      "2",
		"{{ (groups.x + []) | default([]) }}":       "!x",
		"{{ groups.kube-master | default([]) }}":    "!kube",
		"{{ groups[groups.x[0]] | default(1) }}":    "!x",
		"{{ broken }}":                              "!x",
		"{{ broken | default(1) }}":                 "1",
		"{{ l | default(groups.x) }}":               "['a', 'b']",
		"{{ l | default(groups.risky | first) }}":   "['a', 'b']",
		"{{ u | default(groups.risky | first) }}":   "'h3' ~risky",
		"{{ u | default(groups.x) }}":               "!x",
		"{{ m | default(groups.x) }}":               "? ~x",
		"{{ groups.risky }}":                        "['h3'] ~risky",
		"{{ groups.risky is defined }}":             "?",
		"{{ groups.risky | default([]) }}":          "?",
		"{{ groups.get('risky') }}":                 "?",
		"{{ 'x' in groups and groups.x[0] }}":       "False",
		"{{ m and groups.x[0] }}":                   "? ~x",
		"{{ groups.x or [] }}":                      "!x",
		"{{ groups.x if m else 1 }}":                "? ~x",
		"{{ (groups.x if m else 1) | d(2) }}":       "?",
		"{{ 1 if groups.x else 2 }}":                "!x",
		"{{ false | ternary(groups.x, 1) }}":        "1",
		"{{ m | ternary(groups.x, 1) }}":            "? ~x",
		"{{ lookup('template', 'a') }}":             "!t",
		"{{ lookup('template', errors='ignore') }}": "?",

		"{% if groups.x %}{% endif %}{{ groups.y }}":                     "!x ~y",
		"{% if groups.empty %}{{ groups.empty[0] }}{% endif %}":          "None",
		"{% if m %}{{ groups.x }}{% endif %}":                            "? ~x",
		"{% for h in groups.x %}{% endfor %}":                            "!x",
		"{% for h in m %}{{ groups.x }}{% endfor %}":                     "? ~x",
		"{% for h in [] %}{{ groups.x }}{% endfor %}":                    "None",
		"{% for h in m %}{% else %}{{ groups.x }}{% endfor %}":           "? ~x",
		"{% set a = groups.x %}b":                                        "'b'",
		"{% set a = groups.x + [] %}b":                                   "!x",
		"{% if m %}{% set a = groups.x %}{% endif %}b":                   "'b'",
		"{% if m %}{% set a = groups.x %}{% endif %}{{ a }}":             "? ~x",
		"{% macro a() %}x{% endmacro %}{{ groups[a()] }}":                "!x",
		"{% set a %}{% if l %}x{% endif %}{% endset %}{{ groups[a] }}":   "!x",
		"{% macro a() %}{{ groups.x }}{% endmacro %}b":                   "'b'",
		"{% macro a() %}{{ groups.x }}{% endmacro %}{{ a() if m }}{{1}}": "? ~x",
	})
}

func TestMutationLeavesNothingStale(t *testing.T) {
	const list, ns = "{% set x = [] %}", "{% set ns = namespace(a=false, b=false) %}"
	checkOutcomes(t, map[string]string{
		list + "{% do x.append(m) %}{{ x | length }}":                                                  "1",
		list + "{% do x.extend(m) %}{{ x }}":                                                           "?",
		list + "{% if m %}{% do x.append(1) %}{% endif %}{{ x }}":                                      "?",
		list + "{% if m %}{% do x.append(1) %}{% endif %}{{ l }}":                                      "['a', 'b']",
		list + "{% do m and x.append(1) %}{{ x }}":                                                     "?",
		list + "{% for y in m %}{% do x.append(1) %}{% endfor %}{{ x }}":                               "?",
		list + "{% do (x if m else []).append(1) %}{{ x }}":                                            "?",
		list + "{% do {'k': x}[m].append(1) %}{{ x }}":                                                 "?",
		list + "{% from 'a' import f %}{% do f(x) %}{{ x }}":                                           "?",
		list + "{% for y in [[1]] recursive %}{% do x.append(1) %}{% do loop(y) %}{% endfor %}{{ x }}": "?",
		list + "{% include 'nothing' %}:{{ x }}":                                                       "?:?",
		"{% set add = l.append %}{% do add(1) %}{{ l }}":                                               "?",
		"{% set x = built %}{% do x[0].append(1) %}{{ x }}":                                            "?",
		"{% do groups.web.append(1) %}{{ groups.web }}":                                                "?",
		ns + "{% if m %}{% set ns.a = true %}{% endif %}{{ ns.a }}/{{ ns.b }}":                         "?/False",
		ns + "{% for y in m %}{% set ns.b = ns.a %}{% set ns.a = 1 %}{% endfor %}{{ ns.b }}":           "?",
	})
}

func TestEvaluatesOnlyWhatItMust(t *testing.T) {
	for text, want := range map[string]string{
		"host in groups.web | default([])":          "host groups",
		"host in groups.web | list":                 "host groups",
		"'web' in groups.keys()":                    "groups",
		"host == 'h1' or m":                         "host",
		"host in ['h0', 'h1']":                      "host",
		"groups.web | length > 1 and groups.web":    "groups groups",
		"groups.web is contains('h1')":              "groups",
		"groups.web | intersect(['h1'])":            "groups",
		"['h1'] | intersect(groups.web)":            "groups",
		"{'a': host} | dict2items | length":         "host",
		"l | default(m.a) | length":                 "l",
		"true | ternary(l, m)":                      "l",
		"range(1) | length if host is string":       "host",
		"host.startswith('h') and groups.web | max": "host force host groups force web",
	} {
		x, err := ParseExpr(text)
		if err != nil {
			t.Fatal(err)
		}
		w := newWorld()
		if truth, _ := w.Condition(x, w); truth != True || strings.Join(w.log, " ") != want {
			t.Errorf("%s is %v after %q, want true after %q", text, truth, w.log, want)
		}
	}
}

func TestCondition(t *testing.T) {
	for text, want := range map[string]string{
		"u":                       "maybe <nil>",
		"u == 1 and []":           "false <nil>",
		"not (m or l)":            "false <nil>",
		"'a' ~ m":                 "true <nil>",
		"groups.x":                "maybe x",
		"not groups.x or true":    "maybe x",
		"true and groups.x | max": "maybe x",
		"m and groups.x":          "maybe <nil>",
	} {
		x, _ := ParseExpr(text)
		w := newWorld()
		var cause any
		truth, failure := w.Condition(x, w)
		if failure != nil {
			cause = failure.Cause
		}
		if got := fmt.Sprint(truth, " ", cause); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestJudgeSeesEachLeaf(t *testing.T) {
	w := newWorld()
	var seen []Truth
	w.Judge = func(evaluate func() Truth) Truth {
		truth := evaluate()
		seen = append(seen, truth)
		return TruthOf(truth != False)
	}
	if got := w.outcome(t, "{% if not [] and (m or l) %}{{ l and 1 }}{% endif %}"); got != "1" {
		t.Errorf("got %s, want 1", got)
	}
	if diff := cmp.Diff([]Truth{False, Maybe, True}, seen); diff != "" {
		t.Error(diff)
	}
}

func TestItems(t *testing.T) {
	w := newWorld()
	if items, ok := w.Items(lazy{w, "list", []any{w.Lookup("host")}}); !ok || len(items) != 1 || len(w.log) != 2 {
		t.Errorf("got %v, %v after %q, want one unforced item", items, ok, w.log)
	}
	if _, ok := w.Items("text"); ok {
		t.Error("a string has items")
	}
}

func TestBudget(t *testing.T) {
	const doubling = "{% set ns = namespace(a=START) %}" +
		"{% for i in range(99) %}{% set ns.a = STEP %}{% endfor %}{{ ns.a }}"
	texts := []string{
		"{{ circular }}",
		"{% include 'self' %}",
		"{% macro f() %}{{ f() }}{{ f() }}{% endmacro %}{{ f() }}",
		"{{ 'ab' * 2000000000 }}",
		"{{ l * 2000000000 }}",
		"{{ range(9999) | product(range(9999)) }}",
		"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}a",
		"{{ ('a' * 40 ~ '!') is match('(a|aa|(a))+(\\2|b)$') }}",
	}
	for _, growth := range [][2]string{
		{"'a'", "ns.a ~ ns.a"}, {"'a' ~ m", "ns.a ~ ns.a"}, {"[1]", "ns.a + ns.a"}, {"1", "[ns.a, ns.a]"},
		{"'aa'", "ns.a | replace('a', ns.a)"}, {"'aa'", "ns.a | regex_replace('a', ns.a)"},
		{"'aaa'", "ns.a.join(ns.a)"},
	} {
		texts = append(texts, strings.NewReplacer("START", growth[0], "STEP", growth[1]).Replace(doubling))
	}
	for _, text := range texts {
		w := newWorld()
		if got := w.outcome(t, text); got != "?" || w.Steps != 0 {
			t.Errorf("%s gives %.40s with %d steps left, want unknown with none", text, got, w.Steps)
		}
	}
}
