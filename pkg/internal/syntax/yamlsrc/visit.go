package yamlsrc

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Visit calls visit once for each value in a file, outermost first, however many aliases repeat it.
func Visit(file *source.File, visit func(*Node)) {
	seen := map[*Node]bool{}
	var walk func(n *Node)
	walk = func(n *Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		visit(n)
		for _, child := range n.Children() {
			walk(child)
		}
	}
	root, _ := ParseOnce(file)
	walk(root)
}

// Children returns the items of a list, or the values of a mapping.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	children := slices.Clip(n.Items)
	for _, pair := range n.Pairs {
		children = append(children, pair.Value)
	}
	return children
}
