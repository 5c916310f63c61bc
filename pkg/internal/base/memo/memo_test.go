package memo

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestMapComputesEachKeyOnce(t *testing.T) {
	var squares Map[int, int]
	var computed atomic.Int32
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for key := range 100 {
				if got := squares.Get(key, func() int { computed.Add(1); return key * key }); got != key*key {
					t.Errorf("Get(%d) = %d", key, got)
				}
			}
		})
	}
	callers.Wait()
	if n := computed.Load(); n != 100 {
		t.Errorf("computed %d values for 100 keys", n)
	}
}

func TestKeysAreThoseAskedFor(t *testing.T) {
	var known Map[int, bool]
	if got := known.Keys(); len(got) != 0 {
		t.Errorf("an empty map has the keys %v", got)
	}
	want := make([]int, 5000)
	for i := range want {
		want[i] = i
	}
	Parallel(slices.Concat(want, want), func(key int) bool { return known.Get(key, func() bool { return true }) })
	if got := slices.Sorted(slices.Values(known.Keys())); !slices.Equal(got, want) {
		t.Errorf("got %d keys, want each of 0 to %d once", len(got), len(want)-1)
	}
}

func TestComputeMayAskForOtherKeys(t *testing.T) {
	var known Map[int, int64]
	var fibonacci func(n int) int64
	fibonacci = func(n int) int64 {
		if n < 2 {
			return int64(n)
		}
		return known.Get(n, func() int64 { return fibonacci(n-1) + fibonacci(n-2) })
	}
	if got := fibonacci(80); got != 23416728348467685 {
		t.Errorf("got %d", got)
	}
}

func TestParallelKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		items := make([]int, n)
		for i := range items {
			items[i] = i
		}
		var calls atomic.Int32
		results := Parallel(items, func(i int) int { calls.Add(1); return -i })
		if len(results) != n || int(calls.Load()) != n {
			t.Fatalf("%d items gave %d results in %d calls", n, len(results), calls.Load())
		}
		for i, got := range results {
			if got != -i {
				t.Fatalf("result %d is %d", i, got)
			}
		}
	}
}

func TestParallelPanicsInItsCaller(t *testing.T) {
	defer func() {
		if cause, _ := recover().(string); !strings.Contains(cause, "divide by zero") ||
			!strings.Contains(cause, "memo_test.go") {
			t.Errorf("the panic lacks its cause or its stack: %q", cause)
		}
	}()
	Parallel([]int{1, 0, 2}, func(i int) int { return 1 / i })
}

func TestAsFoundKeepsTheOrderAndHandsOnAPanic(t *testing.T) {
	const count = 3000 // More than the queue holds.
	search := func(found func(int)) {
		for i := range count {
			found(i)
		}
	}
	results := AsFound(search, func(i int) int { return -i })
	for i := range count {
		if results[i] != -i {
			t.Fatalf("result %d is %d", i, results[i])
		}
	}
	defer func() {
		if cause, _ := recover().(string); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %q", cause)
		}
	}()
	AsFound(search, func(int) int { panic("broken") })
}
