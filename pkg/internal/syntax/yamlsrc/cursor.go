package yamlsrc

import (
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// cursor converts yaml.v3's lines and columns to offsets. Nodes come in order, so it scans the file only once.
type cursor struct {
	text             string
	at, line, column int
	// onlyLF is set when "\n" is the only line break in the text, which allows a faster scan.
	onlyLF bool
}

func newCursor(text string) cursor {
	hasOtherBreak := strings.Contains(text, "\r") || strings.Contains(text, "\u0085") ||
		strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
	// The first line is 2 because of lineZero.
	return cursor{text: text, at: firstColumn(text), line: 2, column: 1, onlyLF: !hasOtherBreak}
}

func firstColumn(text string) int { return len(text) - len(strings.TrimPrefix(text, source.BOM)) }

func (c *cursor) offset(line, column int) int {
	for c.at > 0 && (line < c.line || line == c.line && column < c.column) {
		c.moveBack()
	}
	if c.onlyLF {
		c.skipToLine(line)
	}
	for c.at < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		if b := c.text[c.at]; ' ' <= b && b < utf8.RuneSelf {
			c.at++
			c.column++
		} else if width := breakWidth(c.text[c.at:]); width > 0 {
			c.at += width
			c.line, c.column = c.line+1, 1
		} else {
			_, width := utf8.DecodeRuneInString(c.text[c.at:])
			c.at += width
			c.column++
		}
	}
	return c.at
}

// skipToLine moves forward to the start of a later line. It requires onlyLF.
func (c *cursor) skipToLine(line int) {
	for c.line < line {
		length := strings.IndexByte(c.text[c.at:], '\n')
		if length < 0 {
			return
		}
		c.at, c.line, c.column = c.at+length+1, c.line+1, 1
	}
}

// moveBack moves to the start of the current line or, if it is already there, of the previous line.
func (c *cursor) moveBack() {
	before := c.text[:c.at]
	if c.column == 1 {
		_, width := utf8.DecodeLastRuneInString(before)
		if strings.HasSuffix(before, "\r\n") {
			width = 2
		}
		before = before[:len(before)-width]
		c.line--
	}
	c.at, c.column = firstColumn(before), 1
	if i := strings.LastIndexFunc(before, isLineBreak); i >= 0 {
		c.at = i + breakWidth(before[i:])
	}
}

// isLineBreak reports whether r is a line break in YAML 1.1.
func isLineBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// breakWidth returns the length of the line break that text starts with, or 0.
func breakWidth(text string) int {
	if strings.HasPrefix(text, "\r\n") {
		return 2
	}
	if r, width := utf8.DecodeRuneInString(text); isLineBreak(r) {
		return width
	}
	return 0
}
