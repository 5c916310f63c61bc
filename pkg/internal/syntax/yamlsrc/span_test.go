package yamlsrc

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// In each text, « and » mark the bytes that give "web" in the value of k.
func TestSpanOf(t *testing.T) {
	for _, marked := range []string{
		"k: «web»",
		"\ufeffé: [é, 😀]\nk: é «web»",
		"{é: 😀, k: «web»}",
		"a: 'x\u2028y'\nb: \"\u0085\"\nk: «web»",
		"k: one\n  two\n\n  «web» three",
		"k: &a !unsafe # web\n  «web»",
		"a: &a «web»\nk: *a",
		"<<: {k: «web»}",
		"k: 'it''s ''«web»'''",
		`k: "\"\t\\ \u00e9\x20«w\x65b»\n"`,
		"k: \"one  \n   \\n \\\n   «we\\\n  b»\"",
		"k: | # web\n  # one\n\n    «web»\n",
		"k: >-\n\n  one\n  two\n\n  «web»\n",
		"k: |2\n     «web»\n",
		`{"k": "\ud83d\ude00\/«web»"}`,
		`{"k": {"__ansible_unsafe": "«web»"}}`,
		`{a: b?c, k: "\/«web»"}`,
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			before, rest, _ := strings.Cut(strings.ReplaceAll(marked, "\n", ending), "«")
			inside, after, _ := strings.Cut(rest, "»")
			n := mustParse(t, before+inside+after).Get("k")
			at := strings.Index(n.Text, "web")
			if got := n.SpanOf(at, at+3); got.Start != len(before) || got.Text() != inside {
				t.Errorf("%q with %q: got %q at %d", marked, ending, got.Text(), got.Start)
			}
		}
	}
}

func TestSpan(t *testing.T) {
	for text, want := range map[string]string{
		"k: 'a b' # c":         "1:5 a b",
		"k:\nj: 1":             "1:3 ",
		"k: |\n  a\n  b\nj: 1": "2:3 a\n  b\n",
		"k: &x\n  - a":         "2:3 -",
		"k: !unsafe {a: 1}":    "1:12 {",
		"k:\n  name: a":        "2:3 name",
		"k: &x # c\n  name:\n": "2:3 name",
	} {
		span := mustParse(t, text).Get("k").Span()
		if got := fmt.Sprintf("%d:%d %s", span.From().Line, span.From().Column, span.Text()); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDuplicates(t *testing.T) {
	var many strings.Builder
	for i := range 20 {
		fmt.Fprintf(&many, "k%d:\n", i)
	}
	for text, want := range map[string]string{
		"a: 1\n'b': 1":              "",
		"a:\nb:\n'a':":              "1>3",
		"a:\n<<: {a: 1}":            "2>1 merged",
		"<<: {a: 1}\na:\na:":        "1>2 merged,2>3",
		many.String() + "k3:\nk19:": "4>21,20>22",
		"{\"a\": 1,\n\"a\": 2}\n":   "1>2",
	} {
		var got []string
		for _, d := range mustParse(t, text).Duplicates() {
			got = append(got, fmt.Sprintf("%d>%d%s", d.Earlier.Key.Span().From().Line, d.Later.Key.Span().From().Line,
				map[bool]string{true: " merged"}[d.Merged]))
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAliasesShareNodeAndValue(t *testing.T) {
	root := mustParse(t, "a: &x {k: 1}\nb: *x")
	if a, b := root.Get("a"), root.Get("b"); a != b || a.Value() != b.Value() {
		t.Error("the alias is a copy")
	}
}

func TestAbsentNode(t *testing.T) {
	n := mustParse(t, "a: 1").Get("b").Get("c")
	if !n.IsNull() || n.IsString() || n.IsList() || n.IsMap() || n.IsUnsafe() || n.IsJSON() ||
		n.Value() != nil || n.Duplicates() != nil || n.Style() != Plain || n.SpanOf(0, 1) != (source.Span{}) {
		t.Error("an absent node is not null")
	}
}

func fleet(hosts int) string {
	var text strings.Builder
	text.WriteString("all:\n  hosts:\n")
	for i := range hosts {
		fmt.Fprintf(&text, "    web%d.example.test:\n      ansible_host: 10.0.%d.%d\n      rack: %[2]d\n", i, i/256,
			i%256)
	}
	return text.String()
}

func TestErrorLineInLargeFile(t *testing.T) {
	_, err := Parse(source.NewFile("f.yml", fleet(5000)+"   stray:\n    more:\n"))
	if got, ok := errors.AsType[*Error](err); !ok || got.Span.Text() != "stray:" {
		t.Errorf("got %+v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &x !unsafe [1, 'b''c', \"\\u00e9\\\n d\"]\r\n? b\n: >-\n  é\n\n  f\n<<: {c: *x, d: 1:20.5}\ne:\n")
	f.Add(`{"a": [1e3, "\ud83d\ude00", null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(source.NewFile("f.yml", text))
		if failed, ok := errors.AsType[*Error](err); ok && failed.Span.End < failed.Span.Start {
			t.Errorf("the error is at %d:%d", failed.Span.Start, failed.Span.End)
		}
		eachNode(root, map[*Node]bool{}, func(n *Node) {
			if written := n.Span().Text(); n.Kind == Scalar && n.style != DoubleQuoted && ink(written) != ink(n.Text) {
				t.Errorf("%q is located at %q", n.Text, written)
			}
		})
	})
}

// ink drops what folding and single quotes change.
func ink(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return isBlank(r) || r == '\'' }), "")
}

func eachNode(n *Node, seen map[*Node]bool, visit func(*Node)) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	visit(n)
	for _, item := range n.Items {
		eachNode(item, seen, visit)
	}
	for _, p := range n.Pairs {
		eachNode(p.Key, seen, visit)
		eachNode(p.Value, seen, visit)
	}
}

func BenchmarkParse(b *testing.B) {
	text := fleet(10_000)
	b.Run("yaml.v3 alone", func(b *testing.B) {
		for b.Loop() {
			try(text)
		}
	})
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			mustParse(b, text)
		}
	})
}
