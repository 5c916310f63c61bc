package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast counts as live heap and is never touched, so it takes no memory.
var ballast []byte //nolint:unused // Holding it is its use.

// delayFirstCollection lets an ordinary run end before it has collected any garbage, which would take a
// quarter of its time. A user's own GOGC stands.
func delayFirstCollection() {
	// The percentages are below Go's 100 because most of a large run's heap stays in use to the end.
	// A run that outgrows the first is one whose memory matters.
	const ballastSize, percent, laterPercent = 128 << 20, 60, 25
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
		ballast = make([]byte, ballastSize)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
	}
}
