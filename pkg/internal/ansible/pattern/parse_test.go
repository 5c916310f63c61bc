package pattern

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseSplits(t *testing.T) {
	for text, want := range map[string]string{
		"web:&prod !db\tx": "web|&prod|!db|x",
		"web:db, solo ,,":  "web:db|solo",
		"web[0:1]:db[":     "web[0:1]|db",
		"web]x":            "web|x",
		"web:22":           "web:22",
		"22:web":           "22|web",
		"w*:22":            "w*|22",
		"2001:db8::1":      "2001:db8::1",
		"!2001:db8::1":     "!2001|db8|1",
		"[2001:db8::1]:22": "[2001:db8::1]:22",
		"~(?:a|b)":         "~(?|a|b)",
		"é\u00a0è":         "é|è",
		" : ":              "",
	} {
		var got []string
		for _, term := range Parse(text) {
			got = append(got, term.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %s", text, got, want)
		}
	}
}

func TestParseTerms(t *testing.T) {
	want := []Term{
		{Text: "a[-1]", Name: "a", Subscript: &Subscript{From: -1}},
		{Op: Exclude, Text: "!b[1:]", Name: "b", Start: 7, NameStart: 8, Subscript: &Subscript{From: 1, To: ToEnd}},
		{Op: Intersect, Text: "&~c[0]", Name: "~c[0]", Start: 14, NameStart: 15},
		{Text: "d[:1]", Name: "d[:1]", Start: 21, NameStart: 21},
		{Text: "e[2-3]", Name: "e", Start: 27, NameStart: 27, Subscript: &Subscript{From: 2, To: 3}},
	}
	if diff := cmp.Diff(want, Parse("a[-1], !b[1:],&~c[0],d[:1],e[2-3]")); diff != "" {
		t.Error(diff)
	}
}

func TestIsLiteral(t *testing.T) {
	for text, want := range map[string]bool{
		"a.b": true, "!a[0]": true, "a[,": true, "a[],": true, "a*": false, "a?": false, "a[bc]": false, "~a": false,
	} {
		if got := Parse(text)[0].IsLiteral(); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

// The expected values are those of Python's fnmatchcase.
func TestGlob(t *testing.T) {
	for want, pairs := range map[bool]string{
		true: `*/ a*/a *a*b/xaxab a?c/aéc [a-c]x/bx [!a]/b [^a]/^ []]/] [!]]/a [a-]/- ` +
			`a[/a[ *[/x[ *[]/[] a\*/a\b [!z-a]/q a*a/aa`,
		false: `a/A ?/ a*a/a *a*b/xba [!a]/a [^a]/b [z-a]/m {a,b}/a a\*/a* [a]/[a] *b?/ab`,
	} {
		for pair := range strings.FieldsSeq(pairs) {
			if glob, name, _ := strings.Cut(pair, "/"); Glob(glob, name) != want {
				t.Errorf("Glob(%q, %q) is not %v", glob, name, want)
			}
		}
	}
}
