// Package report writes findings for people and for other programs.
package report

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// Safe returns text as one line that cannot control a terminal or hide anything. Control characters,
// bidirectional and other invisible marks, and bytes that are not UTF-8 become Go escapes such as \x1b.
func Safe(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !strconv.IsPrint(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(text[copied:i])
			out.WriteString(strings.Trim(strconv.Quote(text[i:i+size]), `"`))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Line is like Safe for a whole line of output, and also escapes commands that a CI runner would execute.
func Line(text string) string { return escapeCICommands(Safe(text)) }

// ciCommand matches what a CI runner treats as a command in a log: ::name:: at the start of a line, ##[name] anywhere.
var ciCommand = memo.Regexp(`^(\s*:)(:.*::)|(##(?:vso)?)(\[)`)

func escapeCICommands(line string) string { return ciCommand().ReplaceAllString(line, `$1$3\$2$4`) }
