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
		Summary: "Ansible stops at a pattern, or reads it as something else than it seems to say.",
		Why: "A subscript past a group's last host, an operator with no name and a bad regular expression stop the run. A pattern " +
			"with a comma is split at commas only, so in `web,db:!old` the second term matches nothing. A slice needs its start: " +
			"`web[:2]` is a glob. `web&eu` lacks its colon. It is certain for the run if the play stops or gets no host.",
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
		Limits: "Unless you name the run, a subscript must be out of range in every inventory that the playbook is paired with. A regular " +
			"expression that cannot be evaluated as Python would is listed as unchecked.",
		Fix: "With `--unsafe-fixes`, puts in the separators or the slice's start.",
	},
	run: func(p *pass) {
		for _, run := range p.Runs {
			for i, play := range run.Plays {
				for _, term := range play.Terms {
					f := p.faultOf(run, i, term)
					if f == nil || names.LacksBraces(play.Play) {
						continue
					}
					// A malformed term is the playbook's own fault, whichever inventory it is run on.
					if f.Grounds = (diag.Grounds{Certainty: ifIdle(play), Evidence: run.Evidence}); f.Inventories == nil {
						f.Evidence = max(f.Evidence, min(p.EvidenceOf(run.Program), diag.Stated))
					}
					p.report(*f)
				}
			}
		}
	},
}

func (p *pass) faultOf(run *flow.Run, play int, term flow.Term) *diag.Finding {
	if term.Err == nil && !isMisread(term) {
		return nil
	}
	cause, isRefused := errors.AsType[*pattern.TermError](term.Err)
	stops := func(other *flow.Run) bool { return play >= len(other.Plays) || other.Plays[play].Err != nil }
	f := &diag.Finding{Name: term.Text, Details: lines("Ansible stops at this play")}
	switch {
	case errors.Is(term.Err, pattern.ErrSubscript) && p.HoldsWhereverRun(run, stops):
		f.Message, f.Inventories = fmt.Sprintf("%q is past the last host of %q", term.Text, term.Name), namesOf(run.Inventory)
	case errors.Is(term.Err, pattern.ErrSubscript) || errors.Is(term.Err, pattern.ErrUnsupported):
		return nil
	case isRefused:
		f.Message = fmt.Sprintf("%q is not a valid term: %v", term.Text, cause.Err)
	case isMisread(term):
		f = misreading(term.Term)
	default:
		return nil
	}
	if f.Span = term.Span; f.Suggestion != "" && f.Span.Text() == f.Name {
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: f.Span, Text: f.Suggestion}}}
	}
	return f
}

var (
	openSlice     = memo.Regexp(`^(.+)\[:(\d+)\]$`)
	gluedOperator = memo.Regexp(`^([\w.-]+)([&!;][\w.-]+)$`)
)

// isMisread tells whether a term is a fault of syntax, and so no name that could be missing.
func isMisread(term flow.Term) bool {
	return term.Hosts.Sure.Empty() && !term.Vague && misreading(term.Term) != nil
}

// misreading returns, without place and grounds, the finding for a term that Ansible does not read as meant, or nil.
func misreading(term pattern.Term) *diag.Finding {
	if !strings.ContainsAny(term.Name, "&!;: ") {
		return nil
	}
	if match := gluedOperator().FindStringSubmatch(term.Name); match != nil && !term.IsRegex() {
		meant := match[1] + ":" + strings.TrimPrefix(match[2], ";")
		return &diag.Finding{
			Name: term.Name, Suggestion: meant, Message: fmt.Sprintf("%q is read as one name, which matches nothing", term.Name),
			Details: lines("only a colon, a comma or a space ends a term; write %s", meant),
		}
	}
	if term.IsRegex() || !strings.ContainsAny(term.Name, ": ") {
		return nil
	}
	if match := openSlice().FindStringSubmatch(term.Name); match != nil {
		f := &diag.Finding{Name: term.Name, Message: fmt.Sprintf("%q is no slice, since it lacks its start", term.Name)}
		f.Suggestion, f.Details = fmt.Sprintf("%s[0:%s]", match[1], match[2]), lines("Ansible reads it as a glob, which matches no host")
		if last, err := strconv.Atoi(match[2]); err == nil {
			f.Details = append(f.Details, fmt.Sprintf("a slice includes its end: %s is %s", f.Suggestion, diag.Count(last+1, "host")))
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
		Name: term.Name, Suggestion: strings.Join(parts, ","), Message: fmt.Sprintf("%q is read as one name, which matches nothing", term.Name),
		Details: lines("a pattern with a comma is split at commas only; write %s", strings.Join(parts, ",")),
	}
}
