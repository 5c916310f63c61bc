package rules

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// ownFindings returns what loading the inventory found, seen in the light of the whole project.
func (c *cluster) ownFindings() []diag.Finding {
	var findings []diag.Finding
	for _, f := range c.AsRead.Findings {
		if f.Rule == inventory.RuleInvalidGroupName && c.isToBeRenamed(f.Name) {
			continue
		}
		if f.Rule == inventory.RuleHostGroupClash && c.Given {
			f.Severity = diag.Warning
		}
		if reason := c.doubt(f); reason != "" {
			f.Severity, f.Details, f.Fix = diag.Note, append(slices.Clip(f.Details), reason), nil
			if c.Given {
				f.Severity = diag.Warning
			}
		}
		f.Inventories = c.alone()
		findings = append(findings, f)
	}
	return foldInvalidNames(c.foldSideFiles(findings))
}

// foldSideFiles makes one finding of all those in an .ini file that lies in a folder source and is not meant as an inventory.
func (c *cluster) foldSideFiles(findings []diag.Finding) []diag.Finding {
	for _, path := range c.Files {
		stem, isINI := strings.CutSuffix(path, ".ini")
		if !isINI || slices.Contains(c.Sources, path) || !slices.Contains(c.Files, stem+".py") && !inventory.HasTemplateExtension(path) {
			continue
		}
		isThere := func(f diag.Finding) bool { return f.Span.Path() == path }
		faults := keep(findings, isThere)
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

// foldInvalidNames makes one finding of many such names, which are a project's style and no slips.
func foldInvalidNames(findings []diag.Finding) []diag.Finding {
	const tooMany = 5
	isInvalidName := func(f diag.Finding) bool { return f.Rule == inventory.RuleInvalidGroupName }
	names := keep(findings, isInvalidName)
	if len(names) <= tooMany {
		return findings
	}
	first := slices.MinFunc(names, diag.Compare)
	first.Message += ", like many others"
	for _, f := range names {
		first.Related = append(first.Related, diag.Related{Span: f.Span, Message: strconv.Quote(f.Name)})
	}
	return append(slices.DeleteFunc(findings, isInvalidName), first)
}

func (c *cluster) isToBeRenamed(group string) bool {
	return c.newNameFor(group) != "" || slices.ContainsFunc(c.mismatches, func(m *mismatch) bool { return m.trial != nil && m.alike.Name == group })
}

var placeholder = regexp.MustCompile(`[=\s]<[a-zA-Z][^<>=]* [^<>=]*>|\{[{%]|\$\{|<%`)

// doubt says why a fault may be none, in an inventory that was found and that nothing names as it is, or returns "".
func (c *cluster) doubt(f diag.Finding) string {
	isElsewhere := func(r diag.Related) bool { return r.Span.File != f.Span.File }
	switch {
	case c.Guessed && f.Rule == inventory.RuleConflictingAddress && slices.ContainsFunc(f.Related, isElsewhere):
		return "the two files may be inventories of their own"
	case f.Severity != diag.Error || !c.Guessed || f.Span.IsName():
		return ""
	case f.Rule == inventory.RuleSyntax && !c.Given && placeholder.MatchString(f.Span.File.Line(f.Span.From().Line).Text()):
		return "the line holds a placeholder, so the file may be a sample"
	case f.Rule != inventory.RuleUndeclaredGroup:
		return ""
	}
	for _, other := range slices.Concat(c.pass.Inventories, c.pass.Siblings()) {
		if g := other.Group(f.Name); g != nil && isLayered(other) && g.Place().File != nil {
			return fmt.Sprintf("this may be a layer over %s, which declares the group", c.pass.rel(g.Place().Path()))
		}
	}
	return ""
}

// isLayered tells whether an inventory is put together from several folders.
func isLayered(inv *project.Inventory) bool {
	return slices.ContainsFunc(inv.Sources, func(src string) bool { return filepath.Dir(src) != filepath.Dir(inv.Sources[0]) })
}
