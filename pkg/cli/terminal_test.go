package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestProgressNeverMixesWithOutput(t *testing.T) {
	var screen strings.Builder
	p := &progress{terminal: &screen}
	out := p.around(&screen)
	p.tick()
	fmt.Fprint(out, "half")
	p.tick()
	p.tick()
	fmt.Fprintln(out, " a line")
	p.tick()
	p.tick()
	p.start()()
	want := "\rinvcheck: working for 1 s; Ctrl-C stops\r\x1b[Khalf a line\n" +
		"\rinvcheck: working for 5 s; Ctrl-C stops\r\x1b[K"
	if screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
