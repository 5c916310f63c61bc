package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstHeap is what a run may allocate before its first collection.
	firstHeap   = 192 << 20
	ballastSize = 128 << 20
	// largeHeap is the size of the live heap above which memory use matters more than speed.
	largeHeap = 80 << 20
	// The percentages are below Go's 100 because most of a large run's heap stays in use to the end.
	percent, percentWhenLarge     = 60, 20
	serverPercent, defaultPercent = 200, 100
)

// ballast counts as live heap and is never touched, so it takes no memory.
var ballast []byte

// delayFirstCollection lets an ordinary run finish without a garbage collection, which would take a quarter of its
// time, and avoids page faults, which would take a sixth. It does nothing if the user has set GOGC.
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
		paceAfterNextCollection(percent, percentWhenLarge)
	}()
}

// paceServer tunes the collector for the language server, which gets no ballast and no huge pages because it would hold
// them for hours. Each check leaves about as much garbage as the server keeps, so with Go's default every edit would
// cause a collection.
func paceServer() {
	if os.Getenv("GOGC") == "" {
		paceAfterNextCollection(serverPercent, defaultPercent)
	}
}

// paceAfterNextCollection sets the percentage after each collection. Once the live heap is large, the ballast is left
// out of the amount by which it may grow.
func paceAfterNextCollection(whenSmall, whenLarge int) {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		live, unused := sample[0].Value.Uint64(), uint64(len(ballast))
		if live > unused+largeHeap {
			debug.SetGCPercent(int(uint64(whenLarge) * (live - unused) / live))
		} else {
			debug.SetGCPercent(whenSmall)
		}
		paceAfterNextCollection(whenSmall, whenLarge)
	}, struct{}{})
}
