package memo

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// workerCount keeps the processors busy while some workers wait for the disk or for another worker's result.
func workerCount() int { return 2 * runtime.GOMAXPROCS(0) }

// Parallel calls work for each item concurrently, and returns the results in the order of the items. If work panics,
// Parallel panics in the caller's goroutine.
func Parallel[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var workers workerGroup
	takeItems := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i] = work(items[i])
		}
	}
	workers.start(min(len(items), workerCount())-1, takeItems)
	workers.catchPanic(takeItems) // The caller works too, so one item needs no goroutine.
	workers.wait()
	return results
}

// Together runs the jobs concurrently and waits for them.
func Together(jobs ...func()) {
	Parallel(jobs, func(job func()) bool { job(); return true })
}

// AsFound is like Parallel for items that search reports one at a time. Work starts before the search ends.
func AsFound[T, R any](search func(found func(T)), work func(T) R) []R {
	const queueLength = 1024
	queue := make(chan func(), queueLength)
	var workers workerGroup
	workers.start(workerCount(), func() {
		for job := range queue {
			workers.catchPanic(job) // If a panic ended the worker, the search would block.
		}
	})
	var slots []*R
	workers.catchPanic(func() {
		search(func(item T) {
			slot := new(R)
			slots = append(slots, slot)
			queue <- func() { *slot = work(item) }
		})
	})
	close(queue)
	workers.wait()
	results := make([]R, len(slots))
	for i, slot := range slots {
		results[i] = *slot
	}
	return results
}

// workerGroup is a set of goroutines that passes the first panic to the caller of wait.
type workerGroup struct {
	running sync.WaitGroup
	failure atomic.Pointer[string]
}

func (g *workerGroup) start(count int, work func()) {
	for range count {
		g.running.Go(func() { g.catchPanic(work) })
	}
}

func (g *workerGroup) catchPanic(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			g.failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	work()
}

func (g *workerGroup) wait() {
	if g.running.Wait(); g.failure.Load() != nil {
		panic(*g.failure.Load())
	}
}
