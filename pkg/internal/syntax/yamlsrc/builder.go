package yamlsrc

import (
	"math/big"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// builder allocates the nodes of one document.
type builder struct {
	doc   *document
	nodes slab[Node]
	items slab[*Node]
	pairs slab[Pair]
}

func newBuilder(f *source.File) builder { return builder{doc: &document{file: f}} }

// slab serves many small slices from a few large allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	const smallest, largest = 16, 512
	if n > len(s.free) {
		s.size = min(max(s.size+s.size/4, smallest), largest)
		if n > s.size/2 {
			return make([]T, n)
		}
		s.free = make([]T, s.size)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (b *builder) node(start int) *Node {
	n := &b.nodes.take(1)[0]
	n.doc, n.start = b.doc, int32(start)
	return n
}

// setPairs stores pairs in n with the semantics of a Python dict. The first `merged` pairs come from `<<`.
func (b *builder) setPairs(n *Node, pairs []Pair, merged int) {
	const indexFrom = 16
	var index map[key]int
	if len(pairs) >= indexFrom {
		index = make(map[key]int, len(pairs))
	}
	var overridden map[int]bool
	kept, inherited := pairs[:0], 0
	for i, p := range pairs {
		at := findKey(kept, index, keyOf(p.Key))
		if at < 0 {
			kept = append(kept, p)
			if i < merged {
				inherited++
			}
			continue
		}
		if b.doc.duplicates == nil {
			b.doc.duplicates = map[*Node][]Duplicate{}
		}
		b.doc.duplicates[n] = append(b.doc.duplicates[n],
			Duplicate{Earlier: kept[at], Later: p, Merged: at < inherited && !overridden[at]})
		kept[at] = p
		if i >= merged {
			if overridden == nil {
				overridden = map[int]bool{}
			}
			overridden[at] = true
		}
	}
	n.Pairs = kept[:len(kept):len(kept)]
}

// findKey returns the position of k in kept, or -1. A new key is added to index, unless that is nil.
func findKey(kept []Pair, index map[key]int, k key) int {
	if index != nil {
		if at, ok := index[k]; ok {
			return at
		}
		index[k] = len(kept)
		return -1
	}
	for at, p := range kept {
		if keyOf(p.Key) == k {
			return at
		}
	}
	return -1
}

// key has the same value for scalars that Python treats as one key, such as 1, 1.0 and true.
type key struct {
	class class
	text  string
}

func keyOf(n *Node) key {
	if n.class == classString {
		return key{classString, n.Text}
	}
	number := new(big.Rat)
	switch v := n.Value().(type) {
	case nil:
		return key{class: classNull}
	case bool:
		if v {
			number.SetInt64(1)
		}
	case int64:
		number.SetInt64(v)
	case float64:
		if number.SetFloat64(v) == nil {
			return key{n.class, n.Text}
		}
	default:
		return key{n.class, n.Text}
	}
	return key{classInt, number.RatString()}
}
