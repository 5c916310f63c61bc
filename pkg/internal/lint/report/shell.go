package report

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

var needsNoQuotes = memo.Regexp(`^[\pL\pN_./,:@+-]+$`)

// ShellWord returns text as one word for a POSIX shell.
func ShellWord(text string) string {
	if needsNoQuotes().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
