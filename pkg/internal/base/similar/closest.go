package similar

import "slices"

const (
	maxEdits = 3
	// minPrefix is the length of a common prefix that allows maxEdits, as in child and children.
	minPrefix = 5
)

// Closest returns the choice that word is most likely a misspelling of. In a tie it returns the first. It is less
// strict than Find, and is meant for a few choices when word is already known to be wrong.
func Closest(word string, choices []string) (string, bool) {
	folded := []rune(fold(word))
	if len(folded) > maxNameLength {
		return "", false
	}
	best, least := "", maxNameLength
	for _, choice := range choices {
		other := []rune(fold(choice))
		allowed := min(max(len(folded), len(other))/3, maxEdits)
		if len(folded) >= minPrefix && len(other) >= minPrefix && slices.Equal(folded[:minPrefix], other[:minPrefix]) {
			allowed = maxEdits
		}
		if choice == word || max(len(folded)-len(other), len(other)-len(folded)) > allowed {
			continue
		}
		if d := distance(folded, other); d <= allowed && d < least {
			best, least = choice, d
		}
	}
	return best, least < maxNameLength
}

// distance returns the edit distance between a and b. Swapping two adjacent characters counts as one edit.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
