package value

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMapKeepsTheFirstPlaceAndTheLastValue(t *testing.T) {
	for _, size := range []int64{1, indexFrom - 1, indexFrom, indexFrom + 1, 100} {
		var m Map
		var want, got [][2]any
		for key := size; key > 0; key-- {
			m.Set(key, "first")
			want = append(want, [2]any{key, -key})
		}
		for key := range size {
			m.Set(key+1, -key-1)
		}
		for key, value := range m.All() {
			got = append(got, [2]any{key, value})
			if found, ok := m.Get(key); !ok || found != value {
				t.Errorf("size %d: Get(%v) = %v, %t", size, key, found, ok)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || m.Len() != len(want) {
			t.Errorf("size %d: Len() = %d\n%s", size, m.Len(), diff)
		}
		if _, ok := m.Get("1"); ok {
			t.Errorf("size %d: text finds the key that is a number", size)
		}
	}
}

func TestNullIsAKeyAndAValue(t *testing.T) {
	var m Map
	m.Set(nil, nil)
	if value, ok := m.Get(nil); !ok || value != nil {
		t.Errorf("got %v, %t", value, ok)
	}
}

func TestNilMapIsEmpty(t *testing.T) {
	var m *Map
	if _, ok := m.Get("a"); ok || m.Len() != 0 {
		t.Error("it holds something")
	}
	for key := range m.All() {
		t.Errorf("it yields %v", key)
	}
}

func TestAllStopsWhenAsked(t *testing.T) {
	var m Map
	m.Set("a", nil)
	m.Set("b", nil)
	calls := 0
	m.All()(func(any, any) bool { calls++; return false })
	if calls != 1 {
		t.Errorf("%d calls", calls)
	}
}
