package rules

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var invalidPattern = &Rule{
	Name: "invalid-pattern",
	Doc: Doc{
		Summary: "Ansible rejects a pattern, or reads it differently from how it looks.",
		Why: "A subscript past a group's last host, an operator with no name and a bad regular expression stop the " +
			"run. A pattern with a comma is split at commas only, so in `web,db:!old` the second term matches " +
			"nothing. A slice needs a start: `web[:2]` is a glob. `web&eu` lacks a colon. It is a warning, or an " +
			"error if you name the run and the play stops or gets no hosts.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[db]
db[1:2]
-- site.yml --
- hosts: web,db:!db2
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[db]
db[1:2]
-- site.yml --
- hosts: web,db,!db2
`,
		Limits: "Unless you name the run, a subscript must be out of range in every inventory that the playbook is " +
			"paired with. A regular expression that invcheck cannot evaluate as Python does is listed as not " +
			"checked.",
		Fix: "With `--unsafe-fixes`, adds the separators or the start of the slice.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for i, play := range run.Plays {
				for _, term := range play.Terms {
					f := p.termFinding(run, i, term)
					if f == nil || names.LacksBraces(play.Play) {
						continue
					}
					f.Grounds = diag.Grounds{Certainty: patternCertainty(play), Evidence: run.Evidence}
					if f.Inventories == nil { // A malformed term is wrong with any inventory.
						f.Evidence = max(f.Evidence, min(p.EvidenceOf(run.Program), diag.Stated))
					}
					p.report(*f)
				}
			}
		}
	},
}

func (p *pass) termFinding(run *flow.Run, play int, term flow.Term) *diag.Finding {
	if term.Err == nil && !isMisread(term) {
		return nil
	}
	cause, isRefused := errors.AsType[*pattern.TermError](term.Err)
	stops := func(other *flow.Run) bool { return play >= len(other.Plays) || other.Plays[play].Err != nil }
	f := &diag.Finding{Name: term.Text, Details: lines("Ansible stops at this play")}
	switch {
	case errors.Is(term.Err, pattern.ErrSubscript) && p.HoldsOnEveryInventory(run, stops):
		f.Message = fmt.Sprintf("%q is past the last host of %q", term.Text, term.Name)
		f.Inventories = inventoryNames(run.Inventory)
	case errors.Is(term.Err, pattern.ErrSubscript) || errors.Is(term.Err, pattern.ErrUnsupported):
		return nil
	case isRefused:
		f.Message = fmt.Sprintf("%q is not a valid term: %v", term.Text, cause.Err)
	case isMisread(term):
		f = misreading(term.Term)
	default:
		return nil
	}
	f.Span = term.Span
	if f.Suggestion != "" && f.Span.Text() == f.Name {
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: f.Suggestion}}}
	}
	return f
}

var (
	openSlice                = memo.Regexp(`^(.+)\[:(\d+)\]$`)
	operatorWithoutSeparator = memo.Regexp(`^([\w.-]+)([&!;][\w.-]+)$`)
)

// isMisread reports whether a term has a syntax mistake, as opposed to a missing name.
func isMisread(term flow.Term) bool {
	return term.Hosts.Sure.Empty() && !term.Vague && misreading(term.Term) != nil
}

// misreading returns the finding for a term that Ansible misreads, or nil. The caller sets Span and Grounds.
func misreading(term pattern.Term) *diag.Finding {
	if !strings.ContainsAny(term.Name, "&!;: ") {
		return nil
	}
	if match := operatorWithoutSeparator().FindStringSubmatch(term.Name); match != nil && !term.IsRegex() {
		meant := match[1] + ":" + strings.TrimPrefix(match[2], ";")
		return &diag.Finding{
			Name:       term.Name,
			Suggestion: meant,
			Message:    fmt.Sprintf("%q is read as one name, which matches nothing", term.Name),
			Details:    lines("only a colon, a comma or a space ends a term; write %s", meant),
		}
	}
	if term.IsRegex() || !strings.ContainsAny(term.Name, ": ") {
		return nil
	}
	if match := openSlice().FindStringSubmatch(term.Name); match != nil {
		f := &diag.Finding{Name: term.Name}
		f.Message = fmt.Sprintf("%q is not a slice, because it has no start", term.Name)
		f.Suggestion = fmt.Sprintf("%s[0:%s]", match[1], match[2])
		f.Details = lines("Ansible reads it as a glob, which matches no host")
		if last, err := strconv.Atoi(match[2]); err == nil {
			size := diag.Count(last+1, "host")
			f.Details = append(f.Details, fmt.Sprintf("a slice includes its end: %s is %s", f.Suggestion, size))
		}
		return f
	}
	var parts []string
	for _, part := range pattern.Parse(term.Name) {
		parts = append(parts, part.Text)
	}
	if len(parts) < 2 {
		return nil
	}
	return &diag.Finding{
		Name:       term.Name,
		Suggestion: strings.Join(parts, ","),
		Message:    fmt.Sprintf("%q is read as one name, which matches nothing", term.Name),
		Details:    lines("a pattern with a comma is split at commas only; write %s", strings.Join(parts, ",")),
	}
}
