package invcheck

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// ErrNothingToCheck is wrapped by the error that [Lint] returns when it finds neither an inventory nor a playbook.
var ErrNothingToCheck = discover.ErrNothingToCheck

// LintOptions are the arguments of `invcheck lint`. With none, the whole project is checked.
type LintOptions struct {
	// Paths are searched for inventories and playbooks.
	Paths []string
	// Sources form one inventory, as -i does.
	Sources []string
	// Playbooks are run on the inventory, as with -p.
	Playbooks []string
	// ExtraVars holds one value of -e per element.
	ExtraVars []string
}

// Report is what a check found.
type Report struct {
	// Findings includes every severity, sorted by position.
	Findings  []Finding
	Unchecked []Unchecked
	// Plays counts the plays that were found, and PlaysChecked those that were checked against an inventory.
	Plays, PlaysChecked int
}

// Severity says how sure and how harmful a finding is. A higher one is worse.
type Severity int

// The command shows warnings and errors, and fails on errors, unless told otherwise.
const (
	Note    = Severity(diag.Note)
	Warning = Severity(diag.Warning)
	Error   = Severity(diag.Error)
)

// String returns "note", "warning" or "error", and "" for any other value.
func (s Severity) String() string {
	if s < Note || s > Error {
		return ""
	}
	return diag.Severity(s).String()
}

// Finding is one problem. Secrets are masked in its text fields, which are not escaped for a terminal or HTML.
type Finding struct {
	// Rule is a name that `invcheck rules` explains.
	Rule     string
	Severity Severity
	Message  string
	Place    Place
	// Name is the group, host, pattern or file name at fault. Suggestion is its replacement, or "".
	Name, Suggestion string
	// Details give the consequence, the evidence and what to do.
	Details []string
	// Inventories lists the inventories that the finding applies to. If it is empty, it applies to any inventory.
	Inventories []string
	Related     []Related
}

// Place is a range in a file. Lines and columns count from 1, and are 0 if the finding is about the file's name.
// Columns count characters, and the end is just past the last one.
type Place struct {
	File                             string
	Line, Column, EndLine, EndColumn int
}

// Related is another place that belongs to a finding.
type Related struct {
	Place   Place
	Message string
}

// Lint returns what `invcheck lint --severity note` finds when started in dir, where "" is the working directory.
// The project's settings, suppression comments and baseline apply. An error means that the check could not run;
// a broken inventory is a finding.
func Lint(ctx context.Context, dir string, options LintOptions) (*Report, error) {
	r, err := newRequest(dir)
	if err != nil {
		return nil, err
	}
	r.Paths = options.Paths
	r.Sources = options.Sources
	r.Playbooks = options.Playbooks
	r.ExtraVars = options.ExtraVars
	r.RuleNames = rules.Names()
	r.DefaultPaths = true
	w, err := discover.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return nil, err
	}
	if _, err := outcome.Accept(""); err != nil {
		return nil, err
	}
	report := &Report{Unchecked: uncheckedOf(r.Dir, outcome.Unchecked)}
	report.Plays, report.PlaysChecked = outcome.Coverage.Plays, outcome.Coverage.PlaysChecked
	for _, f := range outcome.Findings {
		report.Findings = append(report.Findings, findingOf(r.Dir, f))
	}
	return report, nil
}

func findingOf(dir string, f diag.Finding) Finding {
	out := Finding{
		Rule: f.Rule, Severity: Severity(f.Severity), Message: diag.MaskMessage(f.Message),
		Place: placeOf(dir, f.Span),
		Name:  diag.Mask(f.Name), Suggestion: diag.Mask(f.Suggestion),
	}
	for _, detail := range f.Details {
		out.Details = append(out.Details, diag.MaskMessage(detail))
	}
	for _, path := range f.Inventories {
		out.Inventories = append(out.Inventories, relative(dir, path))
	}
	for _, related := range f.Related {
		message := diag.MaskMessage(related.Message)
		out.Related = append(out.Related, Related{Place: placeOf(dir, related.Span), Message: message})
	}
	return out
}

func placeOf(dir string, at source.Span) Place {
	from, to := at.From(), at.To()
	return Place{
		File: relative(dir, at.Path()), Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column,
	}
}
