package memo

import (
	"regexp"
	"sync"
)

// Regexp compiles expr on first use, so that starting the program does not pay for it.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
