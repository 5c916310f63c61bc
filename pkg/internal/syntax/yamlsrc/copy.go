package yamlsrc

import "github.com/invcheck/invcheck/pkg/internal/base/source"

// copyFromOriginal returns the nodes of a file whose text was parsed under another path, and false if it must be parsed
// itself. Inventories that are made from one sample have many such files.
func copyFromOriginal(f *source.File) (*Node, bool) {
	if f.Original() == nil {
		return nil, false
	}
	root, err := ParseOnce(f.Original())
	if root == nil {
		return nil, err == nil
	}
	if root.doc.hasAnchors || root.doc.duplicates != nil { // Those refer to other nodes.
		return nil, false
	}
	b := newBuilder(f)
	b.doc.json = root.doc.json
	return b.copy(root), true
}

func (b *builder) copy(original *Node) *Node {
	n := b.node(0)
	*n = *original
	n.doc, n.Items, n.Pairs = b.doc, b.items.take(len(n.Items)), b.pairs.take(len(n.Pairs))
	for i, item := range original.Items {
		n.Items[i] = b.copy(item)
	}
	for i, pair := range original.Pairs {
		n.Pairs[i] = Pair{b.copy(pair.Key), b.copy(pair.Value)}
	}
	return n
}
