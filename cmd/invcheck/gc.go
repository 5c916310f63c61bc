package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstHeap is what a run may allocate before its first collection.
	firstHeap   = 160 << 20
	ballastSize = 128 << 20
	// largeHeap is the live data from which a run's memory matters more than its time.
	largeHeap = 80 << 20
	// The percentages are below Go's 100 because most of a large run's heap stays in use to the end.
	percent, percentWhenLarge = 60, 20
)

// ballast counts as live heap and is never touched, so it takes no memory.
var ballast []byte

// delayFirstCollection lets an ordinary run end before it has collected any garbage, which would take a
// quarter of its time, and spares it page faults, which would take a sixth. A user's own GOGC stands.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	ballast = make([]byte, ballastSize)
	askForHugePages(make([]byte, firstHeap))
	go func() {
		runtime.GC() // It counts the ballast, and frees the huge pages for the run.
		debug.SetGCPercent(100 * firstHeap / ballastSize)
		paceAfterNextCollection()
	}()
}

// paceAfterNextCollection looks at the live heap after each collection, until it is large.
func paceAfterNextCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		if metrics.Read(live); live[0].Value.Uint64() > uint64(len(ballast)+largeHeap) {
			debug.SetGCPercent(percentWhenLarge)
		} else {
			debug.SetGCPercent(percent)
			paceAfterNextCollection()
		}
	}, struct{}{})
}
