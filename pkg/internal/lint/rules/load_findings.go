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

// loadFindings returns the findings from loading an inventory, adjusted for the rest of the project.
func loadFindings(p *names.Project, s *names.Scope) []diag.Finding {
	findings := mergeNonInventoryFindings(s, slices.Clone(s.AsRead.Findings))
	findings = slices.DeleteFunc(findings, func(f diag.Finding) bool {
		isRequired, _ := p.ProfileUses(s.Inventory, f.Name) // The pinned release needs the name as it is.
		return isRequired && f.Rule == inventory.RuleInvalidGroupName
	})
	for i := range findings {
		f := &findings[i]
		f.Evidence = s.Evidence
		f.Inventories = inventoryNames(s.Inventory)
		f.Doubt = cmp.Or(f.Doubt, s.SourceErrorDoubt(*f))
		if f.Rule == inventory.RuleInvalidGroupName {
			f.Cause = misnamedCause(s, f.Name)
		} else if s.InactiveKind != "" && f.Certainty == diag.Certain {
			// The file may not be an inventory at all, so all its errors become one finding.
			f.Cause = "faults " + s.Name
		}
	}
	return findings
}

// mergeNonInventoryFindings merges the findings of each .ini file that is in an inventory folder but is not meant
// as an inventory.
func mergeNonInventoryFindings(s *names.Scope, findings []diag.Finding) []diag.Finding {
	for _, path := range s.Files {
		stem, isINI := strings.CutSuffix(path, ".ini")
		if !isINI || slices.Contains(s.Sources, path) {
			continue
		}
		if !slices.Contains(s.Files, stem+".py") && !inventory.HasTemplateExtension(path) {
			continue
		}
		isThere := func(f diag.Finding) bool { return f.Span.Path() == path }
		faults := lists.Keep(findings, isThere)
		if len(faults) == 0 {
			continue
		}
		f := about(s, diag.Likely)
		f.Rule = inventory.RuleUnparsedSource
		f.Span = source.NameOf(path)
		f.Name = filepath.Base(path)
		f.Message = fmt.Sprintf("%q is not an inventory, but since 2.19 Ansible reads the .ini files of a folder",
			f.Name)
		f.Details = lines("move it out, or add it to inventory_ignore_patterns")
		f.Related = lists.Map(faults, func(fault diag.Finding) diag.Related { return diag.Related{Span: fault.Span} })
		findings = append(slices.DeleteFunc(findings, isThere), f)
	}
	return findings
}
