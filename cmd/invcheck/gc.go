package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// startPercent puts the first collection at 96 MiB: Go starts from 4 MiB for each 100.
	startPercent = 2400
	// laterPercent is below Go's 100 because most of a large run's heap stays in use to the end.
	laterPercent = 60
)

// delayFirstCollection lets an ordinary run end before it has collected any garbage, which would take a
// quarter of its time. A user's own GOGC stands.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
