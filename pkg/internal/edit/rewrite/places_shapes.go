package rewrite

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// A shape is the text that an expression gives, with a hole for each part that only the run knows.
// A shape without a hole ends in the mark of being assembled, unless it is one literal.
const (
	hole      = "\x00"
	assembled = "\x01"
	// maxShapes bounds the alternatives of one expression, past which a part counts as a hole.
	maxShapes = 64
)

// wholeName is called with each variable and each literal that is a whole name, not a part of one.
// For a variable it returns the shapes that it knows of.
type wholeName func(jinja.Node) []string

// placeholder is what Python's % and format fill in.
var placeholder = memo.Regexp(`%(?:\(\w+\))?[-0-9.]*[sd]|\{[^{}]*\}`)

// shapesOf returns the shapes of the names that n may give. whole may be nil.
func shapesOf(n jinja.Node, whole wholeName) []string {
	switch n := n.(type) {
	case *jinja.Template:
		return bodyShapes(n.Body, whole)
	case *jinja.Text:
		if whole != nil {
			whole(n)
		}
		return []string{n.Value}
	case *jinja.Output:
		return shapesOf(n.X, whole)
	case *jinja.If:
		return slices.Concat(bodyShapes(n.Then, whole), bodyShapes(n.Else, whole))
	case *jinja.Set:
		return []string{""}
	case *jinja.Literal:
		if text, ok := n.Value.(string); ok {
			if whole != nil {
				whole(n)
			}
			return literalShapes(text)
		}
	case *jinja.Name:
		if whole != nil {
			return append(whole(n), hole)
		}
	case *jinja.List:
		return eachShape(n.Items, whole)
	case *jinja.Cond:
		return eachShape([]jinja.Expr{n.Then, n.Else}, whole)
	case *jinja.Binary:
		return binaryShapes(n, whole)
	case *jinja.Filter:
		return filterShapes(n, whole)
	case *jinja.Call:
		if method, ok := n.Func.(*jinja.Attr); ok && method.Name == "format" {
			return formatShapes(method.X)
		} else if ok && method.Name == "join" && len(n.Args) == 1 {
			return joinShapes(n.Args[0], method.X)
		}
	}
	return []string{hole}
}

func literalShapes(text string) []string {
	if template, err := jinja.ParseTemplate(text); err == nil && jinja.IsTemplated(text) {
		return shapesOf(template, nil)
	}
	return []string{text}
}

func eachShape(alternatives []jinja.Expr, whole wholeName) (shapes []string) {
	for _, x := range alternatives {
		if x != nil {
			shapes = append(shapes, shapesOf(x, whole)...)
		}
	}
	return shapes
}

func bodyShapes(body []jinja.Stmt, whole wholeName) []string {
	if len(body) == 1 {
		return shapesOf(body[0], whole)
	}
	shapes := []string{""}
	for _, stmt := range body {
		shapes = joined(shapes, shapesOf(stmt, nil))
	}
	return shapes
}

func binaryShapes(n *jinja.Binary, whole wholeName) []string {
	_, addsList := n.Y.(*jinja.List)
	_, addsToList := n.X.(*jinja.List)
	switch {
	case n.Op == "or", n.Op == "+" && (addsList || addsToList):
		return eachShape([]jinja.Expr{n.X, n.Y}, whole)
	case n.Op == "~", n.Op == "+":
		return joined(shapesOf(n.X, nil), shapesOf(n.Y, nil))
	case n.Op == "%":
		return formatShapes(n.X)
	}
	return []string{hole}
}

func filterShapes(n *jinja.Filter, whole wholeName) []string {
	switch n.Name {
	case "default", "d", "union":
		return eachShape(append([]jinja.Expr{n.X}, n.Args[:min(len(n.Args), 1)]...), whole)
	case "ternary":
		return eachShape(n.Args, whole)
	case "format":
		return formatShapes(n.X)
	case "join":
		if len(n.Args) == 1 {
			return joinShapes(n.X, n.Args[0])
		}
		return joinShapes(n.X, &jinja.Literal{Value: ""})
	case "string", "trim", "mandatory", "list", "first", "last", "unique", "sort":
		return shapesOf(n.X, whole)
	case "lower", "upper", "replace":
		return changedShapes(n, shapesOf(n.X, nil))
	}
	return []string{hole}
}

// changedShapes applies a filter that changes text to the known parts of shapes.
func changedShapes(filter *jinja.Filter, shapes []string) []string {
	args := eachShape(filter.Args, nil)
	for i, shape := range shapes {
		switch {
		case filter.Name == "lower":
			shapes[i] = strings.ToLower(shape)
		case filter.Name == "upper":
			shapes[i] = strings.ToUpper(shape)
		case len(args) == 2 && args[0] != hole:
			shapes[i] = strings.ReplaceAll(shape, args[0], args[1])
		}
	}
	return joined(shapes, []string{""})
}

func formatShapes(format jinja.Expr) []string {
	shapes := shapesOf(format, nil)
	for i, shape := range shapes {
		shapes[i] = placeholder().ReplaceAllLiteralString(shape, hole)
	}
	return shapes
}

func joinShapes(items, separator jinja.Expr) []string {
	list, ok := items.(*jinja.List)
	if !ok {
		return []string{hole}
	}
	shapes := []string{""}
	for i, item := range list.Items {
		if i > 0 {
			shapes = joined(shapes, shapesOf(separator, nil))
		}
		shapes = joined(shapes, shapesOf(item, nil))
	}
	return shapes
}

// joined returns each of heads followed by each of tails.
func joined(heads, tails []string) []string {
	if len(heads)*len(tails) > maxShapes {
		tails = []string{hole}
	}
	var shapes []string
	for _, head := range heads {
		for _, tail := range tails {
			shapes = append(shapes, strings.TrimSuffix(head, assembled)+strings.TrimSuffix(tail, assembled)+assembled)
		}
	}
	return shapes
}
