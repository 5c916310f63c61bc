package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/convention"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/names"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// sourceFaults returns what loading an inventory found, seen in the light of the whole project.
func sourceFaults(p *names.Project, s *names.Scope) []diag.Finding {
	findings := foldSideFiles(s, slices.Clone(s.AsRead.Findings))
	for i := range findings {
		f := &findings[i]
		f.Evidence, f.Inventories, f.Excuse = s.Evidence, namesOf(s.Inventory), cmp.Or(f.Excuse, excuseFault(p, s, *f))
		if f.Rule == inventory.RuleInvalidGroupName {
			f.Cause = misnamedCause(s, f.Name)
		} else if s.Role != "" && f.Certainty == diag.Certain { // It may be no inventory at all, which is one cause.
			f.Cause = "faults " + s.Name
		}
	}
	return findings
}

// foldSideFiles makes one fact of all those in an .ini file that lies in a folder source and is not meant as an inventory.
func foldSideFiles(s *names.Scope, findings []diag.Finding) []diag.Finding {
	for _, path := range s.Files {
		stem, isINI := strings.CutSuffix(path, ".ini")
		if !isINI || slices.Contains(s.Sources, path) || !slices.Contains(s.Files, stem+".py") && !inventory.HasTemplateExtension(path) {
			continue
		}
		isThere := func(f diag.Finding) bool { return f.Span.Path() == path }
		faults := lists.Keep(findings, isThere)
		if len(faults) == 0 {
			continue
		}
		f := about(s, diag.Likely)
		f.Rule, f.Span, f.Name = inventory.RuleUnparsedSource, source.NameOf(path), filepath.Base(path)
		f.Message = fmt.Sprintf("%q is no inventory, but since 2.19 Ansible reads the .ini files of a folder", f.Name)
		f.Details = lines("move it out, or add it to inventory_ignore_patterns")
		f.Related = lists.Map(faults, func(fault diag.Finding) diag.Related { return diag.Related{Span: fault.Span} })
		findings = append(slices.DeleteFunc(findings, isThere), f)
	}
	return findings
}

// excuseFault says why a fault may be none, in an inventory that is empty or that discovery put together, or returns "".
func excuseFault(p *names.Project, s *names.Scope, f diag.Finding) string {
	isElsewhere := func(r diag.Related) bool { return r.Span.File != f.Span.File }
	switch {
	case s.Configured && s.Evidence < diag.Named && isBlank(p, s, f):
		return "the configured inventory holds nothing, and may be there only so that each run has to name one"
	case !s.Assembled:
	case s.Role == convention.TestData:
		return "test data may be wrong on purpose"
	case s.Role != "" && f.Rule == inventory.RuleUnparsedSource:
		return "the file is " + string(s.Role) + ", and may not be meant to be read where it lies"
	case f.Rule == inventory.RuleConflictingAddress && s.Evidence < diag.Named && slices.ContainsFunc(f.Related, isElsewhere):
		return "the two files may be inventories of their own"
	case f.Span.IsName():
	case s.Evidence < diag.Named && !s.Template && convention.HasPlaceholder(f.Span.File.Line(f.Span.From().Line).Text()) &&
		(s.Role != "" || f.Rule == inventory.RuleSyntax || f.Rule == inventory.RuleInvalidRange):
		return "the line holds a placeholder, so the file may be a sample"
	case f.Rule == inventory.RuleUndeclaredGroup:
		for _, other := range p.AllInventories() {
			if g := other.Group(f.Name); g != nil && g.Place().File != nil && mayLieOver(p, s, other) {
				return fmt.Sprintf("this may be a layer over %s, which declares the group", source.Rel(p.Workspace.Dir, g.Place().Path()))
			}
		}
	}
	return ""
}

// isBlank tells whether a fault is only that a whole source holds nothing, in an inventory with no hosts.
func isBlank(p *names.Project, s *names.Scope, f diag.Finding) bool {
	return s.HostCount() == 0 && (f.Span.IsName() && p.Tree().IsDir(f.Span.Path()) || !f.Span.IsName() && f.Span.End == 0 && f.Suggestion == "")
}

// mayLieOver tells whether an inventory may be read after another: one that is itself put together from several folders,
// or a skeleton of groups in a folder further up.
func mayLieOver(p *names.Project, s *names.Scope, base *project.Inventory) bool {
	isLayered := slices.ContainsFunc(base.Sources, func(src string) bool { return filepath.Dir(src) != filepath.Dir(base.Sources[0]) })
	hasNoMachine := base.HostCount() == 0 || base.HostCount() == 1 && inventory.IsLocalhost(base.HostName(0))
	above := filepath.Dir(base.Name)
	isFurtherUp := above != filepath.Dir(s.Name) && source.Within(above, s.Name)
	return isLayered || hasNoMachine && p.Tree().IsDir(base.Name) && isFurtherUp
}
