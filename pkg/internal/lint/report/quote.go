package report

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const (
	ellipsis = "..."
	tab      = "    "
	// maxQuoted is how many characters of a line are shown.
	maxQuoted = 110
	// maxBefore is how many characters may precede the carets in a longer line.
	maxBefore = 40
	// maxQuotedColumn ends the part of a line that is searched for secrets, and so the part that may be quoted.
	maxQuotedColumn = 4096
)

// quotation is a part of a line, and where its carets go, in terminal columns.
type quotation struct {
	line          int
	text          string
	indent, width int
}

// cell is one character as it is shown, or one masked secret.
type cell struct {
	text string
	// end is the offset in the line just past the cell's source text.
	end int
}

// Excerpt returns the part of a line around the name at span, safe to print and with values masked, or "".
func Excerpt(span source.Span) string {
	q, _ := quote(span, span.Text())
	return strings.TrimSpace(q.text)
}

// quote returns the part of span's first line around the span. name is the name at fault.
func quote(span source.Span, name string) (quotation, bool) {
	from := span.From()
	if from.Line == 0 || from.Column > maxQuotedColumn {
		return quotation{}, false
	}
	line := span.File.Line(from.Line)
	if strings.HasPrefix(line.Text(), source.BOM) && from.Line == 1 {
		line.Start += len(source.BOM)
	}
	line.End = min(line.End, span.Start+maxQuotedColumn)
	if strings.TrimSpace(line.Text()) == "" {
		return quotation{}, false
	}
	cells := cellsOf(line.Text(), diag.HiddenInQuote(line, span, name))
	first, last := cellAt(cells, span.Start-line.Start), cellAt(cells, span.End-1-line.Start)
	low := max(0, min(first-maxBefore, len(cells)-maxQuoted))
	high := min(len(cells), low+maxQuoted)
	q := quotation{line: from.Line, text: joined(cells[low:high])}
	q.indent = columns(joined(cells[low:first]))
	q.width = max(1, columns(joined(cells[first:min(max(first, last)+1, high)])))
	if low > 0 {
		q.text, q.indent = ellipsis+q.text, q.indent+len(ellipsis)
	}
	if high < len(cells) {
		q.text += ellipsis
	}
	return q, true
}

func cellsOf(text string, secrets []diag.Range) []cell {
	var cells []cell
	for at := 0; at < len(text); at = cells[len(cells)-1].end {
		_, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case len(secrets) > 0 && at >= secrets[0].Start:
			cells, secrets = append(cells, cell{diag.Masked, secrets[0].End}), secrets[1:]
		case text[at] == '\t':
			cells = append(cells, cell{tab, at + size})
		default:
			cells = append(cells, cell{Safe(text[at : at+size]), at + size})
		}
	}
	return cells
}

// cellAt returns the index of the cell that holds offset, or len(cells) past the end.
func cellAt(cells []cell, offset int) int {
	i, _ := slices.BinarySearchFunc(cells, offset+1, func(c cell, end int) int { return c.end - end })
	return i
}

func joined(cells []cell) string {
	return strings.Join(lists.Map(cells, func(c cell) string { return c.text }), "")
}

// columns returns how wide a terminal draws text.
func columns(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
