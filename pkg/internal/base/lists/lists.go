// Package lists has what the standard slices package lacks.
package lists

import "slices"

// Keep returns a new slice of the items that are wanted.
func Keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// Map returns what convert makes of each item. The result is never nil, which JSON would show as null.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Unique returns a new slice with the first of each set of equal items.
func Unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return Keep(items, func(item T) bool {
		isNew := !seen[item]
		seen[item] = true
		return isNew
	})
}
