package inventory

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (p *literalParser) number() (operand, bool) {
	prefixed := len(p.rest) > 1 && p.rest[0] == '0' && strings.IndexByte("xXoObB", p.rest[1]) >= 0
	end := 0
	for ; end < len(p.rest); end++ {
		c := p.rest[end]
		exponentSign := (c == '+' || c == '-') && !prefixed && p.rest[end-1]|0x20 == 'e'
		if !isAlphanumeric(c) && c != '_' && c != '.' && !exponentSign {
			break
		}
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	if prefixed || !strings.ContainsAny(text, ".eEjJ") {
		n, ok := parseInteger(text, prefixed)
		return operand{value: n, bare: true}, ok
	}
	imaginary := text[end-1]|0x20 == 'j'
	if imaginary {
		text = text[:end-1]
	}
	f, ok := parseFloat(text)
	if imaginary {
		return operand{value: complexPart(f) + "j", bare: true, imaginary: true, number: f}, ok
	}
	return operand{value: f, bare: true}, ok
}

func parseInteger(text string, prefixed bool) (any, bool) {
	if !prefixed && text[0] == '0' && strings.Trim(text, "0_") != "" || len(text) > value.MaxDigits {
		return nil, false
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n, true
	}
	return new(big.Int).SetString(text, 0)
}

func parseFloat(text string) (float64, bool) {
	if strings.Count(text, ".") > 1 { // An address or a version, the common case.
		return 0, false
	}
	text, ok := withoutUnderscores(text)
	f, err := strconv.ParseFloat(text, 64)
	return f, ok && (err == nil || math.IsInf(f, 0))
}

// withoutUnderscores removes the underscores of a number. Python allows them between digits only.
func withoutUnderscores(text string) (string, bool) {
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !isDigit(text[i-1]) || !isDigit(text[i+1])) {
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

// pythonInt reads text as Python's int() does.
func pythonInt(text string) (int64, bool) {
	text, ok := withoutUnderscores(strings.TrimSpace(text))
	n, err := strconv.ParseInt(text, 10, 64)
	return n, ok && err == nil
}

func toFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	return 0, false
}

func negate(x operand) any {
	switch v := x.value.(type) {
	case int64:
		return -v
	case float64:
		return -v
	case *big.Int:
		return new(big.Int).Neg(v)
	}
	return complexText(math.Copysign(0, -1), -x.number)
}

// complexText is Python's text for a complex number, which is all that Ansible keeps of one.
func complexText(real, imaginary float64) string {
	if real == 0 && !math.Signbit(real) {
		return complexPart(imaginary) + "j"
	}
	sign := "+"
	if math.Signbit(imaginary) {
		sign = ""
	}
	return "(" + complexPart(real) + sign + complexPart(imaginary) + "j)"
}

func complexPart(f float64) string { return strings.TrimSuffix(floatText(f), ".0") }

// floatText writes f as Python's json module does.
func floatText(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// strings reads quoted texts that follow one another, and joins them.
func (p *literalParser) strings() (operand, bool) {
	var joined []byte
	count, binaries := 0, 0
	for ; !p.take(""); count++ {
		open := strings.IndexAny(p.rest[:min(len(p.rest), 3)], `'"`)
		if open < 0 {
			break
		}
		prefix := strings.ToLower(p.rest[:open])
		if !slices.Contains([]string{"", "u", "r", "b", "rb", "br"}, prefix) {
			break
		}
		p.rest = p.rest[open:]
		binary := strings.Contains(prefix, "b")
		var ok bool
		if joined, ok = p.quoted(joined, strings.Contains(prefix, "r"), binary); !ok {
			return operand{}, false
		}
		if binary {
			binaries++
		}
	}
	if count == 0 || binaries != 0 && binaries != count {
		return operand{}, false
	}
	return operand{value: string(joined)}, true
}

// quoted appends the content of the next quoted text to out.
func (p *literalParser) quoted(out []byte, raw, binary bool) ([]byte, bool) {
	quote := p.rest[:1]
	if len(p.rest) >= 3 && p.rest[1] == quote[0] && p.rest[2] == quote[0] {
		quote = p.rest[:3]
	}
	for p.rest = p.rest[len(quote):]; !strings.HasPrefix(p.rest, quote); {
		ok := true
		switch {
		case len(p.rest) < 2 || p.rest[0] == 0 || binary && p.rest[0] >= utf8.RuneSelf:
			return nil, false
		case p.rest[0] != '\\':
			out, p.rest = append(out, p.rest[0]), p.rest[1:]
		case raw:
			out, p.rest = append(out, p.rest[:2]...), p.rest[2:]
		default:
			out, ok = p.escape(out, binary)
		}
		if !ok {
			return nil, false
		}
	}
	p.rest = p.rest[len(quote):]
	return out, true
}

// escape appends what a backslash and the text after it stand for. Python keeps an unknown escape as it is.
func (p *literalParser) escape(out []byte, binary bool) ([]byte, bool) {
	c := p.rest[1]
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		p.rest = p.rest[2:]
		return append(out, "\\'\"\a\b\f\n\r\t\v"[i]), true
	}
	start, base := 2, 16
	var end int
	switch {
	case c == 'x':
		end = 4
	case c == 'u' && !binary:
		end = 6
	case c == 'U' && !binary:
		end = 10
	case c == 'N' && !binary: // A character by its Unicode name: the value is left as text.
		return nil, false
	case '0' <= c && c <= '7':
		start, base = 1, 8
		end = min(4, len(p.rest)-len(strings.TrimLeft(p.rest[1:], "01234567")))
	default:
		p.rest = p.rest[1:]
		return append(out, '\\'), true
	}
	if end > len(p.rest) {
		return nil, false
	}
	code, err := strconv.ParseUint(p.rest[start:end], base, 32)
	p.rest = p.rest[end:]
	if binary {
		return append(out, byte(code)), err == nil
	}
	return utf8.AppendRune(out, rune(code)), err == nil && code <= utf8.MaxRune
}
