package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/jinja"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// Keyword is the value of a keyword that is on or off, such as run_once.
type Keyword uint8

const (
	// Inherited is a keyword that is not given.
	Inherited Keyword = iota
	Off
	// Templated may be either.
	Templated
	On
)

func keywordOf(n *yamlsrc.Node) Keyword {
	switch {
	case n.IsNull():
		return Inherited
	case jinja.IsTemplated(n.Text):
		return Templated
	case isTrue(n.Text):
		return On
	}
	return Off
}

func isTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1", "y", "t"}, strings.ToLower(text))
}

// hasNeverTag tells whether tags keep a task from running unless it is asked for.
func hasNeverTag(n *yamlsrc.Node) bool {
	tags := strings.FieldsFunc(strings.Join(textsOf(n), ","), func(r rune) bool { return r == ',' || r == ' ' })
	return slices.Contains(tags, "never") && !slices.Contains(tags, "always")
}
