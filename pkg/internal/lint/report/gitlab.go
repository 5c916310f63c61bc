package report

import (
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var gitLabSeverities = [...]string{diag.Note: "info", diag.Warning: "minor", diag.Error: "major"}

// gitLabIssue is an entry of a Code Quality report. Of those with the same fingerprint, GitLab shows one.
type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func gitLabIssuesOf(r *diag.Result, o Options) []gitLabIssue {
	issues := make([]gitLabIssue, len(r.Findings))
	for i, fingerprint := range diag.Fingerprints(o.Dir, r.Findings) {
		f := r.Findings[i]
		issues[i] = gitLabIssue{
			Description: strings.ReplaceAll(o.paragraph(f), "\n", "; "),
			CheckName:   f.Rule,
			Fingerprint: fingerprint,
			Severity:    gitLabSeverities[f.Severity],
		}
		issues[i].Location.Path = o.rel(f.Span.Path())
		issues[i].Location.Lines.Begin = max(f.Span.From().Line, 1)
	}
	return issues
}
