package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// Place is a line of a file, as people should see it. Line is 0 for a file's name.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// PlaceOf returns where span starts, seen from dir.
func PlaceOf(dir string, span source.Span) Place {
	if span.File == nil {
		return Place{}
	}
	return Place{source.Rel(dir, span.Path()), span.From().Line}
}

func (p Place) String() string {
	if p.Line == 0 {
		return Safe(p.File)
	}
	return fmt.Sprintf("%s:%d", Safe(p.File), p.Line)
}

// Brief is a finding in one line, for the commands that only mention it.
type Brief struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Place
}

// BriefOf returns f as seen from dir, with secrets masked.
func BriefOf(dir string, f diag.Finding) Brief {
	return Brief{f.Rule, f.Severity.String(), diag.MaskMessage(f.Message), PlaceOf(dir, f.Span)}
}

func (b Brief) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", b.Place, b.Severity, sentence(b.Message), b.Rule)
}

// Skipped is something that was not checked, as people should see it.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// SkippedOf returns unchecked as seen from dir. It is never nil.
func SkippedOf(dir string, unchecked []diag.Unchecked) []Skipped {
	return mapped(unchecked, func(u diag.Unchecked) Skipped {
		return Skipped{Options{Dir: dir}.rel(u.Path), diag.MaskMessage(u.Reason)}
	})
}

func (s Skipped) String() string {
	if s.Path == "." {
		return sentence(s.Reason)
	}
	return Safe(s.Path) + ": " + sentence(s.Reason)
}

// Lines writes text for a terminal or a CI log, in which users' names stay text.
type Lines struct{ w textWriter }

// NewLines returns a writer whose errors wait for Flush.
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

// NotChecked writes the first few of skipped.
func (l Lines) NotChecked(skipped []Skipped) { l.w.notChecked(skipped) }

// Flush returns the first error of any write.
func (l Lines) Flush() error { return l.w.out.Flush() }
