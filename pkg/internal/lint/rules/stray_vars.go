package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// checkStrayFolders reports the variables folders that Ansible ignores because of their name or location.
func (p *pass) checkStrayFolders(paths *pathLoads) {
	for _, folder := range p.Workspace.CheckedVarsFolders(p.Project.Project) {
		name := filepath.Base(folder)
		meant := convention.MeantVarsFolder(name)
		if p.isRead(folder) {
			continue
		}
		meantFor := p.inventoriesFor(folder)
		if len(meantFor) == 0 || paths.covers(folder) {
			continue
		}
		f := diag.Finding{Grounds: aboutCode(diag.Likely), Span: source.NameOf(folder), Name: name}
		evidence := lists.Map(meantFor, func(s *names.Scope) diag.Evidence { return s.Evidence })
		f.Evidence = min(p.Workspace.Evidence(folder), slices.Max(evidence))
		switch {
		case name != meant && !p.mentions(name):
			f.Suggestion = meant
			f.Message = fmt.Sprintf("%s is never loaded: Ansible looks for %s", name, meant)
		case name == meant && !p.isNextToSource(folder):
			f.Message = name + " is never loaded: it is not next to an inventory or a playbook"
			f.Details = lines("Ansible does not look in the folders above an inventory; " +
				"move it, or link to it from there")
		default:
			continue
		}
		p.report(f)
	}
}

// isRead reports whether any project of the workspace reads a folder, under this path or through a link.
func (p *pass) isRead(folder string) bool {
	real := p.Tree().Real(folder)
	return slices.ContainsFunc(p.Workspace.Projects, func(other *project.Project) bool {
		return slices.ContainsFunc(other.VarsFolders, func(read *project.VarsFolder) bool {
			return p.Tree().Real(read.Path) == real
		})
	})
}

// inventoriesFor returns the inventories next to or below a folder that have a name matching one of its entries.
func (p *pass) inventoriesFor(folder string) []*names.Scope {
	entries, _ := p.Tree().List(folder)
	return lists.Keep(p.Scopes, func(s *names.Scope) bool {
		matches := func(entry source.Entry) bool { return s.Has(project.VarsName(s.Config, entry)) }
		return s.IsComplete() && s.InactiveKind.ShowsNames() && source.Within(p.Dir, folder) &&
			source.Within(filepath.Dir(folder), s.Name) && slices.ContainsFunc(entries, matches)
	})
}

// isNextToSource reports whether a folder is next to a playbook, or to an inventory that is not being checked.
func (p *pass) isNextToSource(folder string) bool {
	dir := filepath.Dir(folder)
	isInDir := func(file *playbook.File) bool { return filepath.Dir(file.Path) == dir }
	readsDir := func(inv *project.Inventory) bool { return slices.Contains(inv.VarsDirs, dir) }
	return slices.ContainsFunc(p.Workspace.AllPlaybooks(), isInDir) || slices.ContainsFunc(p.Siblings(), readsDir)
}

// mentions reports whether the code has a path through a folder of that name.
func (p *pass) mentions(folder string) bool {
	return slices.ContainsFunc(p.Files, func(file *playbook.File) bool {
		return file.Source != nil && strings.Contains(file.Source.Text, folder+"/")
	})
}
