package diag

import (
	"fmt"
	"strings"
)

// Count returns "1 play" or "6 plays". A noun that ends in y takes "ies".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && !strings.HasSuffix(stem, "a") && !strings.HasSuffix(stem, "e") {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List returns "a", "a and b", "a, b and c", or "a, b, c and 4 more".
func List(names []string) string {
	const shown = 3
	switch {
	case len(names) <= 1:
		return strings.Join(names, "")
	case len(names) <= shown+1:
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Agree picks the form of a verb that goes with n subjects.
func Agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
