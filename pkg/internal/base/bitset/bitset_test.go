package bitset_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// modelled is a set beside the map that it should equal.
type modelled struct {
	set   bitset.Set[int32]
	model map[int32]bool
}

func where(a, b modelled, keep func(inA, inB bool) bool) map[int32]bool {
	model := maps.Clone(a.model)
	maps.Copy(model, b.model)
	maps.DeleteFunc(model, func(m int32, _ bool) bool { return !keep(a.model[m], b.model[m]) })
	return model
}

// Results go back into the pool, so that one which shares words with an operand shows when either is used again.
func TestSetActsAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	member := func() int32 { return random.Int32N(12)*64 - 256 + []int32{0, 1, 31, 63}[random.IntN(4)] }
	pool := make([]modelled, 8)
	for i := range pool {
		pool[i].model = map[int32]bool{}
	}
	either := func(inA, inB bool) bool { return inA || inB }
	for round := range 3000 {
		a, b := pool[random.IntN(len(pool))], pool[random.IntN(len(pool))]
		both := where(a, b, func(inA, inB bool) bool { return inA && inB })
		if a.set.Overlaps(b.set) != (len(both) > 0) || a.set.Equal(b.set) != maps.Equal(a.model, b.model) {
			t.Fatalf("round %d: Overlaps or Equal is wrong for %v and %v", round, a.model, b.model)
		}
		next := modelled{model: map[int32]bool{}}
		switch random.IntN(6) {
		case 0:
			next = modelled{a.set.And(b.set), both}
		case 1:
			next = modelled{a.set.Or(b.set), where(a, b, either)}
		case 2:
			next = modelled{a.set.Without(b.set), where(a, b, func(inA, inB bool) bool { return inA && !inB })}
		case 3:
			m := member()
			next.set.AddAll(a.set)
			next.set.Add(m)
			next.set.AddAll(b.set)
			next.model = where(a, b, either)
			next.model[m] = true
		default:
			for range random.IntN(6) {
				next.model[member()] = true
			}
			next.set = bitset.Of(slices.Sorted(maps.Keys(next.model))...)
		}
		pool[random.IntN(len(pool))] = next
		for _, s := range pool {
			got, want, m := slices.Collect(s.set.All()), slices.Sorted(maps.Keys(s.model)), member()
			if !slices.Equal(got, want) || s.set.Len() != len(want) || s.set.Empty() != (len(want) == 0) ||
				s.set.Has(m) != s.model[m] {
				t.Fatalf("round %d: got %v of length %d, want %v", round, got, s.set.Len(), want)
			}
		}
	}
}
