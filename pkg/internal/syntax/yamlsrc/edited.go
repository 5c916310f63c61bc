package yamlsrc

import (
	"errors"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// ParseEdited is like Parse for a file in another tool's dialect of YAML. It parses text, an edited copy of the file
// with the same byte offsets, and then passes the text of each scalar through expand, unless that is nil.
// All spans are in f.
func ParseEdited(f *source.File, text string, expand func(string) string) (*Node, error) {
	root, err := Parse(source.NewFile(f.Path, text))
	if fault, ok := errors.AsType[*Error](err); ok && fault.Span.End > 0 {
		fault.Span = f.Span(fault.Span.Start, fault.Span.End)
	}
	if root == nil {
		return nil, err
	}
	root.doc.file, root.doc.unexpanded = f, map[*Node]*Node{}
	if expand != nil {
		root.expand(expand, map[*Node]bool{})
	}
	return root, nil
}

func (n *Node) expand(expand func(string) string, seen map[*Node]bool) {
	if seen[n] {
		return
	}
	seen[n] = true
	for _, item := range n.Items {
		item.expand(expand, seen)
	}
	for _, pair := range n.Pairs {
		pair.Key.expand(expand, seen)
		pair.Value.expand(expand, seen)
	}
	if !n.IsString() {
		return
	}
	if text := expand(n.Text); text != n.Text {
		n.doc.unexpanded[n] = new(*n)
		n.Text, n.flags = text, n.flags|isExpanded
		if n.style == Plain {
			n.class = classify(text)
		}
		if n.check() != nil {
			n.class = classString
		}
	}
}

// expandedSpanOf is SpanOf for an expanded scalar. It returns the whole scalar if the file does not spell out the text.
func (n *Node) expandedSpanOf(start, end int) source.Span {
	written := n.doc.unexpanded[n]
	if at := strings.LastIndex(written.Text, n.Text); at >= 0 && n.Text != "" {
		return written.SpanOf(at+start, at+end)
	}
	return written.Span()
}
