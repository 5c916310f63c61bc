package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressTick is how long a command runs without output before the progress line appears.
const progressTick = time.Second

func isTerminal(w io.Writer, getenv func(string) string) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && getenv("TERM") != "dumb"
}

// progress shows a line on a terminal while a command is running.
type progress struct {
	terminal io.Writer
	mu       sync.Mutex
	seconds  int
	showing  bool
	// written is set when the command has written since the last tick, or left a line open.
	written, midLine bool
}

// start ticks until stop is called.
func (p *progress) start() (stop func()) {
	ticker, done := time.NewTicker(progressTick), make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			select {
			case <-ticker.C:
				p.tick()
			case <-done:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		ticking.Wait()
		p.clear()
	}
}

func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seconds++; !p.written && !p.midLine {
		fmt.Fprintf(p.terminal, "\rinvcheck: working for %d s; Ctrl-C stops", p.seconds)
		p.showing = true
	}
	p.written = false
}

func (p *progress) clear() {
	if p.showing {
		fmt.Fprint(p.terminal, "\r\x1b[K")
		p.showing = false
	}
}

// around returns a writer that clears the progress line before it writes to w.
func (p *progress) around(w io.Writer) io.Writer { return progressWriter{p, w} }

type progressWriter struct {
	*progress
	w io.Writer
}

func (p progressWriter) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	if len(data) > 0 {
		p.written, p.midLine = true, data[len(data)-1] != '\n'
	}
	return p.w.Write(data)
}
