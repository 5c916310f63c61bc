package inventory

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// jsonWriter formats JSON as ansible-inventory does. encoding/json cannot write 1.0 or Infinity, and does not stream.
type jsonWriter struct {
	w     io.Writer
	buf   []byte
	depth int
	// empty is set until the innermost open list or object has an item.
	empty bool
	err   error
}

const flushAt = 60 << 10

func newJSONWriter(w io.Writer) *jsonWriter {
	return &jsonWriter{w: w, buf: make([]byte, 0, flushAt+4<<10)}
}

func (j *jsonWriter) flush() {
	if j.err == nil {
		_, j.err = j.w.Write(j.buf)
	}
	j.buf = j.buf[:0]
}

func (j *jsonWriter) finish() error {
	j.buf = append(j.buf, '\n')
	j.flush()
	return j.err
}

func (j *jsonWriter) open(bracket byte) {
	j.buf = append(j.buf, bracket)
	j.depth, j.empty = j.depth+1, true
}

func (j *jsonWriter) close(bracket byte) {
	if j.depth--; !j.empty {
		j.newLine()
	}
	j.buf, j.empty = append(j.buf, bracket), false
}

func (j *jsonWriter) item() {
	if len(j.buf) >= flushAt {
		j.flush()
	}
	if !j.empty {
		j.buf = append(j.buf, ',')
	}
	j.empty = false
	j.newLine()
}

func (j *jsonWriter) newLine() {
	j.buf = append(j.buf, '\n')
	for range j.depth {
		j.buf = append(j.buf, "    "...)
	}
}

func (j *jsonWriter) key(name string) {
	j.item()
	j.text(name)
	j.buf = append(j.buf, ": "...)
}

// text writes a string. Bytes that are not UTF-8 become "?", as in Ansible, and no control character reaches a
// terminal.
func (j *jsonWriter) text(s string) {
	buf, done := append(j.buf, '"'), 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		buf = append(buf, s[done:i]...)
		switch short := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case short >= 0:
			buf = append(buf, '\\', `"\bfnrt`[short])
		case r < 0xa0:
			buf = fmt.Appendf(buf, `\u%04x`, r)
		case size == 1:
			buf = append(buf, '?')
		default:
			buf = append(buf, s[i:i+size]...)
		}
		i += size
		done = i
	}
	j.buf = append(append(buf, s[done:]...), '"')
}

func (j *jsonWriter) value(v any) {
	switch v := v.(type) {
	case string:
		j.text(v)
	case int64:
		j.buf = strconv.AppendInt(j.buf, v, 10)
	case value.Timestamp:
		j.text(string(v))
	case value.Unsafe:
		j.wrapped("__ansible_unsafe", string(v))
	case value.Vault:
		j.wrapped("__ansible_vault", string(v))
	case []any:
		j.open('[')
		for _, item := range v {
			j.item()
			j.value(item)
		}
		j.close(']')
	case *value.Map:
		vars := mapVars(v)
		slices.SortStableFunc(vars, func(a, b Var) int { return strings.Compare(a.Name, b.Name) })
		writeVars(j, vars)
	default:
		j.buf = append(j.buf, keyText(v)...)
	}
}

func (j *jsonWriter) wrapped(key, text string) {
	j.open('{')
	j.key(key)
	j.text(text)
	j.close('}')
}

// mapVars returns a mapping's entries as variables with no place.
func mapVars(m *value.Map) []Var {
	vars := make([]Var, 0, m.Len())
	for key, v := range m.All() {
		vars = append(vars, Var{Name: keyText(key), Value: v})
	}
	return vars
}

// keyText returns a scalar as JSON writes it, without quotes.
func keyText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case nil:
		return "null"
	case float64:
		return floatText(v)
	}
	return fmt.Sprint(v)
}
