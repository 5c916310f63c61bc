package pyre

import (
	"errors"
	"strings"
	"testing"
)

// The expected values in these tests are those of Python 3.14.

func TestMatch(t *testing.T) {
	for _, c := range []struct{ expr, matches, misses string }{
		{`web|db`, "db1", "xdb"},
		{`a{,2}b`, "aab", "aaab"},
		{`a{}b{x`, "a{}b{x", "ab"},
		{`a\Z`, "a", "a\n"},
		{`a$`, "a\n", "ab"},
		{`\w+$`, "é²_", "e\u0301"},
		{`(?a)\w`, "e", "é"},
		{`\s`, "\x1c", "\u200b"},
		{`a\b`, "a\u0301", "a²"},
		{`a\B`, "ab", "a-"},
		{`[^\W\d]`, "a", "1"},
		{`[[:digit:]]`, "d]", "1"},
		{`[]a-]+$`, "]-a", "b"},
		{`[a-z-[b]]`, "b]", "c"},
		{`[\b]`, "\b", "b"},
		{`(?i)é[^a]`, "Éb", "ÉA"},
		{`(?i:a)(?-i:b)`, "Ab", "AB"},
		{"(?x) a b # c\n[ ]", "ab ", "a b "},
		{`a(?#note)+$`, "aa", "ab"},
		{`(?P<x>a)(b)\1\2(?P=x)`, "ababa", "abbaa"},
		{`(a)\1 0\060\0`, "aa 00\x00", "aa"},
		{`(a)?(?(1)b|c)`, "c", "ac"},
		{`a++a|b`, "b", "aaa"},
		{`(?>a|ab)c`, "ac", "abc"},
		{`(?>.+)?d`, "d", "w"},
		{`.(?>.+)*[^w]`, "d1", "dw"},
		{`(?:a++)*a`, "a", "b"},
		{`.*(?<!a|b)1`, "c1", "b1"},
		{`\x61\u00e9\U0001F600\_`, "aé😀_", "a"},
	} {
		re, err := Compile(c.expr, AtStart)
		if err != nil {
			t.Errorf("%q: %v", c.expr, err)
			continue
		}
		for text, want := range map[string]bool{c.matches: true, c.misses: false} {
			if got, err := re.Match(text); got != want || err != nil {
				t.Errorf("%q on %q: got %v, %v", c.expr, text, got, err)
			}
		}
	}
}

func TestAnywhere(t *testing.T) {
	re, _ := Compile("b", Anywhere)
	if found, _ := re.Match("ab"); !found {
		t.Error("b is not found in ab")
	}
}

func TestRefusesWhatPythonDoes(t *testing.T) {
	for expr := range strings.FieldsSeq(`* a** ^* a{2,1} ( ) [ [] [b-a] [\d-a] a\ \pL \Q \x{61} \400 \1 (a\1)
		(?<n>a) (?U)a a(?i) a|(?i)b
		(?P<1>a) (?P<n>a)(?P<n>b) (?P=n) (?<=a+) (?<=a|bc) (?(1)a) (a)(?(1)a|b|c) (?au)a (?-:a) (?i-i:a) (?#a [\A]`) {
		if _, err := Compile(expr, AtStart); err == nil || errors.Is(err, ErrUnsupported) {
			t.Errorf("%q: got %v", expr, err)
		}
	}
}

func TestUnsupported(t *testing.T) {
	for _, expr := range []string{`\N{DIGIT ONE}`, strings.Repeat("(", maxDepth+1), strings.Repeat("a", maxLength+1)} {
		if _, err := Compile(expr, AtStart); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%.20q: got %v", expr, err)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	re, _ := Compile(`(?=a)(a+)+\1b`, AtStart)
	if _, err := re.Match(strings.Repeat("a", 60) + "!b"); !errors.Is(err, ErrTimeLimit) {
		t.Errorf("got %v", err)
	}
}
