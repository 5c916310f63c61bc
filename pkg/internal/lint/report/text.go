package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// showAll is the hint that follows a summary of hidden items.
const showAll = "--show-all lists each"

// Parameters of the terminal's "select graphic rendition" sequence.
const (
	bold  = "1"
	faint = "2"
)

var severityColors = [...]string{diag.Note: "1;36", diag.Warning: "1;33", diag.Error: "1;31"}

type textWriter struct {
	out *bufio.Writer
	Options
}

func writeText(out *bufio.Writer, r *diag.Result, o Options) {
	w := textWriter{out, o}
	findings := o.Folding.fold(r.Findings)
	for _, f := range findings.shown {
		w.finding(f)
	}
	for _, line := range findings.lines {
		w.line("%s %s; %s", w.paint(faint, "not shown:"), line, showAll)
	}
	w.footer(r)
}

func (w textWriter) finding(f diag.Finding) {
	color := severityColors[f.Severity]
	w.line("%s %s %s %s", w.paint(bold, w.place(f.Span)+":"), w.paint(color, f.Severity.String()+":"),
		sentence(f.Message), w.paint(faint, "["+f.Rule+"]"))
	if q, ok := quote(f.Span, f.Name); ok {
		number := strconv.Itoa(q.line)
		w.line("  %s %s", w.paint(faint, number+" |"), q.text)
		w.line("  %s %s%s", w.paint(faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", q.indent), w.paint(color, strings.Repeat("^", q.width)))
	}
	places := maxRelated
	if w.Folding.Off {
		places = maxListedPlaces
	}
	for _, line := range w.explanation(f, places) {
		w.line("  %s", line)
	}
	if f.Fix != nil && w.FixHint != nil {
		if hint := w.FixHint(f); hint != "" {
			w.line("  fix: %s", Safe(hint))
		}
	}
	w.line("")
}

func (w textWriter) footer(r *diag.Result) {
	skipped := SkippedOf(w.Dir, r.Unchecked)
	if w.Folding.Off {
		w.notChecked(lists.Map(skipped, Skipped.String))
	} else {
		w.notChecked(FoldSkipped(skipped, showAll))
	}
	w.line("%s", w.paint(bold, lastLine(r)))
}

func (w textWriter) notChecked(lines []string) {
	for _, line := range lines {
		w.line("%s %s", w.paint(faint, "not checked:"), line)
	}
}

// line leaves write errors to the final Flush.
func (w textWriter) line(format string, args ...any) {
	fmt.Fprintln(w.out, escapeCICommands(fmt.Sprintf(format, args...)))
}

func (w textWriter) paint(style, text string) string {
	if !w.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
