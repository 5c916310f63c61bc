package respell

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// visitYAML calls visit for each node of a file, outermost first. An alias is not followed twice.
func visitYAML(file *source.File, visit func(*yamlsrc.Node)) {
	seen := map[*yamlsrc.Node]bool{}
	var walk func(n *yamlsrc.Node)
	walk = func(n *yamlsrc.Node) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		visit(n)
		for _, child := range childrenOf(n) {
			walk(child)
		}
	}
	root, _ := yamlsrc.Parse(file)
	walk(root)
}

func childrenOf(n *yamlsrc.Node) []*yamlsrc.Node {
	children := slices.Clip(n.Items)
	for _, pair := range n.Pairs {
		children = append(children, pair.Value)
	}
	return children
}
