package testtree

import (
	"fmt"
	"strings"
)

// Series formats n and n+1 for each n below count, and concatenates the results.
func Series(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n, n+1)
	}
	return text.String()
}
