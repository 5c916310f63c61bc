package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// ownFindings returns what loading the inventory found, seen in the light of the whole project.
func (c *cluster) ownFindings() []diag.Finding {
	var findings []diag.Finding
	for _, f := range c.AsRead.Findings {
		if f.Rule == inventory.RuleInvalidGroupName && c.isToBeRenamed(f.Name) {
			continue
		}
		if f.Rule == inventory.RuleHostGroupClash && c.Evidence == diag.Named {
			f.Severity = diag.Warning
		}
		if reason := c.excuseFault(f); reason != "" {
			f.Severity, f.Details, f.Fix = diag.Note, append(slices.Clip(f.Details), reason), nil
			if c.Evidence == diag.Named {
				f.Severity = diag.Warning
			}
		}
		f.Inventories = c.alone()
		findings = append(findings, f)
	}
	findings = c.foldSideFiles(findings)
	if c.Inventory.Role != "" { // It may be no inventory at all, which is one cause.
		findings = foldMany(findings, 1, ", among other faults", func(f diag.Finding) bool { return f.Severity == diag.Error })
	}
	const slips = 5 // More invalid names are a project's style.
	return foldMany(findings, slips, ", like many others", func(f diag.Finding) bool { return f.Rule == inventory.RuleInvalidGroupName })
}

// foldSideFiles makes one finding of all those in an .ini file that lies in a folder source and is not meant as an inventory.
func (c *cluster) foldSideFiles(findings []diag.Finding) []diag.Finding {
	for _, path := range c.Files {
		stem, isINI := strings.CutSuffix(path, ".ini")
		if !isINI || slices.Contains(c.Sources, path) || !slices.Contains(c.Files, stem+".py") && !inventory.HasTemplateExtension(path) {
			continue
		}
		isThere := func(f diag.Finding) bool { return f.Span.Path() == path }
		faults := lists.Keep(findings, isThere)
		if len(faults) == 0 {
			continue
		}
		f := diag.Finding{
			Rule: inventory.RuleUnparsedSource, Severity: diag.Warning, Span: source.NameOf(path), Name: filepath.Base(path), Inventories: c.alone(),
			Message: fmt.Sprintf("%q is no inventory, but since 2.19 Ansible reads the .ini files of a folder", filepath.Base(path)),
			Details: lines("move it out, or add it to inventory_ignore_patterns"),
		}
		for _, fault := range faults {
			f.Related = append(f.Related, diag.Related{Span: fault.Span})
		}
		findings = append(slices.DeleteFunc(findings, isThere), f)
	}
	return findings
}

// foldMany makes one finding of those of a kind, if there are more than most. suffix ends its message.
func foldMany(findings []diag.Finding, most int, suffix string, isOfKind func(diag.Finding) bool) []diag.Finding {
	alike := lists.Keep(findings, isOfKind)
	if len(alike) <= most {
		return findings
	}
	first := slices.MinFunc(alike, diag.Compare)
	first.Message, first.Related = first.Message+suffix, slices.Clip(first.Related)
	for _, f := range alike {
		first.Related = append(first.Related, diag.Related{Span: f.Span, Message: strconv.Quote(f.Name)})
	}
	return append(slices.DeleteFunc(findings, isOfKind), first)
}

func (c *cluster) isToBeRenamed(group string) bool {
	return c.newNameFor(group) != "" || slices.ContainsFunc(c.mismatches, func(m *mismatch) bool { return m.trial != nil && m.alike.Name == group })
}
