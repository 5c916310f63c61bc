package rules

import (
	"cmp"
	"slices"
)

// These two belong in the list in rule.go.
func init() {
	All = append(All, expectedGroup, unparsedVars)
	slices.SortFunc(All, func(a, b *Rule) int { return cmp.Compare(a.Name, b.Name) })
}
