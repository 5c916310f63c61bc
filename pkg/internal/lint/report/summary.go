package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

// maxSummary is a little under the 1 MiB above which GitHub drops a step's whole summary.
const maxSummary = 1_000_000

// WriteSummary writes the whole report as Markdown, the most severe findings first, for the summary of a CI step.
// Text from the project goes in indented code blocks, which no content can close.
func WriteSummary(w io.Writer, r *diag.Result, o Options) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s: %s\n", toolName, lastLine(r))
	left := 0
	add := func(text string) {
		text = "\n    " + strings.ReplaceAll(text, "\n", "\n      ") + "\n"
		if left > 0 || out.Len()+len(text) > maxSummary {
			left++
		} else {
			out.WriteString(text)
		}
	}
	for _, f := range mostSevereFirst(r.Findings) {
		head := fmt.Sprintf("%s: %s: %s [%s]", o.place(f.Span), f.Severity, sentence(f.Message), f.Rule)
		add(strings.Join(append([]string{head}, o.explanation(f, maxListedPlaces)...), "\n"))
	}
	for _, s := range SkippedOf(o.Dir, r.Unchecked) {
		add("not checked: " + s.String())
	}
	if left > 0 {
		fmt.Fprintf(&out, "\nThere is no room for %d more; `--format json` lists them all.\n", left)
	}
	_, err := io.WriteString(w, out.String()+"\n")
	return err
}
