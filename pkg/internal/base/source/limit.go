package source

import (
	"fmt"
	"math"
	"os"
	"strconv"
)

// FactorVariable is the environment variable that multiplies every SizeLimit. Its value is a whole number.
const FactorVariable = "INVCHECK_SIZE_FACTOR"

const mebibyte = 1 << 20

// SizeLimit limits the size of an input. Each is chosen so that an input at the limit needs at most 1 GiB of memory.
type SizeLimit struct {
	base int
	// what names the unit and the scope, for messages.
	what    string
	inBytes bool
}

// FileSize is the limit on the size of one file.
var FileSize = LimitMiB(128, "for one file")

// LimitCount returns a limit of n items. what names them, as in "hosts from ranges".
func LimitCount(n int, what string) SizeLimit { return SizeLimit{base: n, what: what} }

// LimitMiB returns a limit of n MiB, measured in bytes. where names its scope, as in "for one file".
func LimitMiB(n int, where string) SizeLimit { return SizeLimit{n * mebibyte, "MiB " + where, true} }

// Max returns the largest size that is allowed. It is capped so that file offsets fit in 32 bits.
func (l SizeLimit) Max() int {
	factor, _ := sizeFactor()
	return int(min(int64(l.base)*factor, math.MaxInt32))
}

// Allows reports whether n is within the limit.
func (l SizeLimit) Allows(n int) bool { return n <= l.base || n <= l.Max() }

// String describes the limit and how to raise it, for use at the end of a message.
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

// sizeFactor reads the real environment and not a caller's, because the memory belongs to the whole process.
func sizeFactor() (factor int64, isValid bool) {
	text := os.Getenv(FactorVariable)
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		return n, true
	}
	return 1, text == ""
}
