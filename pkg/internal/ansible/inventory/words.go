package inventory

import (
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// piece is a line or a word, and the bytes of the file that it came from.
type piece struct {
	text       string
	start, end int
}

// sub returns text[from:to] of a piece that has no quotes or escapes.
func (p piece) sub(from, to int) piece { return piece{p.text[from:to], p.start + from, p.start + to} }

func (p piece) trim() piece {
	from := len(p.text) - len(strings.TrimLeftFunc(p.text, pyre.IsSpace))
	return p.sub(from, from+len(strings.TrimRightFunc(p.text[from:], pyre.IsSpace)))
}

// lines yields the lines of text from offset on that are not blank, split and trimmed as Python does.
func lines(text string, offset int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for start := offset; start < len(text); {
			length, width := lineEnd(text[start:])
			line := piece{text[start : start+length], start, start + length}.trim()
			if line.text != "" && !yield(line) {
				return
			}
			start += length + width
		}
	}
}

// lineEnd returns the offset and the width of the first line break.
func lineEnd(text string) (at, width int) {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c-' ' < utf8.RuneSelf-' ' { // Printable ASCII.
			continue
		}
		switch r, size := utf8.DecodeRuneInString(text[i:]); r {
		case '\n', '\r', '\v', '\f', 0x1c, 0x1d, 0x1e, 0x85, 0x2028, 0x2029:
			return i, size
		}
	}
	return len(text), 0
}

func isComment(line piece) bool { return line.text[0] == '#' || line.text[0] == ';' }

var (
	errOpenQuote     = errors.New("a quote on this host line is never closed")
	errLoneBackslash = errors.New("this host line ends in a backslash, which does not continue it")

	endsPlainWord = [256]bool{' ': true, '\t': true, '#': true, '\'': true, '"': true, '\\': true}
)

// appendWords splits a host line as a POSIX shell does, except that # starts a comment even inside a word.
// After an error, the last word is the one at fault.
func appendWords(words []piece, line piece) ([]piece, error) {
	text := line.text
	for i := 0; i < len(text) && text[i] != '#'; {
		if text[i] == ' ' || text[i] == '\t' {
			i++
			continue
		}
		start := i
		for i < len(text) && !endsPlainWord[text[i]] {
			i++
		}
		word := line.sub(start, i)
		if i < len(text) && text[i] != ' ' && text[i] != '\t' && text[i] != '#' {
			unquoted, length, err := unquote(text[start:])
			i = start + length
			if word.text, word.end = unquoted, line.start+i; err != nil {
				return append(words, word), err
			}
		}
		words = append(words, word)
	}
	return words, nil
}

// unquote reads the word that text starts with, and returns it with the number of bytes that it took.
func unquote(text string) (word string, length int, err error) {
	var out []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t' || c == '#'):
			return string(out), i, nil
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'':
			if i++; i == len(text) {
				return string(out), i, errLoneBackslash
			}
			if quote != 0 && text[i] != '"' && text[i] != '\\' {
				out = append(out, c)
			}
			out = append(out, text[i])
		default:
			out = append(out, c)
		}
	}
	if quote != 0 {
		err = errOpenQuote
	}
	return string(out), len(text), err
}
