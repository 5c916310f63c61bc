package discover

import (
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// projectFiles is the part of the layout that belongs to one project.
type projectFiles struct {
	inventories                                             []*project.Inventory
	playbooks, roles, looseTasks, looseTemplates, looseVars []string
	vagrantfiles, varsFolders                               []string
}

// findProjects divides the layout into projects: the root, and each folder with an inventory and playbooks of its own.
func (w *Workspace) findProjects(l *layout) {
	l.projectDirs, l.byProject = []string{w.Root}, map[string]*projectFiles{w.Root: {}}
	for _, inv := range l.inventories {
		home := inv.Home
		hasPlaybooks := l.playbookDirs[home] || l.playbookDirs[filepath.Join(home, convention.PlaybooksFolder)]
		if !inv.Template && hasPlaybooks && source.Within(w.Root, home) && l.byProject[home] == nil {
			l.projectDirs, l.byProject[home] = append(l.projectDirs, home), &projectFiles{}
		}
	}
	for _, inv := range l.inventories {
		files := l.filesAround(inv.Home)
		files.inventories = append(files.inventories, inv)
	}
	divide := func(paths []string, list func(*projectFiles) *[]string) {
		for _, path := range paths {
			own := list(l.filesAround(path))
			*own = append(*own, path)
		}
	}
	divide(l.playbooks, func(f *projectFiles) *[]string { return &f.playbooks })
	divide(l.roles, func(f *projectFiles) *[]string { return &f.roles })
	divide(l.looseTasks, func(f *projectFiles) *[]string { return &f.looseTasks })
	divide(l.looseTemplates, func(f *projectFiles) *[]string { return &f.looseTemplates })
	divide(l.looseVars, func(f *projectFiles) *[]string { return &f.looseVars })
	divide(l.varsFolders, func(f *projectFiles) *[]string { return &f.varsFolders })
	divide(l.vagrantfiles, func(f *projectFiles) *[]string { return &f.vagrantfiles })
}

// projectOf returns the folder of the innermost project around path. A path outside the root belongs to the root.
func (l *layout) projectOf(path string) string {
	for ; l.byProject[path] == nil; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return l.projectDirs[0]
		}
	}
	return path
}

func (l *layout) filesAround(path string) *projectFiles { return l.byProject[l.projectOf(path)] }

// OtherProjectWith returns an inventory that has a group of that name and belongs to another project than p, or nil.
func (w *Workspace) OtherProjectWith(p *project.Project, group string) *project.Inventory {
	for _, holder := range w.groupHolders()[group] {
		if holder.project != p {
			return holder.inventory
		}
	}
	return nil
}

type groupHolder struct {
	project   *project.Project
	inventory *project.Inventory
}

// findGroupHolders maps each group to the first inventory that has it in each project.
func (w *Workspace) findGroupHolders() map[string][]groupHolder {
	holders := map[string][]groupHolder{}
	for _, p := range w.Projects {
		for _, inv := range p.Inventories {
			for _, name := range inv.GroupNames() {
				if known := holders[name]; len(known) == 0 || known[len(known)-1].project != p {
					holders[name] = append(known, groupHolder{p, inv})
				}
			}
		}
	}
	return holders
}

// Vagrantfiles returns the Vagrantfiles of a project that the request covers.
func (w *Workspace) Vagrantfiles(p *project.Project) []string {
	if !w.hasSearched || w.layout().byProject[p.Dir] == nil {
		return nil
	}
	return lists.Keep(w.layout().byProject[p.Dir].vagrantfiles, w.Covers)
}
