package check

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// severityOf is the one place where a fact gets its severity. It is a note until something proves more.
func severityOf(g diag.Grounds) diag.Severity {
	isCertain, isNamed := g.Certainty == diag.Certain, g.Evidence == diag.Named
	switch {
	case g.Doubt.Exists() && isCertain && isNamed:
		return diag.Warning // The file that the user gave is wrong as it stands.
	case g.Doubt.Exists() || g.Certainty == diag.Possible:
		return diag.Note
	case g.Evidence == diag.Aside && isCertain:
		return diag.Warning // It is true, but harms no run today.
	case g.Evidence == diag.Aside:
		return diag.Note
	case isCertain || g.Certainty == diag.CertainIfRun && isNamed:
		return diag.Error
	}
	return diag.Warning
}

// isOthersFault reports whether a fact is about someone else's files alone, and not about a run that the user named.
func isOthersFault(w *discover.Workspace, f *diag.Finding) bool {
	isOwn := func(path string) bool { _, isForeign := w.Foreign(path); return !isForeign }
	if f.Evidence == diag.Named || w.Request.AsTyped || isOwn(f.Span.Path()) {
		return false
	}
	// Where their file and the project's own disagree, it is the project's concern, unless no run is harmed.
	hasOwnPlace := slices.ContainsFunc(f.Related, func(r diag.Related) bool { return r.Span.File != nil && isOwn(r.Span.Path()) })
	return f.Certainty < diag.CertainIfRun || !hasOwnPlace && !slices.ContainsFunc(f.Inventories, isOwn)
}

// judge gives a project's facts their severities, and makes one finding of those that have one cause.
func judge(p *names.Project, facts []diag.Finding) []diag.Finding {
	for i := range facts {
		f := &facts[i]
		if f.Severity = severityOf(f.Grounds); f.Severity > diag.Note && isOthersFault(p.Workspace, f) {
			owner, _ := p.Workspace.Foreign(f.Span.Path())
			f.Severity, f.Details = f.Severity-1, append(slices.Clip(f.Details), "the file is "+owner.Reason.String())
		}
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
	case f.Doubt.Exists():
		f.Details, f.Fix = append(slices.Clip(f.Details), f.Doubt.Reason), nil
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
