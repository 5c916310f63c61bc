// Package bitset implements sets of small integers, such as host IDs.
package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of integers, which may be negative. The zero Set is empty. It stores only the words between its smallest
// and largest member, so 50 adjacent hosts take little space in an inventory of a million.
//
// Add and AddAll change a set in place, so only the code that builds the set may call them. Other methods may return a
// set that shares memory with their operands.
type Set[T ~int32] struct {
	first int // the index of words[0] among all possible words
	words []uint64
}

// Of returns the set of members.
func Of[T ~int32](members ...T) Set[T] {
	var s Set[T]
	if len(members) > 0 {
		s.cover(int(slices.Min(members)>>6), int(slices.Max(members)>>6)+1)
	}
	for _, m := range members {
		s.Add(m)
	}
	return s
}

// Add puts m in the set.
func (s *Set[T]) Add(m T) {
	word := int(m >> 6)
	s.cover(word, word+1)
	s.words[word-s.first] |= 1 << (m & 63)
}

// AddAll puts every member of other in the set.
func (s *Set[T]) AddAll(other Set[T]) {
	if other.Empty() {
		return
	}
	s.cover(other.first, other.end())
	for i, w := range other.words {
		s.words[other.first-s.first+i] |= w
	}
}

// Has reports whether m is a member.
func (s Set[T]) Has(m T) bool { return s.word(int(m>>6))&(1<<(m&63)) != 0 }

// Empty reports whether the set has no members.
func (s Set[T]) Empty() bool { return len(s.words) == 0 }

// Len returns the number of members.
func (s Set[T]) Len() int {
	n := 0
	for _, w := range s.words {
		n += bits.OnesCount64(w)
	}
	return n
}

// Min returns the smallest member, or 0 if the set is empty.
func (s Set[T]) Min() T {
	if s.Empty() {
		return 0
	}
	return T(s.first<<6 + bits.TrailingZeros64(s.words[0]))
}

// Equal reports whether s and other have the same members.
func (s Set[T]) Equal(other Set[T]) bool {
	return s.first == other.first && slices.Equal(s.words, other.words)
}

// Overlaps reports whether s and other have a member in common.
func (s Set[T]) Overlaps(other Set[T]) bool {
	for i := max(s.first, other.first); i < min(s.end(), other.end()); i++ {
		if s.words[i-s.first]&other.words[i-other.first] != 0 {
			return true
		}
	}
	return false
}

// Or returns the union of s and other.
func (s Set[T]) Or(other Set[T]) Set[T] {
	if s.Empty() {
		return other
	}
	if other.Empty() {
		return s
	}
	var union Set[T]
	union.cover(min(s.first, other.first), max(s.end(), other.end()))
	union.AddAll(s)
	union.AddAll(other)
	return union
}

// And returns the intersection of s and other.
func (s Set[T]) And(other Set[T]) Set[T] {
	if !s.Overlaps(other) {
		return Set[T]{}
	}
	first := max(s.first, other.first)
	words := make([]uint64, min(s.end(), other.end())-first)
	for i := range words {
		words[i] = s.word(first+i) & other.word(first+i)
	}
	return trimmed[T](first, words)
}

// Without returns the members of s that are not in other.
func (s Set[T]) Without(other Set[T]) Set[T] {
	if !s.Overlaps(other) {
		return s
	}
	words := make([]uint64, len(s.words))
	for i, w := range s.words {
		words[i] = w &^ other.word(s.first+i)
	}
	return trimmed[T](s.first, words)
}

// All yields the members in increasing order.
func (s Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, w := range s.words {
			for ; w != 0; w &= w - 1 {
				if !yield(T((s.first+i)<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

func (s Set[T]) end() int { return s.first + len(s.words) }

func (s Set[T]) word(n int) uint64 {
	if n < s.first || n >= s.end() {
		return 0
	}
	return s.words[n-s.first]
}

// cover grows the set to hold the words with indexes in [first, end).
func (s *Set[T]) cover(first, end int) {
	if s.Empty() {
		s.first = first
	}
	if first < s.first {
		s.words = append(make([]uint64, s.first-first, s.end()-first), s.words...)
		s.first = first
	}
	if end > s.end() {
		s.words = append(s.words, make([]uint64, end-s.end())...)
	}
}

// trimmed returns a set without zero words at either end, which Equal and Empty rely on.
func trimmed[T ~int32](first int, words []uint64) Set[T] {
	for len(words) > 0 && words[0] == 0 {
		first, words = first+1, words[1:]
	}
	if len(words) == 0 {
		return Set[T]{}
	}
	for words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return Set[T]{first, words}
}
