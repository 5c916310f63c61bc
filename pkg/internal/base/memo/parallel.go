package memo

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// workersPerProcessor keeps the processors busy while some workers wait for the disk, or for a value that another computes.
const workersPerProcessor = 2

// Parallel calls work for each item on all processors, and returns the results in the items' order.
// If work panics, so does Parallel, where its caller can recover.
func Parallel[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var workers team
	workers.start(len(items), func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i] = work(items[i])
		}
	})
	workers.wait()
	return results
}

// Together is Parallel for jobs of different kinds.
func Together(jobs ...func()) {
	Parallel(jobs, func(job func()) bool { job(); return true })
}

// AsFound is Parallel for items that a search hands over one by one. The work begins while the search goes on.
func AsFound[T, R any](search func(found func(T)), work func(T) R) []R {
	const queueLength = 1024
	queue := make(chan func(), queueLength)
	var workers team
	workers.start(queueLength, func() {
		for job := range queue {
			workers.guard(job) // A worker that ended would leave the search waiting.
		}
	})
	var slots []*R
	workers.guard(func() {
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

// team is goroutines whose first panic goes to the one that waits for them.
type team struct {
	running sync.WaitGroup
	failure atomic.Pointer[string]
}

func (t *team) start(most int, work func()) {
	for range min(workersPerProcessor*runtime.GOMAXPROCS(0), most) {
		t.running.Go(func() { t.guard(work) })
	}
}

func (t *team) guard(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			t.failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
		}
	}()
	work()
}

func (t *team) wait() {
	if t.running.Wait(); t.failure.Load() != nil {
		panic(*t.failure.Load())
	}
}
