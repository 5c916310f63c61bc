// Package yamlsrc parses YAML and JSON as Ansible does, and records the position of every value.
package yamlsrc

import (
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Kind is the shape of a node.
type Kind uint8

const (
	Scalar Kind = iota
	List
	Map
)

// Style is how a node is written.
type Style uint8

const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	// Block is a scalar under `|` or `>`, or a collection laid out by indentation.
	Block
	// Flow is a collection in brackets or braces.
	Flow
)

// Node is a scalar, a list or a mapping. An alias is the same *Node as its anchor.
// Nodes are not changed once parsed, and every method is safe on nil.
type Node struct {
	// Text is a scalar's decoded text.
	Text  string
	Items []*Node
	// Pairs are as PyYAML builds them: merges are applied, and a repeated key keeps its first position and its last
	// value.
	Pairs []Pair
	Kind  Kind

	style Style
	class class
	flags flags
	// start is the offset of the node's first byte, which may be that of a tag or an anchor.
	start int32
	doc   *document
}

type flags uint8

const (
	isUnsafe flags = 1 << iota
	isAnchored
	// hasProperties marks a node that starts with a tag or an anchor of its own.
	hasProperties
	// isExpanded marks a scalar whose text ParseEdited has changed.
	isExpanded
	// isUnsafeNonText marks a scalar that is tagged !unsafe itself, and is not text.
	isUnsafeNonText
)

// Pair is an entry of a mapping. Its key is a scalar.
type Pair struct{ Key, Value *Node }

// Duplicate is a key that appears twice in a mapping. Later replaces Earlier.
type Duplicate struct {
	Earlier, Later Pair
	// Merged is set when Earlier was merged in with `<<`.
	Merged bool
}

// document is what the nodes of one file share.
type document struct {
	file       *source.File
	json       bool
	hasAnchors bool
	// hasUnsafeNonText is set if any node is isUnsafeNonText.
	hasUnsafeNonText bool
	duplicates       map[*Node][]Duplicate
	anchored         memo.Map[*Node, any]
	// unexpanded holds each expanded scalar as it was parsed.
	unexpanded map[*Node]*Node
}

// Get returns the value of a string key, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, p := range n.Pairs {
		if p.Key.Text == key && p.Key.class == classString {
			return p.Value
		}
	}
	return nil
}

// IsNull reports whether n is null or absent.
func (n *Node) IsNull() bool { return n == nil || n.class == classNull }

// IsString reports whether n is a scalar that YAML 1.1 reads as a string. A !vault value is not.
func (n *Node) IsString() bool { return n != nil && n.class == classString }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n != nil && n.Kind == List }

// IsMap reports whether n is a mapping.
func (n *Node) IsMap() bool { return n != nil && n.Kind == Map }

// IsUnsafe reports whether n, or a collection that it is written in, is tagged !unsafe.
func (n *Node) IsUnsafe() bool { return n != nil && n.flags&isUnsafe != 0 }

// IsJSON reports whether n's file was parsed as JSON, where Ansible does not warn about duplicate keys.
func (n *Node) IsJSON() bool { return n != nil && n.doc.json }

// FileHasAnchors reports whether n's file defines an anchor.
func (n *Node) FileHasAnchors() bool { return n != nil && n.doc.hasAnchors }

// Style returns how n is written.
func (n *Node) Style() Style {
	if n == nil {
		return Plain
	}
	return n.style
}

// Duplicates returns the keys that this mapping has more than once.
func (n *Node) Duplicates() []Duplicate {
	if n == nil {
		return nil
	}
	return n.doc.duplicates[n]
}

// Value returns n as a value of package value. Aliases share one value.
func (n *Node) Value() any {
	switch {
	case n == nil:
		return nil
	case n.Kind == Scalar:
		v, _ := n.scalar() // Parse has already rejected invalid scalars.
		return v
	case n.flags&isAnchored != 0:
		return n.doc.anchored.Get(n, n.collection)
	}
	return n.collection()
}

func (n *Node) collection() any {
	if n.Kind == List {
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	}
	m := new(value.Map)
	for _, p := range n.Pairs {
		if p.Key.class == classString {
			m.Set(p.Key.Text, p.Value.Value())
		} else {
			m.Set(p.Key.Value(), p.Value.Value())
		}
	}
	return m
}
