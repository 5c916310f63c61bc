package yamlsrc

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Span returns a scalar's text inside any quotes, or the first token of a collection.
func (n *Node) Span() source.Span {
	switch {
	case n == nil:
		return source.Span{}
	case n.Kind == Scalar:
		return n.SpanOf(0, len(n.Text))
	}
	start := n.contentStart()
	if n.Kind == List || n.style == Flow {
		return n.doc.file.Span(start, min(start+1, len(n.doc.file.Text)))
	}
	line := restOfLine(n.doc.file, start)
	key, _, _ := strings.Cut(line.Text(), ": ")
	line.End = start + len(strings.TrimSuffix(key, ":"))
	return line
}

// SpanOf returns the bytes of the file that Text[start:end] was decoded from. A space that comes from a folded line
// break maps to part of the white space around that break.
func (n *Node) SpanOf(start, end int) source.Span {
	if n == nil || n.Kind != Scalar {
		return n.Span()
	}
	end = min(max(end, 0), len(n.Text))
	start = min(max(start, 0), end)
	if n.flags&isExpanded != 0 {
		return n.expandedSpanOf(start, end)
	}
	file, at := n.doc.file, n.textStart()
	if head := n.Text[:end]; strings.HasPrefix(file.Text[at:], head) &&
		(n.style == Plain || !strings.ContainsAny(head, `\'`)) {
		return file.Span(at+start, at+end)
	}
	span := file.Span(at, at)
	for i, r := range n.Text[:end] {
		from, to := n.locate(r, span.End)
		span.End = to
		if i < start {
			span.Start = to
		} else if i == start {
			span.Start = from
		}
	}
	return span
}

// locate returns the bytes, at or after offset at, that the next character of the text was decoded from.
func (n *Node) locate(want rune, at int) (from, to int) {
	text := n.doc.file.Text
	for at < len(text) {
		got, width := n.character(text[at:])
		switch {
		case got != nothing && isBlank(got) == isBlank(want):
			return at, at + width
		case got != nothing && isBlank(want):
			return at, at
		}
		at += width
	}
	return at, at
}

// nothing is the result of decoding an escaped line break.
const nothing rune = -1

// character decodes the character that written starts with, in n's style.
func (n *Node) character(written string) (r rune, width int) {
	switch {
	case n.style == DoubleQuoted && written[0] == '\\' && len(written) > 1:
		return unescape(written)
	case n.style == SingleQuoted && strings.HasPrefix(written, "''"):
		return '\'', 2
	case strings.HasPrefix(written, "\r\n"):
		return '\n', 2
	}
	return utf8.DecodeRuneInString(written)
}

// unescape returns the length of an escape sequence. The character is only accurate enough for isBlank.
func unescape(written string) (r rune, width int) {
	switch written[1] {
	case 'n', 'r', 't', 'N', 'L', 'P':
		return ' ', 2
	case 'x':
		width = 4
	case 'u':
		width = 6
	case 'U':
		width = 10
	default:
		if width := breakWidth(written[1:]); width > 0 {
			return nothing, len(written) - len(strings.TrimLeft(written[1+width:], " \t"))
		}
		return rune(written[1]), 2
	}
	width = min(width, len(written))
	code, _ := strconv.ParseInt(written[2:width], 16, 32) // The parser has checked the digits.
	if rest := written[width:]; utf16.IsSurrogate(rune(code)) && len(rest) >= 6 && strings.HasPrefix(rest, `\u`) {
		if low, _ := strconv.ParseInt(rest[2:6], 16, 32); utf16.DecodeRune(rune(code), rune(low)) != utf8.RuneError {
			width += 6
		}
	}
	return rune(code), width
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isBlank(r rune) bool { return r == ' ' || r == '\t' || isLineBreak(r) }

// contentStart returns the offset of the first byte after any tag and anchor.
func (n *Node) contentStart() int {
	text := n.doc.file.Text
	rest := text[n.start:]
	isEmpty := n.Kind == Scalar && n.style == Plain && n.Text == ""
	if isEmpty || n.Kind != Scalar && n.flags&hasProperties == 0 {
		return int(n.start)
	}
	for rest != "" {
		switch rest[0] {
		case '!':
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !isBlank(r) })
		case '&':
			rest = strings.TrimLeft(rest[1:], anchorCharacters)
		case '#':
			rest = rest[lineLength(rest):]
		default:
			return len(text) - len(rest)
		}
		rest = strings.TrimLeftFunc(rest, isBlank)
	}
	return len(text)
}

const anchorCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// textStart returns the offset at which a scalar's text begins.
func (n *Node) textStart() int {
	text, at := n.doc.file.Text, n.contentStart()
	switch n.style {
	case SingleQuoted, DoubleQuoted:
		return min(at+1, len(text))
	case Block:
		at += lineLength(text[at:])
		if strings.TrimFunc(n.Text, isBlank) == "" {
			return at
		}
		at += breakWidth(text[at:])
		return at + max(indentation(text[at:])-indentation(n.Text), 0)
	}
	return at
}

func indentation(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

func lineLength(text string) int {
	if i := strings.IndexFunc(text, isLineBreak); i >= 0 {
		return i
	}
	return len(text)
}

func restOfLine(f *source.File, start int) source.Span {
	rest := f.Text[start:]
	return f.Span(start, start+len(strings.TrimRight(rest[:lineLength(rest)], " \t")))
}

func trimmedLine(f *source.File, n int) source.Span {
	line := f.Line(n)
	line.Start += indentation(line.Text())
	return line
}
