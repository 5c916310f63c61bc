package memo

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr on first use, which keeps startup fast.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
