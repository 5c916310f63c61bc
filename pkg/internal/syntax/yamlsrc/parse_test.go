package yamlsrc

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func mustParse(t testing.TB, text string) *Node {
	t.Helper()
	n, err := Parse(source.NewFile("f.yml", text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return n
}

// show writes a value so that its type can be seen.
func show(v any) string {
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case *value.Map:
		for key, item := range v.All() {
			parts = append(parts, fmt.Sprint(key)+":"+show(item))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case string:
		return fmt.Sprintf("%q", v)
	case nil, bool, int64:
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%T(%v)", v, v)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "<nil>",
		"# only a comment":                   "<nil>",
		"# c\n%YAML 1.2\n---\na: no":         "{a:false}",
		"a: |\n  %YAML 1.2\n":                `{a:"%YAML 1.2\n"}`,
		"---\n":                              "<nil>",
		"a: 1\n...\n":                        "{a:1}",
		"\ufeffa: 1\r\nb: 2":                 "{a:1 b:2}",
		"[yes, No, on, OFF, y, tRue, 'yes']": `[true false true false "y" "tRue" "yes"]`,
		"[010, 0x1F, 0b11, 1_000, 1_, +5, -0, 1:20, -1:00]": "[8 31 3 1000 1 5 0 80 -60]",
		"[0o17, 08, 1e3, 1.0e3, -.5]":                       `["0o17" "08" "1e3" "1.0e3" "-.5"]`,
		"[1.2.3, 22:60, 0:20, x]":                           `["1.2.3" "22:60" "0:20" "x"]`,
		"[1.10, 1.0e+3, .5]":                                "[float64(1.1) float64(1000) float64(0.5)]",
		"[5., 1:20.5]":                                      "[float64(5) float64(80.5)]",
		"[-.inf, .NaN]":                                     "[float64(-Inf) float64(NaN)]",
		"- 99999999999999999999":                            "[*big.Int(99999999999999999999)]",
		"[~, NULL, None, '']":                               `[<nil> <nil> "None" ""]`,
		"[2024-01-02, 2024-1-2]":                            `[value.Timestamp(2024-01-02) "2024-1-2"]`,

		"- 2001-1-2 3:04:05.10 -5": "[value.Timestamp(2001-01-02T03:04:05.100000-05:00)]",

		"- 2001-01-02T03:04:05Z":                            "[value.Timestamp(2001-01-02T03:04:05+00:00)]",
		"[!!str 5, !!int '0x1f', !!float 1, !!null x, ! 5]": `["5" 31 float64(1) <nil> 5]`,
		"[!unsafe x, !unsafe '5', !vault x]":                "[value.Unsafe(x) 5 value.Vault(x)]",
		"!unsafe {a: [b]}":                                  "{a:[value.Unsafe(b)]}",
		"=: 1\n'<<': 2":                                     "{=:1 <<:2}",
		"a: 1\nb: 2\na: 3":                                  "{a:3 b:2}",
		"1: a\n1.0: b\n'1': c":                              `{1:"b" 1:"c"}`,
		"- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {z: 3, <<: [*a, *b]}": "[{x:1 y:1} {y:2 z:2} {y:1 z:3 x:1}]",
		`[a?b, "\/", '\/', "\\/", http://h/?q]`:                        `["a?b" "/" "\\/" "\\/" "http://h/?q"]`,
		`{"a": 1e3, "b": [null, true, "yes", -0], "a": 2E0}`:           `{a:float64(2) b:[<nil> true "yes" 0]}`,
		"\t[-Infinity, \"\\ud83d\\ude00\\/\"]\n":                       `[float64(-Inf) "😀/"]`,
		`[{"__ansible_vault": "x"}, {"__ansible_unsafe": "y"}]`:        "[value.Vault(x) value.Unsafe(y)]",
		`{"a": 1e3,}`:          `{a:"1e3"}`,
		"\ufeff{\"a\": 1e3}\n": `{a:"1e3"}`,
	} {
		if got := show(mustParse(t, text).Value()); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

// aliasLists returns lists that each hold the one before so many times.
func aliasLists(lists, times int) string {
	var text strings.Builder
	text.WriteString("a0: &a0 [x]\n")
	for i := range lists {
		fmt.Fprintf(&text, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), times))
	}
	return text.String()
}

func TestErrors(t *testing.T) {
	bomb, chain := aliasLists(30, 9), aliasLists(maxDepth, 1)
	for _, c := range []struct {
		text, message string
		line          int
		limit         bool
	}{
		{"a:\n  b:\n    c: 1\n    d: 2\n   e: 3\n\n# note\nf: 4\n", "indentation", 5, false},
		{"a:\r\n  - b\r\n  - c\r\n  d: 1\r\n", "indentation", 4, false},
		{"\ufeffa:\n  w1\n  w2:\n", "colon", 3, false},
		{"a: 'secret\nb: 1\nc: 2\nd: 3\n", "never closed", 1, false},
		{"a:\n\tb: 1\n", "tab", 2, false},
		{"a: 1\nb: caf\xe9\nc: 1\n", "UTF-8", 2, false},
		{"a: 1\nb: *secret\nc: 1\n", "anchor that is not defined", 2, false},
		{"a: 1\nb: !secret x\n", "tag", 2, false},
		{"a: !vault [secret]", "tag", 1, false},
		{"a: 1\nb: {{ secret }}\n", "{{ needs quotes", 2, false},
		{"a: 1\n[b,\n c]: 2\n", "expected ':'", 2, false},
		{"a: 1\n[b]: 2\n", "cannot be a key", 2, false},
		{"a: 1\n\n---\nb: 1\n", "second document", 3, false},
		{"a: =", "bare =", 1, false},
		{"a: {<<: 5}", "<< takes", 1, false},
		{"a: &x 1\nb: &x 2", "already defined", 2, false},
		{"a: {w1:, w2: }", "space after", 1, false},
		{"a: 2001-13-45", "date", 1, false},
		{"a: 0x_", "number", 1, false},
		{"a: !!bool secret", "boolean", 1, false},
		{"a: &a\n  b: *a\n", "own anchor", 2, false},
		{bomb, "limit of 10000000 values", 8, true},
		{chain, "limit of 1000 levels", maxDepth, true},
		{strings.Repeat("[", 50_000), "limit of 1000 levels", 1, true},
		{"a: " + strings.Repeat("[", 50_000), "limit of 1000 levels", 1, true},
		{"a: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "limit of 1000 levels", 1, true},
	} {
		_, err := Parse(source.NewFile("f.yml", c.text))
		got, ok := errors.AsType[*Error](err)
		if !ok {
			t.Errorf("%.60q loads", c.text)
		} else if !strings.Contains(got.Message, c.message) || strings.Contains(got.Message, "secret") ||
			got.Span.From().Line != c.line || got.Limit != c.limit {
			t.Errorf("%.60q: line %d, %q, limit %v; want line %d, %q, limit %v", c.text, got.Span.From().Line,
				got.Message, got.Limit, c.line, c.message, c.limit)
		}
	}
}
