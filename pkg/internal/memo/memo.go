// Package memo does each piece of work once, however many goroutines ask for it.
package memo

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// Map remembers one value for each key. The zero Map is ready to use.
//
// It is a tree in which a key's hash spells its way down. Nothing is ever moved or removed, so it needs no lock,
// and an entry takes one allocation where sync.Map takes several.
type Map[K comparable, V any] struct {
	root atomic.Pointer[cell[K, V]]
}

const branches = 4

type cell[K comparable, V any] struct {
	hash  uint64
	below [branches]atomic.Pointer[cell[K, V]]
	key   K
	once  sync.Once
	value V
}

var seed = maphash.MakeSeed()

// Get returns the value for key, calling compute the first time only.
// compute must not ask for its own key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	c := m.cellOf(key)
	c.once.Do(func() { c.value = compute() })
	return c.value
}

func (m *Map[K, V]) cellOf(key K) *cell[K, V] {
	hash := maphash.Comparable(seed, key)
	for slot, way := &m.root, hash; ; way /= branches {
		if slot.Load() == nil { // Whoever loses this race goes on with the winner's cell.
			slot.CompareAndSwap(nil, &cell[K, V]{hash: hash, key: key})
		}
		c := slot.Load()
		if c.hash == hash && c.key == key {
			return c
		}
		slot = &c.below[way%branches]
	}
}

// Keys returns those that have been asked for, in no order.
func (m *Map[K, V]) Keys() []K { return m.root.Load().appendKeys(nil) }

func (c *cell[K, V]) appendKeys(keys []K) []K {
	if c == nil {
		return keys
	}
	for i := range c.below {
		keys = c.below[i].Load().appendKeys(keys)
	}
	return append(keys, c.key)
}
