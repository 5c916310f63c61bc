package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// identicalValue is value.Equal with the keys in the same order too, which a template's loop can show.
func identicalValue(a, b any) bool { return value.Equal(a, b) && hasSameKeyOrder(a, b) }

// hasSameKeyOrder takes two equal values.
func hasSameKeyOrder(a, b any) bool {
	switch a := a.(type) {
	case []any:
		return slices.EqualFunc(a, b.([]any), hasSameKeyOrder)
	case *value.Map:
		keys, values := entriesOf(a)
		otherKeys, otherValues := entriesOf(b.(*value.Map))
		return value.Equal(keys, otherKeys) && hasSameKeyOrder(values, otherValues)
	}
	return true
}

func entriesOf(m *value.Map) (keys, values []any) {
	for key, inner := range m.All() {
		keys, values = append(keys, key), append(values, inner)
	}
	return keys, values
}

// yamlComparer compares YAML apart from its comments and layout. It remembers the nodes that it has found equal,
// since aliases may lead to them very many times.
type yamlComparer map[[2]*yamlsrc.Node]bool

func (c yamlComparer) equal(a, b *yamlsrc.Node) bool {
	switch {
	case a == b || c[[2]*yamlsrc.Node{a, b}]:
		return true
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == yamlsrc.Scalar:
		return a.Text == b.Text && a.IsString() == b.IsString() && a.IsUnsafe() == b.IsUnsafe()
	}
	isEqual := slices.EqualFunc(a.Items, b.Items, c.equal) && slices.EqualFunc(a.Pairs, b.Pairs, c.equalPairs)
	c[[2]*yamlsrc.Node{a, b}] = isEqual
	return isEqual
}

func (c yamlComparer) equalPairs(a, b yamlsrc.Pair) bool {
	return c.equal(a.Key, b.Key) && c.equal(a.Value, b.Value)
}

// textOf returns the strings in a value, one a line.
func textOf(v any) string {
	switch v := v.(type) {
	case []any:
		return strings.Join(lists.Map(v, textOf), "\n")
	case *value.Map:
		var lines []string
		for key, inner := range v.All() {
			lines = append(lines, fmt.Sprint(key, ": ", textOf(inner)))
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprint(v)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
