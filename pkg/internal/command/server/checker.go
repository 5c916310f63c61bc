package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Not every editor can watch files, so the server looks at the disk itself: once a second, and less often
// where that would take more than about a hundredth of a processor.
const pathsPerSecond = 2000

// analyser checks the folder of a checker.
type analyser func(context.Context, *checker, checkRequest) *analysis

// checkRequest says what a check is to cover.
type checkRequest struct {
	open buffers
	// only, if set, is the folder of the one project to check.
	only string
	// isAfterEdits is set if nothing but buffers is known to have changed since the last check.
	isAfterEdits bool
}

// checker keeps the analysis of one folder up to date. It runs one check at a time, and an edit cancels it.
type checker struct {
	dir     string
	cache   source.Cache
	stop    context.CancelFunc
	stopped <-chan struct{}
	wake    chan struct{}

	mu sync.Mutex
	// open are the buffers for the next check.
	open   buffers
	cancel context.CancelFunc
	// edited are the buffers that have changed since last. needsAll is set if anything else has.
	edited   []string
	needsAll bool
	// last is the newest complete analysis, or nil.
	last *analysis
	// settled is closed while last is up to date.
	settled   chan struct{}
	isPending bool
}

// startChecker checks dir now and after every change, until ctx ends or it is stopped. It calls done after each check.
func startChecker(ctx context.Context, dir string, open buffers, analyse analyser, done func()) *checker {
	c := &checker{dir: dir, open: open, wake: make(chan struct{}, 1), cancel: func() {}}
	ctx, c.stop = context.WithCancel(ctx)
	c.stopped = ctx.Done()
	c.recheck()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.wake:
				if c.check(ctx, analyse) {
					done()
					c.sweep()
				}
			case <-time.After(c.pause()):
				c.watch()
			}
		}
	}()
	return c
}

// sweep drops the cached files that are no longer in use. A partial check does not show which those are.
func (c *checker) sweep() {
	if a, _ := c.latest(); a.whole == nil {
		c.cache.Sweep()
	}
}

// setBuffers sets the buffers for later checks after an edit to path, and starts a check if the edit matters.
func (c *checker) setBuffers(open buffers, path string, matters bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open = open; !matters {
		return
	}
	if !slices.Contains(c.edited, path) {
		c.edited = append(c.edited, path)
	}
	c.restart()
}

// recheck starts a check of all projects.
func (c *checker) recheck() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.needsAll = true
	c.restart()
}

func (c *checker) restart() {
	if c.cancel(); !c.isPending {
		c.isPending, c.settled = true, make(chan struct{})
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// check runs one check, and reports whether it finished.
func (c *checker) check(ctx context.Context, analyse analyser) bool {
	// A finished check is never cancelled, because its workspace loads some things on first use.
	checking, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	c.mu.Lock()
	select {
	case <-c.wake: // This check serves that request too.
	default:
	}
	open, last, edited := c.open, c.last, c.edited
	if c.needsAll {
		edited = nil
	}
	c.cancel = cancel
	c.mu.Unlock()

	a := analyse(checking, c, checkRequest{open, last.projectTouchedBy(edited), len(edited) > 0})

	c.mu.Lock()
	defer c.mu.Unlock()
	if checking.Err() != nil {
		return false
	}
	c.last, c.cancel, c.isPending = a, func() {}, false
	c.edited, c.needsAll = nil, false
	close(c.settled)
	return true
}

func (c *checker) pause() time.Duration {
	a, _ := c.latest()
	if a == nil {
		return time.Second
	}
	return max(time.Second, time.Duration(a.snapshots()[0].size())*time.Second/pathsPerSecond)
}

// watch starts a check if the disk has changed under the last one.
func (c *checker) watch() {
	if a, isCurrent := c.latest(); isCurrent && !a.isEmpty() && a.isStale() {
		c.recheck()
	}
}

// latest returns the newest complete analysis, or nil, and whether it is up to date as far as is known.
func (c *checker) latest() (a *analysis, isCurrent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last, !c.isPending
}

// current waits for an analysis that has every change so far.
func (c *checker) current(ctx context.Context) (*analysis, error) {
	c.mu.Lock()
	settled := c.settled
	c.mu.Unlock()
	select {
	case <-settled:
		a, _ := c.latest()
		return a, nil
	case <-c.stopped:
		return nil, context.Canceled
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
