package closure

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAgreesWithASearchFromEachNode(t *testing.T) {
	const size = 12
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes := make([]Node[int, int], size)
		for i := range nodes {
			for range random.IntN(3) {
				nodes[i].Next = append(nodes[i].Next, random.IntN(size))
				nodes[i].Items = append(nodes[i].Items, random.IntN(200))
			}
		}
		expanded := map[int]int{}
		g := New(func(key int) Node[int, int] { expanded[key]++; return nodes[key] })
		for _, start := range random.Perm(size) {
			want, seen := map[int]bool{}, map[int]bool{start: true}
			for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
				for _, item := range nodes[queue[0]].Items {
					want[item] = true
				}
				for _, next := range nodes[queue[0]].Next {
					if !seen[next] {
						seen[next], queue = true, append(queue, next)
					}
				}
			}
			got := g.Of(Node[int, int]{Next: []int{start}})
			if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), slices.Sorted(slices.Values(got.Items()))); diff != "" {
				t.Fatalf("seed %d, node %d (-want +got):\n%s", seed, start, diff)
			}
			even := got.And(g.Where(func(item int) bool { return item%2 == 0 }))
			for item := range 200 {
				if even.Has(item) != (want[item] && item%2 == 0) {
					t.Fatalf("seed %d, node %d: Has(%d) is %v among the even items", seed, start, item, even.Has(item))
				}
			}
		}
		if most := slices.Max(slices.Collect(maps.Values(expanded))); most != 1 {
			t.Fatalf("seed %d: a node was expanded %d times", seed, most)
		}
	}
}
