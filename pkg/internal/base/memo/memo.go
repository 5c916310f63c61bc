// Package memo caches results, so that concurrent callers compute each one only once, and runs work in parallel.
package memo

import "sync"

// Map caches one value for each key. The zero Map is ready to use.
type Map[K comparable, V any] struct {
	cells sync.Map
}

type cell[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for key, calling compute the first time only.
// compute must not ask for its own key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	stored, ok := m.cells.Load(key)
	if !ok {
		stored, _ = m.cells.LoadOrStore(key, new(cell[V]))
	}
	c := stored.(*cell[V])
	c.once.Do(func() { c.value = compute() })
	return c.value
}

// Has reports whether key has been passed to Get.
func (m *Map[K, V]) Has(key K) bool {
	_, ok := m.cells.Load(key)
	return ok
}

// Keys returns the keys that have been passed to Get, in no particular order.
func (m *Map[K, V]) Keys() []K {
	var keys []K
	for key := range m.cells.Range {
		keys = append(keys, key.(K))
	}
	return keys
}
