// Package memo does each piece of work once, however many goroutines ask for it.
package memo

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// Map remembers one value for each key. The zero Map is ready to use.
type Map[K comparable, V any] struct {
	mu    sync.RWMutex
	cells map[K]*cell[V]
}

type cell[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for key, calling compute the first time only.
// compute must not ask for its own key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mu.RLock()
	c := m.cells[key]
	m.mu.RUnlock()
	if c == nil {
		c = m.add(key)
	}
	c.once.Do(func() { c.value = compute() })
	return c.value
}

// Keys returns those that have been asked for, in no order.
func (m *Map[K, V]) Keys() []K {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Keys(m.cells))
}

func (m *Map[K, V]) add(key K) *cell[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.cells == nil {
		m.cells = map[K]*cell[V]{}
	}
	if m.cells[key] == nil {
		m.cells[key] = new(cell[V])
	}
	return m.cells[key]
}

// workersPerProcessor keeps the processors busy while some workers wait for the disk, or for a value that another computes.
const workersPerProcessor = 3

// Parallel calls work for each item on all processors, and returns the results in the items' order.
// If work panics, so does Parallel, where its caller can recover.
func Parallel[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var workers sync.WaitGroup
	var failure atomic.Pointer[string]
	for range min(workersPerProcessor*runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	if workers.Wait(); failure.Load() != nil {
		panic(*failure.Load())
	}
	return results
}
