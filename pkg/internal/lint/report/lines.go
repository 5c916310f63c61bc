package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Lines writes text for a terminal or a CI log, escaping control characters and CI commands.
type Lines struct{ w textWriter }

// NewLines returns a buffered writer. Flush returns any write error.
func NewLines(w io.Writer) Lines { return Lines{textWriter{out: bufio.NewWriter(w)}} }

// Say writes one line.
func (l Lines) Say(format string, args ...any) { l.w.line("%s", Safe(fmt.Sprintf(format, args...))) }

// Table writes rows of equal length, with their columns lined up. One overlong cell does not widen its column.
func (l Lines) Table(indent string, rows [][]string) {
	const widest = 72
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			if width := utf8.RuneCountInString(Safe(cell)); width <= widest {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[i], Safe(cell))
		}
		l.Say("%s%s", indent, strings.TrimRight(line.String(), " "))
	}
}

// NotChecked writes skipped, folded by kind.
func (l Lines) NotChecked(skipped []Skipped) {
	l.w.notChecked(FoldSkipped(skipped, "--format json lists each"))
}

// Flush returns the first error of any write.
func (l Lines) Flush() error { return l.w.out.Flush() }
