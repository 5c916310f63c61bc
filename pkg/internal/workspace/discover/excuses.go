package discover

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// ExcuseFault says why a fault in an inventory's sources may be none, given how the inventory was found, or returns "".
func (w *Workspace) ExcuseFault(p *project.Project, inv *project.Inventory, f diag.Finding) string {
	isNamed := inv.Evidence == diag.Named
	isElsewhere := func(r diag.Related) bool { return r.Span.File != f.Span.File }
	switch {
	case inv.Configured && !isNamed && inv.HostCount() == 0 && w.isAboutBlankSource(f):
		return "the configured inventory holds nothing, and may be there only so that each run has to name one"
	case !inv.Assembled:
	case inv.Role == convention.TestData:
		return "test data may be wrong on purpose"
	case inv.Role != "" && f.Rule == inventory.RuleUnparsedSource:
		return "the file is " + string(inv.Role) + ", and may not be meant to be read where it lies"
	case f.Rule == inventory.RuleConflictingAddress && !isNamed && slices.ContainsFunc(f.Related, isElsewhere):
		return "the two files may be inventories of their own"
	case f.Span.IsName():
	case !isNamed && !inv.Template && convention.HasPlaceholder(f.Span.File.Line(f.Span.From().Line).Text()) &&
		(inv.Role != "" || f.Rule == inventory.RuleSyntax || f.Rule == inventory.RuleInvalidRange):
		return "the line holds a placeholder, so the file may be a sample"
	case f.Rule == inventory.RuleUndeclaredGroup:
		for _, other := range p.AllInventories() {
			if g := other.Group(f.Name); g != nil && g.Place().File != nil && w.mayLieOver(inv, other) {
				return fmt.Sprintf("this may be a layer over %s, which declares the group", source.Rel(w.Dir, g.Place().Path()))
			}
		}
	}
	return ""
}

// ExcuseClash says why two places of an inventory that contradict each other may never meet, or returns "".
func ExcuseClash(inv *project.Inventory, a, b source.Span) string {
	if inv.Assembled && a.File != b.File {
		return "nothing says that the two files are read together"
	}
	return ""
}

// isAboutBlankSource tells whether a fault is only that a whole folder or file holds nothing.
func (w *Workspace) isAboutBlankSource(f diag.Finding) bool {
	if f.Span.IsName() {
		return w.Tree.IsDir(f.Span.Path())
	}
	return f.Span.End == 0 && f.Suggestion == ""
}

// mayLieOver tells whether an inventory may be read after base: one that is itself put together from several folders,
// or a skeleton of groups in a folder further up.
func (w *Workspace) mayLieOver(inv, base *project.Inventory) bool {
	isLayered := slices.ContainsFunc(base.Sources, func(src string) bool { return filepath.Dir(src) != filepath.Dir(base.Sources[0]) })
	above := filepath.Dir(base.Name)
	isFurtherUp := above != filepath.Dir(inv.Name) && source.Within(above, inv.Name)
	return isLayered || (base.HostCount() == 0 || hasOnlyLocalhost(base)) && w.Tree.IsDir(base.Name) && isFurtherUp
}
