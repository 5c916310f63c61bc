package report

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// lastLineSince turns the last line of a report into that of a report on a change. since may be nil.
func lastLineSince(line string, since *diag.Since) string {
	if since == nil {
		return line
	}
	const fullID, shortID = 40, 10
	revision := since.Revision
	if len(revision) >= fullID && strings.Trim(revision, "0123456789abcdef") == "" {
		revision = revision[:shortID]
	}
	line = fmt.Sprintf("new since %s: %s", Safe(revision), line)
	if n := since.Older; n > 0 {
		line += fmt.Sprintf("; %s not shown (`%s` lists %s)",
			diag.Count(n, "older finding"), Safe(since.Command), diag.Agree(n, "it", "them"))
	}
	return line
}
