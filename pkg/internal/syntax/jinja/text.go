package jinja

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Str returns Python's str() of a forced value, or false if any of it is not known.
func Str(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case value.Unsafe:
		return string(v), true
	case value.Timestamp:
		return strings.Replace(string(v), "T", " ", 1), true
	}
	var b strings.Builder
	if !writeRepr(&b, v) {
		return "", false
	}
	return b.String(), true
}

func writeRepr(b *strings.Builder, v any) (known bool) {
	known = true
	switch v := v.(type) {
	case nil:
		b.WriteString("None")
	case bool:
		b.WriteString([...]string{False: "False", True: "True"}[TruthOf(v)])
	case int64, *big.Int:
		fmt.Fprint(b, v)
	case float64:
		b.WriteString(floatRepr(v))
	case string:
		writeQuoted(b, v)
	case value.Unsafe:
		writeQuoted(b, string(v))
	case []any:
		return writeItems(b, "[", v, "]")
	case tuple:
		if len(v) == 1 {
			return writeItems(b, "(", v, ",)")
		}
		return writeItems(b, "(", v, ")")
	case *value.Map:
		b.WriteByte('{')
		separator := ""
		for key, item := range v.All() {
			b.WriteString(separator)
			known = known && writeRepr(b, key)
			b.WriteString(": ")
			known, separator = known && writeRepr(b, item), ", "
		}
		b.WriteByte('}')
	default:
		return false
	}
	return known
}

func writeItems(b *strings.Builder, start string, items []any, end string) (known bool) {
	b.WriteString(start)
	for i, item := range items {
		if i > 0 {
			b.WriteString(", ")
		}
		if !writeRepr(b, item) {
			return false
		}
	}
	b.WriteString(end)
	return true
}

func floatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0) || math.IsNaN(f):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func writeQuoted(b *strings.Builder, s string) {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	b.WriteRune(quote)
	for _, r := range s {
		switch {
		case r == quote || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r > unicode.MaxLatin1 || r == '\n' || r == '\r' || r == '\t':
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			fmt.Fprintf(b, `\x%02x`, r)
		}
	}
	b.WriteRune(quote)
}

// text builds a string in which some parts may be unknown.
type text struct {
	parts []string // those that are followed by unknown text
	last  []byte
}

func (t *text) add(s string) { t.last = append(t.last, s...) }

func (t *text) addUnknown() {
	if len(t.last) > 0 || t.parts == nil {
		t.parts, t.last = append(t.parts, string(t.last)), t.last[:0]
	}
}

func (t *text) value() any {
	switch {
	case t.parts == nil:
		return string(t.last)
	case len(t.parts) == 1 && t.parts[0] == "" && len(t.last) == 0:
		return Unknown{}
	}
	return Unknown{Parts: append(t.parts, string(t.last))}
}

// write adds str(v) to t.
func (c *call) write(t *text, v any) { c.writeAs(t, v, true) }

func (c *call) writeAs(t *text, v any, keepsTuples bool) {
	if _, plain := v.(string); !plain {
		v, _ = c.forceDeep(v, keepsTuples, func(u Undefined) { c.note(u) })
	}
	if s, ok := Str(v); ok && c.spendOnText(len(s)) {
		t.add(s)
		return
	}
	u, _ := v.(Unknown)
	if u.Parts == nil || !c.spend(len(u.Parts)+u.minLength()/bytesPerStep) {
		t.addUnknown()
		return
	}
	for i, part := range u.Parts {
		if i > 0 {
			t.addUnknown()
		}
		t.add(part)
	}
}

func (u Unknown) minLength() int {
	length := 0
	for _, part := range u.Parts {
		length += len(part)
	}
	return length
}

// equals returns False if the known parts of u cannot match other.
func (u Unknown) equals(other any) Truth {
	if len(u.Parts) < 2 || isUnknown(other) {
		return Maybe
	}
	rest, isString := other.(string)
	rest, fits := strings.CutPrefix(rest, u.Parts[0])
	last := len(u.Parts) - 1
	for i := 1; i < last && fits; i++ {
		_, rest, fits = strings.Cut(rest, u.Parts[i])
	}
	return TruthOf(isString && fits && strings.HasSuffix(rest, u.Parts[last])).And(Maybe)
}
