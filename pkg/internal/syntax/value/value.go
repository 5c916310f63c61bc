// Package value represents the values of Ansible's variables.
//
// A value is nil, bool, int64, *big.Int (only past int64), float64, string,
// Unsafe, Vault, Timestamp, []any or *Map. Values are not changed once built.
package value

import (
	"iter"
	"maps"
)

// Unsafe is text that Ansible never treats as a template.
type Unsafe string

// Vault is encrypted text.
type Vault string

// Timestamp is a date or a time, as Python's isoformat writes it.
type Timestamp string

// Map is a mapping that keeps its keys in the order in which they were first set.
// Keys are scalar values. A nil Map is empty.
type Map struct {
	pairs []pair
	index map[any]int
}

type pair struct{ key, value any }

// indexFrom is the number of keys from which an index is faster than a linear search.
const indexFrom = 12

// Len returns the number of keys.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return len(m.pairs)
}

// Get returns the value of key.
func (m *Map) Get(key any) (any, bool) {
	if i := m.find(key); i >= 0 {
		return m.pairs[i].value, true
	}
	return nil, false
}

// Set sets the value of key. An existing key keeps its position.
func (m *Map) Set(key, value any) {
	if i := m.find(key); i >= 0 {
		m.pairs[i].value = value
		return
	}
	m.pairs = append(m.pairs, pair{key, value})
	switch {
	case m.index != nil:
		m.index[key] = len(m.pairs) - 1
	case len(m.pairs) == indexFrom:
		m.index = make(map[any]int, 2*indexFrom)
		for i, p := range m.pairs {
			m.index[p.key] = i
		}
	}
}

// WithValues returns a copy of m with change applied to each value.
func (m *Map) WithValues(change func(any) any) *Map {
	changed := &Map{pairs: make([]pair, len(m.pairs)), index: maps.Clone(m.index)}
	for i, p := range m.pairs {
		changed.pairs[i] = pair{p.key, change(p.value)}
	}
	return changed
}

// All yields the keys and values in order.
func (m *Map) All() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i := range m.Len() {
			if !yield(m.pairs[i].key, m.pairs[i].value) {
				return
			}
		}
	}
}

func (m *Map) find(key any) int {
	if m.Len() >= indexFrom {
		if i, ok := m.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range m.Len() {
		if m.pairs[i].key == key {
			return i
		}
	}
	return -1
}
