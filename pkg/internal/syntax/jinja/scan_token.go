package jinja

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota // of the text
	tokenClose
	tokenName
	tokenOperator
	tokenString
	tokenInteger
	tokenFloat
)

type token struct {
	kind tokenKind
	span
	// text is as written, so a string, with its quotes, never equals a keyword. It is empty for tokenClose.
	text string
	mark byte // of tokenClose
}

func (p *parser) next() {
	p.lastEnd = p.tok.end
	p.tokens++
	start := p.skipSpace(p.pos)
	if p.tagKind != noTag && p.brackets == 0 {
		if end, mark, ok := p.closerAt(start); ok {
			p.tok = token{kind: tokenClose, span: span{start, end}, mark: mark}
			return
		}
	}
	kind, length := p.scanToken(start)
	p.pos = start + length
	p.tok = token{kind: kind, span: span{start, p.pos}, text: p.text[start:p.pos]}
}

// peek returns the text of the token after the current one.
func (p *parser) peek() string {
	ahead := *p
	ahead.next()
	return ahead.tok.text
}

func (p *parser) scanToken(start int) (kind tokenKind, length int) {
	rest := p.text[start:]
	if rest == "" {
		return tokenEnd, 0
	}
	switch c := rest[0]; c {
	case '\'', '"':
		return tokenString, stringLength(rest, start)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return scanNumber(rest, start > 0 && p.text[start-1] == '.')
	case '(', '[', '{':
		p.brackets++
		return tokenOperator, 1
	case ')', ']', '}':
		p.brackets--
		return tokenOperator, 1
	case '+', '-', '%', '~', '.', ':', '|', ',':
		return tokenOperator, 1
	case '*', '/', '=', '<', '>', '!':
		switch rest[:min(2, len(rest))] {
		case "**", "//", "==", "<=", ">=", "!=":
			return tokenOperator, 2
		}
		return tokenOperator, 1
	}
	if length = nameLength(rest); length == 0 {
		fail(start, "this character is not allowed in an expression")
	}
	return tokenName, length
}

func nameLength(rest string) int {
	for i, r := range rest {
		isWord := isASCIIWord(r) ||
			r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc)
		if !isWord {
			return i
		}
	}
	return len(rest)
}

func isASCIIWord(r rune) bool {
	return 'a' <= r && r <= 'z' || r == '_' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func stringLength(rest string, start int) int {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return i + 1
		}
	}
	fail(start, "this string is never closed")
	return 0
}

var (
	floatSyntax   = memo.Regexp(`^\d(?:_?\d)*(?:(?:\.\d(?:_?\d)*)?[eE][-+]?\d(?:_?\d)*|\.\d(?:_?\d)*)`)
	integerSyntax = memo.Regexp(`^(?i:0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*)`)
)

// scanNumber reads no float after a dot, so that x.0.1 is two indexes.
func scanNumber(rest string, afterDot bool) (kind tokenKind, length int) {
	after := strings.TrimLeft(rest, "0123456789")
	length = len(rest) - len(after)
	if (length == 1 || rest[0] != '0') && (after == "" || after[0] != '.' && !isASCIIWord(rune(after[0]))) {
		return tokenInteger, length
	}
	if !afterDot {
		if text := floatSyntax().FindString(rest); text != "" {
			return tokenFloat, len(text)
		}
	}
	return tokenInteger, len(integerSyntax().FindString(rest))
}

func (t token) number() any {
	digits := strings.ReplaceAll(t.text, "_", "")
	if t.kind == tokenFloat {
		f, _ := strconv.ParseFloat(digits, 64) // out of range is infinity, as in Python
		return f
	}
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return n
	}
	if len(digits) > value.MaxDigits {
		fail(t.start, "this number is too long")
	}
	n, _ := new(big.Int).SetString(digits, 0)
	return n
}

func (p *parser) stringValue() string {
	text := withUnixNewlines(p.tok.text[1 : len(p.tok.text)-1])
	if p.plainBackslashes && p.tagKind != blockTag || !strings.Contains(text, `\`) {
		return text
	}
	var decoded strings.Builder
	for {
		plain, escape, found := strings.Cut(text, `\`)
		decoded.WriteString(plain)
		if !found {
			return decoded.String()
		}
		meaning, length := unescape(escape, p.tok.start)
		decoded.WriteString(meaning)
		text = escape[length:]
	}
}

// unescape reads what follows a backslash, as Python does.
func unescape(escape string, offset int) (meaning string, length int) {
	switch c := escape[0]; c {
	case '\n':
		return "", 1
	case '\\', '\'', '"':
		return escape[:1], 1
	case '0', '1', '2', '3', '4', '5', '6', '7':
		digits := escape[:min(3, len(escape))]
		length = len(digits) - len(strings.TrimLeft(digits, "01234567"))
		code, _ := strconv.ParseInt(digits[:length], 8, 32)
		return string(rune(code)), length
	case 'a', 'b', 'f', 'n', 'r', 't', 'v':
		i := strings.IndexByte("abfnrtv", c)
		return "\a\b\f\n\r\t\v"[i : i+1], 1
	case 'x', 'u', 'U':
		length = 1 + 2<<strings.IndexByte("xuU", c)
		code, err := strconv.ParseUint(escape[1:min(length, len(escape))], 16, 32)
		if err != nil || length > len(escape) || code > unicode.MaxRune {
			fail(offset, "this string has an incomplete escape")
		}
		return string(rune(code)), length
	}
	return `\`, 0
}

func (p *parser) accept(text string) bool {
	if p.tok.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(strconv.Quote(text))
	}
}

func (p *parser) expected(what string) {
	if p.tok.kind == tokenEnd && p.tagKind != noTag {
		fail(p.tag.start, "this tag is never closed")
	}
	fail(p.tok.start, "expected "+what)
}

func (p *parser) name() string {
	if p.tok.kind != tokenName {
		p.expected("a name")
	}
	name := p.tok.text
	p.next()
	return name
}
