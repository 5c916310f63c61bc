package testtree

import (
	"fmt"
	"strings"
)

// Series fills in format with each number below count and the next.
func Series(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n, n+1)
	}
	return text.String()
}
