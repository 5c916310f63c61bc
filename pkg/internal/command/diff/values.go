package diff

import (
	"math"
	"math/big"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// sameValue reports whether two values have the same types and content. The order of a mapping's keys does not count.
func sameValue(a, b any) bool { return equalValues(a, b, false) }

// identicalValue is sameValue with the keys in the same order too, which a template's loop can show.
func identicalValue(a, b any) bool { return equalValues(a, b, true) }

func equalValues(a, b any, inOrder bool) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, func(x, y any) bool { return equalValues(x, y, inOrder) })
	case *value.Map:
		b, ok := b.(*value.Map)
		if !ok || a.Len() != b.Len() || inOrder && !equalValues(keysOf(a), keysOf(b), true) {
			return false
		}
		for key, inner := range a.All() {
			if other, ok := b.Get(key); !ok || !equalValues(inner, other, inOrder) {
				return false
			}
		}
		return true
	case *big.Int:
		b, ok := b.(*big.Int)
		return ok && a.Cmp(b) == 0
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b))
	}
	return a == b
}

func keysOf(m *value.Map) []any {
	keys := make([]any, 0, m.Len())
	for key := range m.All() {
		keys = append(keys, key)
	}
	return keys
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
