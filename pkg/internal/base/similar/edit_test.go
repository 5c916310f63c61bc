package similar

import (
	"slices"
	"testing"
)

func TestAnEditIsFoundWhereverItIs(t *testing.T) {
	for _, name := range []string{"éboxü", "webapi", "monitor", "loadbalancers"} {
		findsEachEditOf(t, []rune(name))
	}
}

func findsEachEditOf(t *testing.T, name []rune) {
	t.Helper()
	for i := range name {
		swapped, changed := slices.Clone(name), slices.Clone(name)
		j := max(i-1, 0) + 1
		swapped[j-1], swapped[j], changed[i] = swapped[j], swapped[j-1], 'z'
		for _, other := range [][]rune{swapped, changed, slices.Delete(slices.Clone(name), i, i+1),
			slices.Insert(slices.Clone(name), i, 'z')} {
			if got := newEditTable(map[string][]string{string(other): {""}}).near(string(name)); !slices.Contains(got,
				string(other)) {
				t.Errorf("%s is not found from %s", string(other), string(name))
			}
		}
	}
}
