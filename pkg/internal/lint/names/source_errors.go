package names

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// SourceErrorDoubt returns why an error in an inventory's sources may not matter, given how the inventory was found.
func (s *Scope) SourceErrorDoubt(f diag.Finding) diag.Doubt {
	isNamed := s.Evidence == diag.Named
	switch {
	case s.Configured && !isNamed && s.HostCount() == 0 && s.isAboutBlankSource(f):
		return diag.NotInUse.Because("the configured inventory is empty, so each run may name its own")
	case !s.Assembled:
	case s.InactiveKind == convention.TestData:
		return diag.NotInUse.Because("test data may be wrong on purpose")
	case s.InactiveKind != "" && f.Rule == inventory.RuleUnparsedSource:
		return diag.NotInUse.Because("the file is %s, and may not be meant to be read from this location",
			s.InactiveKind)
	case !isNamed && len(s.Config.Inventory) > 0 &&
		inventory.Sniff(s.project.Tree(), f.Span.Path()) == inventory.Plugin:
		return diag.NotInUse.Because("ansible.cfg names another inventory, and may not be written for this plugin")
	case f.Span.IsName():
	case !isNamed && !s.Template && convention.HasPlaceholder(f.Span.File.Line(f.Span.From().Line).Text()) &&
		(s.InactiveKind != "" || f.Rule == inventory.RuleSyntax || f.Rule == inventory.RuleInvalidRange):
		return diag.NotInUse.Because("the line holds a placeholder, so the file may be a sample")
	case f.Rule == inventory.RuleUndeclaredGroup && s.HostCount() == 0 && f.Suggestion == "" && !s.Template &&
		!inventory.IsNamedLikeInventory(f.Span.Path()):
		return diag.GuessedRun.Because("the file has no hosts, so it may be a layer over another inventory")
	case f.Rule == inventory.RuleUndeclaredGroup:
		for _, other := range s.project.AllInventories() {
			if g := other.Group(f.Name); g != nil && g.Place().File != nil && s.mayOverlay(other) {
				base := s.project.rel(g.Place().Path())
				return diag.DefinedElsewhere.Because("this may be a layer over %s, which declares the group", base)
			}
		}
	}
	return diag.Doubt{}
}

// isAboutBlankSource reports whether a finding says only that a folder or file is empty.
func (s *Scope) isAboutBlankSource(f diag.Finding) bool {
	if f.Span.IsName() {
		return s.project.Tree().IsDir(f.Span.Path())
	}
	return f.Span.End == 0 && f.Suggestion == ""
}

// mayOverlay reports whether the inventory may be read after base. That is so if base is assembled from several
// folders, or is a skeleton of groups in a parent folder.
func (s *Scope) mayOverlay(base *project.Inventory) bool {
	isLayered := slices.ContainsFunc(base.Sources, func(src string) bool {
		return filepath.Dir(src) != filepath.Dir(base.Sources[0])
	})
	above := filepath.Dir(base.Name)
	isFurtherUp := above != filepath.Dir(s.Name) && source.Within(above, s.Name)
	isSkeleton := base.HostCount() == 0 || base.HasOnlyLocalhost()
	return isLayered || isSkeleton && s.project.Tree().IsDir(base.Name) && isFurtherUp
}
