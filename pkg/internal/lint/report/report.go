package report

import (
	"bufio"
	"io"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

const toolName = "invcheck"

// Format is the name of a report format. The names are part of the public interface.
type Format string

const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
	GitLab Format = "gitlab"
	JUnit  Format = "junit"
)

// Formats returns the names of all formats. The first is the default.
func Formats() []string {
	return []string{string(Text), string(JSON), string(SARIF), string(GitHub), string(GitLab), string(JUnit)}
}

// Options are what a report needs besides the findings.
type Options struct {
	// Dir is the folder from which paths are shown.
	Dir string
	// Color adds terminal colours to the text format.
	Color   bool
	Version string
	Rules   []RuleHelp
	// Folding shortens the text format, and orders the annotations.
	Folding Folding
	// FixHint, if set, returns the command that applies a finding's fix, or "". The text format shows it.
	FixHint func(diag.Finding) string
}

// RuleHelp explains a rule in the reports that have room for it.
type RuleHelp struct{ Name, Summary, Markdown string }

// Write reports r's findings in the order given. The same input gives the same bytes.
func Write(w io.Writer, format Format, r *diag.Result, o Options) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		writeText(out, r, o)
	case GitHub:
		writeGitHub(out, r, o)
	case JSON:
		err = WriteJSON(out, jsonReportOf(r, o))
	case SARIF:
		err = WriteJSON(out, sarifLogOf(r, o))
	case GitLab:
		err = WriteJSON(out, gitLabIssuesOf(r, o))
	case JUnit:
		err = writeJUnit(out, r, o)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// rel returns path relative to Dir, or "." for an empty path.
func (o Options) rel(path string) string {
	if path == "" {
		return "."
	}
	return source.Rel(o.Dir, path)
}

// place returns path:line:column, or the path alone for a file's name.
func (o Options) place(span source.Span) string {
	if span.Path() == "" {
		return o.rel("")
	}
	return Safe(span.Label(o.Dir))
}

// publicFix returns f's fix, unless its new text would reveal a secret. A masked fix would corrupt the file.
func publicFix(f diag.Finding) *diag.Fix {
	if f.Fix == nil || slices.ContainsFunc(f.Fix.Edits, func(e diag.Edit) bool { return diag.Mask(e.Text) != e.Text }) {
		return nil
	}
	return f.Fix
}
