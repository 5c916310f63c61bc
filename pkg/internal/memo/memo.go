// Package memo does each piece of work once, however many goroutines ask for it.
package memo

import (
	"maps"
	"slices"
	"sync"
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
