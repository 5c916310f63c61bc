package yamlsrc

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// converter turns yaml.v3's nodes into Nodes, and rejects what PyYAML rejects. It releases each yaml.v3 node after
// converting it, so that a large file is never in memory in both forms.
type converter struct {
	builder
	cursor cursor
	masked bool
	// mayEscapeApostrophe is set if \' is anywhere in the file.
	mayEscapeApostrophe bool
	anchors             map[string]*anchor
	// count is the number of nodes so far, and aliased is how many of them come from aliases.
	count, aliased int
	deepest        int
}

// anchor is a named node. Its node is nil until it has been read to the end.
type anchor struct {
	node         *Node
	size, height int
}

// nesting is what a node inherits from the collections that contain it.
type nesting struct {
	depth        int
	unsafe, flow bool
}

func parseYAML(f *source.File) (*Node, *Error) {
	parsed, masked, err := decode(f)
	if parsed == nil {
		return nil, err
	}
	c := converter{builder: newBuilder(f), cursor: newCursor(f.Text), masked: masked}
	c.mayEscapeApostrophe = strings.Contains(f.Text, `\'`)
	return c.value(parsed, nesting{})
}

func (c *converter) errorAt(y *yaml.Node, message string) *Error {
	return &Error{Span: restOfLine(c.doc.file, c.cursor.offset(y.Line, y.Column)), Message: message}
}

// value converts a node that is not a key.
func (c *converter) value(y *yaml.Node, in nesting) (*Node, *Error) {
	n, err := c.convert(y, in)
	if err != nil {
		return nil, err
	}
	return n, n.check()
}

// check returns an error for a scalar whose text is not valid for its type.
func (n *Node) check() *Error {
	if n.Kind != Scalar || n.class == classString {
		return nil
	}
	if _, err := n.scalar(); err != nil {
		return &Error{Span: n.Span(), Message: err.Error()}
	}
	return nil
}

func (c *converter) convert(y *yaml.Node, in nesting) (*Node, *Error) {
	switch {
	case y.Kind == yaml.AliasNode:
		return c.alias(y, in)
	case y.Anchor == "":
		return c.content(y, in)
	case c.anchors[y.Anchor] != nil:
		return nil, c.errorAt(y, "an anchor of this name is already defined")
	case c.anchors == nil:
		c.anchors, c.doc.hasAnchors = map[string]*anchor{}, true
	}
	a, count, deepest := new(anchor), c.count, c.deepest
	c.anchors[y.Anchor], c.deepest = a, in.depth
	n, err := c.content(y, in)
	*a = anchor{node: n, size: c.count - count, height: c.deepest - in.depth}
	c.deepest = max(c.deepest, deepest)
	return n, err
}

func (c *converter) alias(y *yaml.Node, in nesting) (*Node, *Error) {
	a := c.anchors[y.Value]
	c.count += a.size
	c.aliased += a.size
	c.deepest = max(c.deepest, in.depth+a.height)
	var err *Error
	switch {
	case a.node == nil:
		err = c.errorAt(y, fmt.Sprintf("this alias is inside its own anchor, so it nests past the limit of %d levels",
			maxDepth))
	case c.aliased > maxAliased:
		err = c.errorAt(y, fmt.Sprintf("aliases expand to more than the limit of %d values", maxAliased))
		err.Limit = true
	case c.deepest > maxDepth:
		err = tooDeep(c.errorAt(y, "").Span)
	}
	return a.node, err
}

func (c *converter) content(y *yaml.Node, in nesting) (*Node, *Error) {
	if in.depth > maxDepth {
		return nil, tooDeep(c.errorAt(y, "").Span)
	}
	c.count++
	c.deepest = max(c.deepest, in.depth)
	n := c.node(c.cursor.offset(y.Line, y.Column))
	n.style = styleOf(y)
	tag := ""
	if y.Style&yaml.TaggedStyle != 0 {
		tag = y.Tag
		n.flags |= hasProperties
	}
	if y.Anchor != "" {
		n.flags |= isAnchored | hasProperties
	}
	if in.unsafe = in.unsafe || tag == "!unsafe"; in.unsafe {
		n.flags |= isUnsafe
	}
	if tag != "" && !tagFits(tag, y.Kind) {
		return nil, c.errorAt(y, "Ansible does not know this tag for such a value; "+
			"text that starts with ! needs quotes")
	}
	if y.Kind == yaml.ScalarNode {
		return n, c.scalar(n, y, tag, in)
	}
	in.depth++
	in.flow = n.style == Flow
	if y.Kind == yaml.MappingNode {
		return n, c.mapping(n, y, in)
	}
	n.Kind, n.Items = List, c.items.take(len(y.Content))
	for i, item := range y.Content {
		var err *Error
		if n.Items[i], err = c.value(item, in); err != nil {
			return nil, err
		}
		y.Content[i] = nil
	}
	return n, nil
}

func styleOf(y *yaml.Node) Style {
	switch {
	case y.Style&yaml.FlowStyle != 0:
		return Flow
	case y.Style&yaml.DoubleQuotedStyle != 0:
		return DoubleQuoted
	case y.Style&yaml.SingleQuotedStyle != 0:
		return SingleQuoted
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0, y.Kind != yaml.ScalarNode:
		return Block
	}
	return Plain
}

var scalarTags = map[string]class{
	"!!str": classString, "!!python/unicode": classString, "!!binary": classString,
	"!!null": classNull, "!!bool": classBool, "!!int": classInt, "!!float": classFloat, "!!timestamp": classTimestamp,
	"!vault": classVault, "!vault-encrypted": classVault, "!!merge": classMerge,
}

func tagFits(tag string, kind yaml.Kind) bool {
	switch tag {
	case "!unsafe":
		return true
	case "!!seq", "!!omap", "!!pairs":
		return kind == yaml.SequenceNode
	case "!!map", "!!set", "!!python/dict":
		return kind == yaml.MappingNode
	}
	_, known := scalarTags[tag]
	return known && kind == yaml.ScalarNode
}

func (c *converter) scalar(n *Node, y *yaml.Node, tag string, in nesting) *Error {
	n.Text, n.class = y.Value, classString
	if c.masked {
		n.Text = unmask(n.Text, n.style)
	}
	switch {
	case tag == "!unsafe", tag == "" && n.style == Plain: // Ansible ignores the quotes after !unsafe.
		if n.class = classify(n.Text); tag != "" && n.class != classString {
			n.flags |= isUnsafeNonText
			c.doc.hasUnsafeNonText = true
		}
	case tag != "":
		n.class = scalarTags[tag]
	}
	// yaml.v3 reads `{a:, b:}` as the keys "a:" and "b:", but libyaml rejects it.
	if in.flow && n.style == Plain && strings.HasSuffix(n.Text, ":") {
		if at := n.Span(); !strings.HasPrefix(at.File.Text[at.End:], ":") {
			return &Error{Span: at, Message: "a colon inside brackets or braces needs a space after it"}
		}
	}
	return c.checkEscapes(n)
}

func (c *converter) mapping(n *Node, y *yaml.Node, in nesting) *Error {
	n.Kind = Map
	own := c.pairs.take(len(y.Content) / 2)[:0]
	var merged []Pair
	for entry := range slices.Chunk(y.Content, 2) {
		key, err := c.key(entry[0], in)
		if err != nil {
			return err
		}
		value, err := c.value(entry[1], in)
		if err != nil {
			return err
		}
		clear(entry)
		if key.class != classMerge {
			own = append(own, Pair{key, value})
		} else if merged, err = merge(merged, key, value); err != nil {
			return err
		}
	}
	if len(merged) > 0 {
		own = append(merged, own...)
	}
	c.setPairs(n, own, len(merged))
	return nil
}

func (c *converter) key(y *yaml.Node, in nesting) (*Node, *Error) {
	key, err := c.convert(y, in)
	switch {
	case err != nil:
		return nil, err
	case key.Kind == Map && in.flow:
		line := restOfLine(c.doc.file, max(int(key.start)-1, 0))
		return nil, &Error{Span: line, Message: "a value that starts with {{ needs quotes"}
	case key.Kind != Scalar:
		return nil, c.errorAt(y, "a list or a mapping cannot be a key; text that starts with [ or { needs quotes")
	case key.class == classDefault:
		key.class = classString
	case key.class != classMerge:
		err = key.check()
	}
	return key, err
}

// merge appends the pairs of a `<<` entry. A list is read backwards, so that its first mapping wins.
func merge(pairs []Pair, key, value *Node) ([]Pair, *Error) {
	mappings := value.Items
	if value.Kind != List {
		mappings = []*Node{value}
	}
	for _, m := range slices.Backward(mappings) {
		if m.Kind != Map {
			return nil, &Error{Span: key.Span(), Message: "<< takes a mapping or a list of mappings"}
		}
		pairs = append(pairs, m.Pairs...)
	}
	return pairs, nil
}
