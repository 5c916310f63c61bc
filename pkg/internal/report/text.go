package report

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
)

// How much of a result is written to a terminal or a job's log.
const (
	maxFindings  = 200
	maxUnchecked = 5
)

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
	for _, f := range worst(r.Findings) {
		w.finding(f)
	}
	w.footer(r)
}

// worst returns the maxFindings most severe findings, in the order of their places.
func worst(findings []diag.Finding) []diag.Finding {
	if len(findings) <= maxFindings {
		return findings
	}
	var kept []diag.Finding
	for severity := diag.Error; severity >= diag.Note; severity-- {
		for _, f := range findings {
			if f.Severity == severity && len(kept) < maxFindings {
				kept = append(kept, f)
			}
		}
	}
	slices.SortStableFunc(kept, diag.Compare)
	return kept
}

func (w textWriter) finding(f diag.Finding) {
	color := severityColors[f.Severity]
	w.line("%s %s %s %s", w.paint(bold, w.place(f.Span)+":"), w.paint(color, f.Severity.String()+":"),
		sentence(f.Message), w.paint(faint, "["+f.Rule+"]"))
	if q, ok := quote(f.Span); ok {
		number := strconv.Itoa(q.line)
		w.line("  %s %s", w.paint(faint, number+" |"), q.text)
		w.line("  %s %s%s", w.paint(faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", q.indent), w.paint(color, strings.Repeat("^", q.width)))
	}
	for _, line := range w.explanation(f) {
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
	if more := len(r.Findings) - maxFindings; more > 0 {
		w.line("not shown: %s; --format json lists them all", diag.Count(more, "more finding"))
	}
	w.notChecked(SkippedOf(w.Dir, r.Unchecked))
	w.line("%s", w.paint(bold, summary(r)))
}

func (w textWriter) notChecked(skipped []Skipped) {
	for i, s := range skipped {
		if i == maxUnchecked {
			w.line("%s %d more; --format json lists them all", w.paint(faint, "not checked:"), len(skipped)-i)
			break
		}
		w.line("%s %s", w.paint(faint, "not checked:"), s)
	}
}

// line leaves write errors to the final Flush.
func (w textWriter) line(format string, args ...any) {
	fmt.Fprintln(w.out, disarm(fmt.Sprintf(format, args...)))
}

func (w textWriter) paint(style, text string) string {
	if !w.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
