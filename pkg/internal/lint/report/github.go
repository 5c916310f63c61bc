package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var (
	gitHubCommands = [...]string{diag.Note: "notice", diag.Warning: "warning", diag.Error: "error"}
	// Safe has already escaped all line breaks but those that paragraph adds.
	gitHubMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	gitHubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeGitHub writes workflow commands, which GitHub Actions turns into annotations.
// GitHub shows only a step's first ten of each severity, so the findings that the text report hides come last.
func writeGitHub(out *bufio.Writer, r *diag.Result, o Options) {
	findings := o.Folding.fold(r.Findings)
	for _, f := range mostSevereFirst(slices.Concat(findings.shown, findings.hidden)) {
		properties := "file=" + gitHubProperty.Replace(Safe(o.rel(f.Span.Path())))
		switch from, to := f.Span.From(), f.Span.To(); from.Line {
		case 0:
		case to.Line:
			properties += fmt.Sprintf(",line=%d,col=%d,endColumn=%d", from.Line, from.Column, to.Column)
		default: // Columns are allowed only within one line.
			properties += fmt.Sprintf(",line=%d,endLine=%d", from.Line, to.Line)
		}
		// The job's log shows only the message, so the message repeats the position.
		message := gitHubMessage.Replace(o.place(f.Span) + ": " + o.paragraph(f))
		fmt.Fprintf(out, "::%s %s,title=%s (%s)::%s\n",
			gitHubCommands[f.Severity], properties, toolName, f.Rule, message)
	}
	o.Color = false
	textWriter{out, o}.footer(r)
}
