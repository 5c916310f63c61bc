package vars

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Value is a variable's value, ready to be shown.
type Value struct{ v any }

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
				text = strings.Trim(Value{key}.String(), `"`)
			}
			out.WriteString(separator)
			writeValue(out, text)
			out.WriteString(": ")
			writeValue(out, inner)
			separator = ", "
		}
		out.WriteByte('}')
	default:
		if number, ok := v.(float64); ok && (math.IsInf(number, 0) || math.IsNaN(number)) { // JSON has no word for these.
			v = fmt.Sprint(number)
		}
		if number, ok := v.(float64); ok && number == math.Trunc(number) { // A version such as 1.0 is not the number 1.
			v = json.Number(strconv.FormatFloat(number, 'f', 1, 64))
		}
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v) // Any other scalar can be encoded.
		out.Truncate(out.Len() - len("\n"))
	}
}

// Masked returns the value of a variable with all that looks like a secret masked.
func Masked(name string, v any) Value { return Value{mask(v, diag.IsSecretKey(name))} }

// reference is a template that only names another variable, and so gives nothing away.
var reference = memo.Regexp(`^\{\{\s*[A-Za-z_][\w.]*\s*\}\}$`)

func mask(v any, isSecret bool) any {
	text, isText := value.AsText(v)
	if _, isBool := v.(bool); isBool || v == nil || isText && (text == "" || reference().MatchString(text)) {
		return v
	}
	if _, isVault := v.(value.Vault); isVault || isSecret {
		return diag.Masked
	}
	switch v := v.(type) {
	case []any:
		return maskList(v)
	case *value.Map:
		return maskMap(v)
	}
	if masked := maskText(text); masked != text {
		return masked
	}
	return v
}

// maskList also knows a command line, in which a secret follows its option.
func maskList(items []any) []any {
	followsOption := false
	return lists.Map(items, func(item any) any {
		masked := mask(item, followsOption)
		text, _ := value.AsText(item)
		followsOption = strings.HasPrefix(text, "-") && !strings.ContainsAny(text, "= ") && diag.IsSecretKey(text)
		return masked
	})
}

// maskMap also knows an entry such as {name: DB_PASSWORD, value: ...}.
func maskMap(m *value.Map) *value.Map {
	namesSecret := false
	for _, key := range []string{"name", "key", "option"} {
		named, _ := m.Get(key)
		text, _ := value.AsText(named)
		namesSecret = namesSecret || diag.IsSecretKey(text)
	}
	masked := new(value.Map)
	for key, inner := range m.All() {
		text, _ := value.AsText(key)
		masked.Set(key, mask(inner, diag.IsSecretKey(text) || text == "key" && isOpaque(inner) || text == "value" && namesSecret))
	}
	return masked
}

// isOpaque tells a key in the sense of a secret from one in the sense of a name.
func isOpaque(v any) bool {
	const longestName = 24
	text, _ := value.AsText(v)
	return len(text) > longestName && !strings.ContainsAny(text, " {")
}

// maxSearchedLines bounds the search of one text, in which each line looks at those above it.
const maxSearchedLines = 2000

// maskText masks the secrets in a line. A text of several lines is masked whole, since a secret may run on.
func maskText(text string) string {
	file := source.NewFile("", text)
	if file.LineCount() > maxSearchedLines || strings.Contains(text, "PRIVATE KEY") {
		return diag.Masked
	}
	for n := 1; n <= file.LineCount(); n++ {
		switch {
		case diag.Secrets(file.Line(n)) == nil:
		case file.LineCount() == 1:
			return diag.Mask(text)
		default:
			return diag.Masked
		}
	}
	return text
}

// mayHoldSecret tells whether a template that reads d may give a secret away.
func mayHoldSecret(d flow.Definition) bool {
	written, _ := d.Written()
	if d.Origin == flow.AddHost { // What went into its value is no longer known.
		return strings.Contains(Value{written}.String(), "{{")
	}
	return diag.IsSecretKey(d.Name) || !reflect.DeepEqual(Masked(d.Name, written).v, written) || namesSecretKey(written)
}

// namesSecretKey finds a secret key even where its value is only a reference, which mask lets through.
func namesSecretKey(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, namesSecretKey)
	case *value.Map:
		for key, inner := range v.All() {
			if text, _ := value.AsText(key); diag.IsSecretKey(text) || namesSecretKey(inner) {
				return true
			}
		}
	}
	return false
}
