package report

import (
	"strings"
	"testing"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "",
		`web "a" \d+ café 東京`: `web "a" \d+ café 東京`,
		"a\x1b[2J\r\n\tb":     `a\x1b[2J\r\n\tb`,
		"a\u202eb\u2066c":     `a\u202eb\u2066c`,
		"\ufeffa\u200b\u00a0": `\ufeffa\u200b\u00a0`,
		"\u009b\u2028\x7f":    `\u009b\u2028\x7f`,
		"caf\xe9 \ufffd":      `caf\xe9 ` + "\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWriteJSONEscapesWhatATerminalWouldObeyOrHide(t *testing.T) {
	var out strings.Builder
	if err := WriteJSON(&out, "é\u202e\u009b\U000e0041<"); err != nil {
		t.Fatal(err)
	}
	if want := `"é\u202e\u009b\udb40\udc41<"` + "\n"; out.String() != want {
		t.Errorf("got %s, want %s", &out, want)
	}
}
