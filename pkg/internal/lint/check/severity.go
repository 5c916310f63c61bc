package check

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

// row is one line of the table of severities.
type row struct {
	// certainties and evidence are those for which the row holds. With none, it holds for all.
	certainties []diag.Certainty
	evidence    []diag.Evidence
	excused     bool
	severity    diag.Severity
	// example is for the docs, which show this table.
	example string
}

// severities is the one place where a finding gets its severity. The first row that fits decides.
var severities = []row{
	{certain, named, true, diag.Warning, "A file that you gave as a path is wrong as it stands, though it may be only a layer"},
	{nil, nil, true, diag.Note, "The group is optional, or a source that was not read may give it"},
	{[]diag.Certainty{diag.Possible}, nil, false, diag.Note, "No code uses a group"},
	{certain, aside, false, diag.Warning, "An example inventory does not parse"},
	{certain, nil, false, diag.Error, "An inventory does not parse, or has a look-alike of a name that the code uses"},
	{[]diag.Certainty{diag.CertainIfRun}, named, false, diag.Error, "In a run that you named, a lookup fails or a play gets no host"},
	{nil, aside, false, diag.Note, "An example playbook is for a group that the inventory lacks"},
	{nil, nil, false, diag.Warning, "A name is defined nowhere, or a lookup fails in a run that nobody named"},
}

var (
	certain      = []diag.Certainty{diag.Certain}
	named, aside = []diag.Evidence{diag.Named}, []diag.Evidence{diag.Aside}
)

func (r row) fits(g diag.Grounds) bool {
	return r.excused == (g.Excuse != "") && (r.certainties == nil || slices.Contains(r.certainties, g.Certainty)) &&
		(r.evidence == nil || slices.Contains(r.evidence, g.Evidence))
}

func severityOf(g diag.Grounds) diag.Severity {
	return severities[slices.IndexFunc(severities, func(r row) bool { return r.fits(g) })].severity
}

// judge gives a project's facts their severities, and makes one finding of those that have one cause.
func judge(p *names.Project, facts []diag.Finding) []diag.Finding {
	for i := range facts {
		f := &facts[i]
		f.Severity = severityOf(f.Grounds)
		// What the settings say of one rule must neither miss its fact nor hide another rule's.
		if set, isOn := p.Workspace.Settings.Severity(f.Rule, f.Span.Path(), f.Severity); f.Cause != "" && (!isOn || set != f.Severity) {
			f.Cause = f.Rule + " " + f.Cause
		}
	}
	findings := fold(facts)
	for i := range findings {
		explainSeverity(p, &findings[i])
	}
	return findings
}

// explainSeverity says what keeps a finding from being graver. Its fix then rests on a guess, and is no longer safe.
func explainSeverity(p *names.Project, f *diag.Finding) {
	switch {
	case f.Excuse != "":
		f.Details, f.Fix = append(slices.Clip(f.Details), f.Excuse), nil
	case f.Evidence == diag.Aside:
		if f.Details = append(slices.Clip(f.Details), whatIsAside(p, f)); f.Fix != nil {
			f.Fix = &diag.Fix{Edits: f.Fix.Edits, Moves: f.Fix.Moves}
		}
	}
}

func whatIsAside(p *names.Project, f *diag.Finding) string {
	path, role := f.Span.Path(), p.Workspace.RoleOf(f.Span.Path())
	for _, inv := range p.Inventories {
		if inv.Evidence == diag.Aside && slices.Contains(f.Inventories, inv.Name) {
			path, role = inv.Name, inv.Role
			break
		}
	}
	if role == "" {
		return "no playbook that is in use reaches this"
	}
	why := fmt.Sprintf("%s is %s", source.Rel(p.Workspace.Dir, path), role)
	if f.Certainty == diag.Certain {
		return "an error once you give its path: " + why
	}
	return why
}

// applySettings gives the findings the severities that the settings ask for, and drops those that they turn off.
// A fault of code outside the given paths, whatever the inventory, is then at most a warning: who checks only their own
// inventory against someone else's playbooks cannot mend it.
func (o *Outcome) applySettings() {
	w, kept := o.workspace, o.Findings[:0]
	for _, f := range o.Findings {
		severity, isOn := w.Settings.Severity(f.Rule, f.Span.Path(), f.Severity)
		if !isOn || w.Settings.Excluded(f.Span.Path()) {
			continue
		}
		if f.Severity = severity; len(f.Inventories) == 0 && !w.Covers(f.Span.Path()) {
			f.Severity = min(severity, diag.Warning)
		}
		kept = append(kept, f)
	}
	o.Findings = kept
}
