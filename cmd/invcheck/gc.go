package main

import (
	"os"
	"runtime/debug"
)

// ballast counts as live heap and is never touched, so it takes no memory.
var ballast []byte //nolint:unused // Holding it is its use.

// delayFirstCollection lets an ordinary run end before it has collected any garbage, which would take a
// quarter of its time. A user's own GOGC stands.
func delayFirstCollection() {
	// The percentage is below Go's 100 because most of a large run's heap stays in use to the end.
	const ballastSize, percent = 128 << 20, 60
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
		ballast = make([]byte, ballastSize)
	}
}
