// Package lists provides slice functions that package slices does not have.
package lists

import "slices"

// Keep returns a new slice of the items for which wanted returns true.
func Keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// Map returns the result of convert for each item. It never returns nil, which JSON would encode as null.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Unique returns a new slice without duplicates. It keeps the first occurrence of each item.
func Unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return Keep(items, func(item T) bool {
		isNew := !seen[item]
		seen[item] = true
		return isNew
	})
}
