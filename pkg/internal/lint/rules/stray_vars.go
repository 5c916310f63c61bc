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

// checkStrayFolders reports the folders of variables that Ansible passes over whole, for their name or their place.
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
		f.Evidence = min(p.Workspace.Evidence(folder), slices.Max(lists.Map(meantFor, func(s *names.Scope) diag.Evidence { return s.Evidence })))
		switch {
		case name != meant && !p.mentions(name):
			f.Suggestion, f.Message = meant, fmt.Sprintf("%s is never loaded: Ansible looks for %s", name, meant)
		case name == meant && !p.isBesideSource(folder):
			f.Message = name + " is never loaded: it lies beside no inventory and no playbook"
			f.Details = lines("Ansible does not look in the folders above an inventory; move it, or link to it from there")
		default:
			continue
		}
		p.report(f)
	}
}

// isRead tells whether any project of the workspace reads a folder, under this path or through a link.
func (p *pass) isRead(folder string) bool {
	real := p.Tree().Real(folder)
	return slices.ContainsFunc(p.Workspace.Projects, func(other *project.Project) bool {
		return slices.ContainsFunc(other.VarsFolders, func(read *project.VarsFolder) bool { return p.Tree().Real(read.Path) == real })
	})
}

// inventoriesFor returns the inventories beside or below a folder for one of whose names it has an entry.
func (p *pass) inventoriesFor(folder string) []*names.Scope {
	entries, _ := p.Tree().List(folder)
	return lists.Keep(p.Scopes, func(s *names.Scope) bool {
		return s.IsComplete() && s.Role.ShowsNames() && source.Within(p.Dir, folder) && source.Within(filepath.Dir(folder), s.Name) &&
			slices.ContainsFunc(entries, func(entry source.Entry) bool { return s.Has(project.VarsName(s.Config, entry)) })
	})
}

// isBesideSource tells whether a playbook or an inventory that is not being checked lies beside a folder.
func (p *pass) isBesideSource(folder string) bool {
	dir := filepath.Dir(folder)
	return slices.ContainsFunc(p.Workspace.AllPlaybooks(), func(file *playbook.File) bool { return filepath.Dir(file.Path) == dir }) ||
		slices.ContainsFunc(p.Siblings(), func(inv *project.Inventory) bool { return slices.Contains(inv.VarsDirs, dir) })
}

// mentions tells whether the code has a path through a folder of that name.
func (p *pass) mentions(folder string) bool {
	return slices.ContainsFunc(p.Files, func(file *playbook.File) bool {
		return file.Source != nil && strings.Contains(file.Source.Text, folder+"/")
	})
}
