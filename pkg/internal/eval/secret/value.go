package secret

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Value is a variable's value in a form that may be printed.
type Value struct {
	v        any
	isMasked bool
}

// Revealed returns v with nothing masked. It is for users who ask to see secrets.
func Revealed(v any) Value { return Value{v: v} }

// IsMasked reports whether any part of the value was masked.
func (v Value) IsMasked() bool { return v.isMasked }

// String returns the value as JSON on one line.
func (v Value) String() string {
	var out bytes.Buffer
	writeValue(&out, v.v)
	return out.String()
}

// MarshalJSON keeps the order of a mapping's keys.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

func writeValue(out *bytes.Buffer, v any) {
	switch v := v.(type) {
	case []any:
		out.WriteByte('[')
		for i, item := range v {
			if i > 0 {
				out.WriteString(", ")
			}
			writeValue(out, item)
		}
		out.WriteByte(']')
	case *value.Map:
		separator := ""
		out.WriteByte('{')
		for key, inner := range v.All() {
			text, isText := value.AsText(key)
			if !isText {
				text = strings.Trim(Revealed(key).String(), `"`)
			}
			out.WriteString(separator)
			writeValue(out, text)
			out.WriteString(": ")
			writeValue(out, inner)
			separator = ", "
		}
		out.WriteByte('}')
	default:
		switch number, isFloat := v.(float64); {
		case math.IsInf(number, 0) || math.IsNaN(number): // JSON cannot represent these.
			v = fmt.Sprint(number)
		case isFloat && number == math.Trunc(number): // A version such as 1.0 is not the number 1.
			v = json.Number(strconv.FormatFloat(number, 'f', 1, 64))
		}
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v) // Any other scalar can be encoded.
		out.Truncate(out.Len() - len("\n"))
	}
}
