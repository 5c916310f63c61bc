package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// InCode puts new in the place of each use's name. groups.old becomes groups['new-name'] where it must,
// with quotes that suit the YAML around it. It offers no fix if any use cannot be edited.
func InCode(uses []*playbook.Use, new string) diag.Offer {
	var c Change
	c.Add(lists.Map(uses, OfUse), new)
	return c.whole()
}

var identifier = memo.Regexp(`^[A-Za-z_]\w*$`)

// dictAttributes are what Jinja finds on a mapping before it looks for a key of that name.
var dictAttributes = strings.Fields("clear copy fromkeys get items keys pop popitem setdefault update values")

// FitsAfterDot reports whether Jinja reads groups.name as the group of that name.
func FitsAfterDot(name string) bool {
	return identifier().MatchString(name) && !slices.Contains(dictAttributes, name)
}

func (c *Change) inUse(use *playbook.Use, new string) {
	at := use.Span
	if !use.Verbatim() {
		c.block(at, "the name is put together from parts, or written with escapes")
		return
	}
	afterDot := strings.HasSuffix(at.File.Text[:at.Start], ".")
	if !use.Attribute || FitsAfterDot(new) {
		c.edit(at, new)
		return
	}
	quote, ok := quoteWithin(use.In)
	if !ok || !afterDot {
		c.block(at, "the name needs brackets and quotes here, and the text around it has no room for them")
		return
	}
	at.Start--
	c.edit(at, "["+quote+new+quote+"]")
}

// quoteWithin returns the quote for a Jinja string in text, if brackets and quotes can be written there at all.
func quoteWithin(text playbook.Snippet) (quote string, ok bool) {
	node := text.Node()
	switch {
	case node == nil:
		return quoteAfter(text.Span())
	case node.Style() == yamlsrc.SingleQuoted:
		return `"`, true
	}
	return "'", node.Style() != yamlsrc.Plain || !isInFlow(node)
}

// quoteAfter is quoteWithin for a template file, or a value in an INI or TOML inventory.
func quoteAfter(value source.Span) (quote string, ok bool) {
	before := value.File.Text[value.File.Line(value.From().Line).Start:value.Start]
	if strings.HasSuffix(before, "'") {
		return `"`, true
	}
	// A host's line is split as a shell would, which drops the quotes of a bare value.
	isHostLine := len(strings.Fields(strings.TrimRight(before, "= \t"))) > 1
	return "'", strings.HasSuffix(before, `"`) || !isHostLine
}

// isInFlow reports whether a scalar stands in [...] or {...}, where a bare bracket would end it.
func isInFlow(scalar *yamlsrc.Node) bool {
	at, found := scalar.Span(), false
	yamlsrc.Visit(at.File, func(n *yamlsrc.Node) {
		found = found || n.Style() == yamlsrc.Flow &&
			slices.ContainsFunc(n.Children(), func(child *yamlsrc.Node) bool { return child.Span() == at })
	})
	return found
}
