package check

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// Workspace returns the workspace that was checked.
func (o *Outcome) Workspace() *discover.Workspace { return o.workspace }

// Admit gives severities to findings that were made outside the check, applies the suppression comments and the
// settings, and returns those that remain. A comment that covers one is no longer reported as unused.
func (o *Outcome) Admit(findings []diag.Finding) []diag.Finding {
	if len(findings) == 0 {
		return nil
	}
	for i := range findings {
		f := &findings[i]
		f.Severity = severityOf(f.Grounds)
		for j := range f.Folded {
			f.Folded[j].Severity = severityOf(f.Folded[j].Grounds)
		}
	}
	extra := *o
	extra.Findings = findings
	files := extra.files()
	for _, f := range findings {
		if !f.Span.IsName() {
			files = append(files, f.Span.File)
		}
	}
	stillUnused := map[source.Span]bool{}
	extra.Findings = lists.Keep(suppress(findings, files, rules.Names(), nil), func(f diag.Finding) bool {
		stillUnused[f.Span] = stillUnused[f.Span] || f.Rule == suppressionRule
		return f.Rule != suppressionRule
	})
	o.Findings = slices.DeleteFunc(slices.Clone(o.Findings), func(f diag.Finding) bool {
		return f.Rule == suppressionRule && !stillUnused[f.Span]
	})
	extra.applySettings()
	return extra.Findings
}
