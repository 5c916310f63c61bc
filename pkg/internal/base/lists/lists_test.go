package lists

import (
	"slices"
	"strconv"
	"testing"
)

func TestKeepLeavesItsInputAlone(t *testing.T) {
	items := []int{1, 2, 3}
	odd := Keep(items, func(n int) bool { return n%2 == 1 })
	if !slices.Equal(odd, []int{1, 3}) || !slices.Equal(items, []int{1, 2, 3}) {
		t.Errorf("kept %v of what is now %v", odd, items)
	}
}

func TestMapIsNeverNil(t *testing.T) {
	if Map(nil, strconv.Itoa) == nil {
		t.Error("got nil, which JSON shows as null")
	}
}
