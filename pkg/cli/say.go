package cli

import (
	"fmt"
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// say writes one line to standard error, with control characters escaped.
func (a *app) say(format string, args ...any) { printLine(a.stderr, format, args...) }

// printLine is like say, for any writer.
func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, report.Line(fmt.Sprintf(format, args...)))
}

// sayError prints why a command cannot continue. The span may be zero.
func (a *app) sayError(at source.Span, message string, details ...string) {
	place := "invcheck"
	if at.File != nil {
		place = at.Label(a.dir)
	}
	a.say("%s: error: %s", place, message)
	for _, detail := range details {
		a.say("  %s", detail)
	}
}

func (a *app) sayUnchecked(unchecked []diag.Unchecked) {
	for _, u := range unchecked {
		a.say("%s: left out: %s", source.Rel(a.dir, u.Path), u.Reason)
	}
}
