package yamlsrc

import (
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var commentCases = map[string]string{
	"# one\n# two\na: x\n# end":         "x",
	"# one\r\n\r\na: x\r\n# end\r\n":    "x",
	"a: 'x\n# not a comment\n y'\n":     "x # not a comment y",
	"a: \"x\n# ends here\"\nb: \"y\"\n": "x # ends here",
	"a: 'x\n# ends here'\n# it's odd\n": "x # ends here",
	"a: |+\n  x\n# ends the block\n\n":  "x\n",
	"a: |\n  # a script's\n# of YAML\n": "# a script's\n",
	"# a lone return ends it\ra: x\n":   "x",
	"# so does this\u2028a: x\n":        "x",
}

func TestOnlyRealCommentsAreLeftOut(t *testing.T) {
	for text, want := range commentCases {
		root, err := Parse(source.NewFile("f.yml", text))
		if err != nil || root.Get("a").Value() != want {
			t.Errorf("%q gives %q, %v; want %q", text, root.Get("a").Value(), err, want)
		}
	}
	if _, err := Parse(source.NewFile("f.yml", "# a bell \a\na: x\n")); err == nil {
		t.Error("a control character in a comment is accepted")
	}
}
