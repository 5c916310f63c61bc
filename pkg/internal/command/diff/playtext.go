package diff

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// This file finds and compares the text of a play in its playbook.

// hasChangedPlay reports whether the play's own text, its imports or the files that it resolves to have changed.
// Its hosts and its variables are compared elsewhere, and its name changes nothing.
func hasChangedPlay(before, after *flow.Play) bool {
	sameText := func(a, b *playbook.Play) bool {
		return a == b || slices.EqualFunc(keywordsOf(a), keywordsOf(b), yamlComparer{}.equalPairs)
	}
	isConditional := func(p *playbook.Play) bool { return len(keywordsOf(p)) > 0 }
	return !sameText(before.Play, after.Play) || before.Body.Dir != after.Body.Dir ||
		!slices.EqualFunc(
			lists.Keep(before.Imports, isConditional), lists.Keep(after.Imports, isConditional), sameText,
		) ||
		!slices.EqualFunc(before.Body.Roles, after.Body.Roles, func(a, b *playbook.Role) bool { return a.Dir == b.Dir })
}

func keywordsOf(play *playbook.Play) []yamlsrc.Pair {
	node := nodeOf(play)
	if node == nil {
		return nil
	}
	return lists.Keep(node.Pairs, func(pair yamlsrc.Pair) bool {
		key := pair.Key.Text
		return key != "hosts" && key != "name" && key != "vars" && !strings.HasSuffix(key, "import_playbook")
	})
}

func nodeOf(play *playbook.Play) *yamlsrc.Node {
	root, _ := yamlsrc.ParseOnce(play.Span.File) // It has parsed before, or there would be no play.
	i, found := slices.BinarySearchFunc(root.Items, play.Span.Start, func(n *yamlsrc.Node, start int) int {
		return n.Span().Start - start
	})
	if !found { // An alias has the place of its anchor, so the items are not in order.
		i = slices.IndexFunc(root.Items, func(n *yamlsrc.Node) bool { return n.Span() == play.Span })
	}
	if i < 0 {
		return root
	}
	return root.Items[i]
}

// textAround returns the text of a play. In a file with anchors it is the whole file, since a play may use any part.
func textAround(play *playbook.Play) string { return spanAround(play).Text() }

func spanAround(play *playbook.Play) source.Span {
	file := play.Span.File
	span := file.Span(play.Span.Start, len(file.Text))
	if nodeOf(play).FileHasAnchors() {
		return file.Span(0, len(file.Text))
	}
	items := itemsOf(file)
	if i, found := slices.BinarySearch(items, span.Start); found && i+1 < len(items) {
		span.End = items[i+1]
	}
	return span
}

type itemsKey struct{}

// itemsOf returns the offsets at which the plays of a playbook start.
func itemsOf(file *source.File) []int {
	return source.Parsed(file, itemsKey{}, func(file *source.File) []int {
		root, _ := yamlsrc.ParseOnce(file)
		return lists.Map(root.Items, func(n *yamlsrc.Node) int { return n.Span().Start })
	})
}

// codeOf returns the files of tasks and the templates that a play reaches, without its playbook.
func codeOf(body *playbook.Body) []*playbook.File {
	files := slices.Clone(body.Files)
	for _, role := range body.Roles {
		files = append(files, role.Files()...)
	}
	return slices.DeleteFunc(files, func(file *playbook.File) bool { return file.Vars != nil || file.Source == nil })
}
