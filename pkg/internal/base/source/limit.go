package source

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

// FactorVariable names the environment variable whose whole number multiplies every SizeLimit.
const FactorVariable = "INVCHECK_SIZE_FACTOR"

const mebibyte = 1 << 20

// SizeLimit bounds an input by the memory that it takes. Each is set so that an input at the limit fits in 1 GiB.
type SizeLimit struct {
	base int
	// what is the unit, and where it is counted.
	what    string
	inBytes bool
}

// FileSize is the most bytes that one file may hold.
var FileSize = LimitMiB(128, "for one file")

// LimitCount returns a limit of n of what, such as "hosts from ranges".
func LimitCount(n int, what string) SizeLimit { return SizeLimit{base: n, what: what} }

// LimitMiB returns a limit in bytes. where is such as "for one file".
func LimitMiB(n int, where string) SizeLimit { return SizeLimit{n * mebibyte, "MiB " + where, true} }

// Max returns the most that is allowed. No factor takes it past what the offsets in a file can hold.
func (l SizeLimit) Max() int {
	factor, _ := sizeFactor()
	return int(min(int64(l.base)*factor, math.MaxInt32))
}

// Allows tells whether n is within the limit.
func (l SizeLimit) Allows(n int) bool { return n <= l.base || n <= l.Max() }

// String words the limit and the way to raise it, as the end of a message.
func (l SizeLimit) String() string {
	n, advice := l.Max(), "%s=%d doubles it"
	if l.inBytes {
		n /= mebibyte
	}
	factor, isValid := sizeFactor()
	if !isValid {
		advice = "%s takes a whole number, such as %d"
	}
	return fmt.Sprintf("the limit of %d %s ("+advice+")", n, l.what, FactorVariable, 2*factor)
}

// sizeFactor reads the process's own environment, since memory is the process's too.
func sizeFactor() (factor int64, isValid bool) {
	text := os.Getenv(FactorVariable)
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		return n, true
	}
	return 1, text == ""
}
