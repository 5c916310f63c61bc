package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONVersion is the "version" of every JSON output. It increases only if a key changes its meaning, not when keys are
// added.
const JSONVersion = 1

// WriteJSON writes a document as every command does.
func WriteJSON(w io.Writer, document any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeInvisible(text.String()))
	return err
}

// escapeInvisible escapes the characters that are valid in a JSON string but that a terminal would interpret or hide.
func escapeInvisible(document string) string {
	var out strings.Builder
	for {
		i := strings.IndexFunc(document, func(r rune) bool { return r > '~' && !strconv.IsPrint(r) })
		if i < 0 {
			return out.String() + document
		}
		r, size := utf8.DecodeRuneInString(document[i:])
		out.WriteString(document[:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
		document = document[i+size:]
	}
}
