package similar

import "slices"

const (
	mostEdits = 3
	// shortestStem is the length of a common start that earns the most edits, as in child and children.
	shortestStem = 5
)

// Closest returns the choice that word most likely stands for; of equals, the first.
// It is looser than Find, and meant for a few choices after something is already known to be wrong.
func Closest(word string, choices []string) (string, bool) {
	folded := []rune(fold(word))
	if len(folded) > longestEdited {
		return "", false
	}
	best, least := "", longestEdited
	for _, choice := range choices {
		other := []rune(fold(choice))
		allowed := min(max(len(folded), len(other))/3, mostEdits)
		if len(folded) >= shortestStem && len(other) >= shortestStem && slices.Equal(folded[:shortestStem], other[:shortestStem]) {
			allowed = mostEdits
		}
		if choice == word || max(len(folded)-len(other), len(other)-len(folded)) > allowed {
			continue
		}
		if d := distance(folded, other); d <= allowed && d < least {
			best, least = choice, d
		}
	}
	return best, least < longestEdited
}

// distance counts the edits between a and b. A swap of neighbours is one.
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
