package check

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// severityOf returns the severity of a fact, which is a finding as its rule reported it, before any merging. No other
// code derives a severity from grounds, but assignSeverities and applySettings may change the result.
func severityOf(g diag.Grounds) diag.Severity {
	isCertain, isNamed := g.Certainty == diag.Certain, g.Evidence == diag.Named
	switch {
	case g.Doubt.Exists() && isCertain && isNamed:
		return diag.Warning // The file that the user gave is wrong when read alone.
	case g.Doubt.Exists() || g.Certainty == diag.Possible:
		return diag.Note
	case g.Evidence == diag.Inactive && isCertain:
		return diag.Warning // The fault is real, but affects no active run.
	case g.Evidence == diag.Inactive:
		return diag.Note
	case isCertain || g.Certainty == diag.CertainIfRun && isNamed:
		return diag.Error
	}
	return diag.Warning
}

// Weaken returns a finding that has turned out to be true but perhaps harmless, with the reason.
func Weaken(f diag.Finding, reason string) diag.Finding {
	f.Certainty = min(f.Certainty, diag.Likely)
	f.Severity = min(f.Severity, severityOf(f.Grounds))
	f.Details = append(slices.Clip(f.Details), reason)
	return f
}

// isForeignFinding reports whether a fact concerns only third-party files, and no run that the user named.
func isForeignFinding(w *discover.Workspace, f *diag.Finding) bool {
	isOwn := func(path string) bool { _, isForeign := w.Foreign(path); return !isForeign }
	if f.Evidence == diag.Named || w.Request.AsTyped || isOwn(f.Span.Path()) {
		return false
	}
	// A conflict between a third-party file and the project's own is the project's problem, if it harms a run.
	hasOwnPlace := slices.ContainsFunc(f.Related, func(r diag.Related) bool {
		return r.Span.File != nil && isOwn(r.Span.Path())
	})
	return f.Certainty < diag.CertainIfRun || !hasOwnPlace && !slices.ContainsFunc(f.Inventories, isOwn)
}

// assignSeverities sets the severities of a project's facts, and combines those that have one cause into one finding.
func assignSeverities(p *names.Project, facts []diag.Finding) []diag.Finding {
	for i := range facts {
		f := &facts[i]
		if f.Severity = severityOf(f.Grounds); f.Severity > diag.Note && isForeignFinding(p.Workspace, f) {
			owner, _ := p.Workspace.Foreign(f.Span.Path())
			f.Severity--
			f.Details = append(slices.Clip(f.Details), "the file is "+owner.Reason.String())
		}
		// Keep a fact separate if the settings change its rule, so that they apply to it and hide no other rule's fact.
		set, isOn := p.Workspace.Settings.Severity(f.Rule, f.Span.Path(), f.Severity)
		if f.Cause != "" && (!isOn || set != f.Severity) {
			f.Cause = f.Rule + " " + f.Cause
		}
	}
	findings := fold(facts)
	for i := range findings {
		explainSeverity(p, &findings[i])
	}
	return findings
}

// explainSeverity adds why a finding is not more severe. Its fix then depends on a guess, so it is dropped or marked
// unsafe.
func explainSeverity(p *names.Project, f *diag.Finding) {
	switch {
	case f.Doubt.Exists():
		f.Details = append(slices.Clip(f.Details), f.Doubt.Reason)
		f.Fix = nil
	case f.Evidence == diag.Inactive:
		if f.Details = append(slices.Clip(f.Details), whyInactive(p, f)); f.Fix != nil {
			f.Fix = &diag.Fix{Edits: f.Fix.Edits, Moves: f.Fix.Moves}
		}
	}
}

func whyInactive(p *names.Project, f *diag.Finding) string {
	path, kind := f.Span.Path(), p.Workspace.InactiveKindOf(f.Span.Path())
	for _, inv := range p.Inventories {
		if inv.Evidence == diag.Inactive && slices.Contains(f.Inventories, inv.Name) {
			path, kind = inv.Name, inv.InactiveKind
			break
		}
	}
	if kind == "" {
		return "no playbook that is in use reaches this"
	}
	why := fmt.Sprintf("%s is %s", source.Rel(p.Workspace.Dir, path), kind)
	if f.Certainty == diag.Certain {
		return "an error once you give its path: " + why
	}
	return why
}

// applySettings applies the severities in the settings, and drops the findings that they turn off. A finding in code
// outside the given paths that concerns no inventory is at most a warning: users who check their own inventory against
// someone else's playbooks cannot fix it.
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
