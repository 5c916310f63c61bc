package yamlsrc

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// IsCertain reports whether Ansible surely refuses the file too. PyYAML accepts a few forms that yaml.v3 does not:
// a byte order mark after the start, and inside brackets a question mark that mask cannot tell from an indicator.
func (e *Error) IsCertain() bool {
	if e.Limit || e.Span.File == nil || e.Span.IsName() {
		return !e.Limit
	}
	file := e.Span.File
	line := file.Line(e.Span.From().Line).Text()
	return !strings.Contains(strings.TrimPrefix(file.Text, source.BOM), source.BOM) &&
		!strings.Contains(mask(line), "?")
}

var escapedApostrophe = memo.Regexp(`(?:^|[^\\])(?:\\\\)*\\'`)

// checkEscapes refuses \' in double quotes, which yaml.v3 accepts and PyYAML does not.
func (c *converter) checkEscapes(n *Node) *Error {
	if !c.mayEscapeApostrophe || n.style != DoubleQuoted {
		return nil
	}
	if at := n.Span(); strings.Contains(at.Text(), `\'`) && escapedApostrophe().MatchString(at.Text()) {
		return &Error{Span: at, Message: `\' is not an escape in double quotes; leave out the backslash`}
	}
	return nil
}
