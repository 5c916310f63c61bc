package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

// sourceFaults returns what loading an inventory found, seen in the light of the whole project.
func sourceFaults(p *names.Project, s *names.Scope) []diag.Finding {
	findings := foldSideFiles(s, slices.Clone(s.AsRead.Findings))
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool {
		isRequired, _ := p.ProfileUses(s.Inventory, f.Name) // The pinned release needs the name as it is.
		return isRequired && f.Rule == inventory.RuleInvalidGroupName
	})
	for i := range findings {
		f := &findings[i]
		f.Evidence, f.Inventories, f.Doubt = s.Evidence, namesOf(s.Inventory), cmp.Or(f.Doubt, s.FaultDoubt(*f))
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
