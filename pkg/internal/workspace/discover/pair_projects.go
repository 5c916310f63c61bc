package discover

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// pairProjects builds the runs that the user did not name, in each project that has something to check.
func (w *Workspace) pairProjects(c choice) ([]*pairing, error) {
	l := w.layout()
	for _, dir := range w.EmptySubmodules() {
		w.Unchecked = append(w.Unchecked, diag.Unchecked{
			Path: dir, Reason: "a submodule that is not checked out", Kind: diag.NotFound,
		})
	}
	if len(c.inventories) == 0 {
		for _, path := range slices.Concat(slices.Collect(maps.Values(l.absent))...) {
			reason := "Ansible's settings name this inventory, but it is not there"
			w.Unchecked = append(w.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.NotFound})
		}
	}
	for _, inv := range w.listedInventories() {
		if err := w.locateListed(inv.Sources); err != nil {
			return nil, err
		}
	}
	var pairings []*pairing
	for _, dir := range lists.Keep(l.projectDirs, w.loadsProject) {
		g, err := w.pairProject(dir, c)
		if err != nil {
			return nil, err
		}
		if g.hasContent() {
			pairings = append(pairings, g)
		}
	}
	isCovered := func(u diag.Unchecked) bool { return w.Covers(u.Path) }
	w.Unchecked = append(w.Unchecked, lists.Keep(l.unreadCommands, isCovered)...)
	if len(c.playbooks) == 0 && w.Request.Choose == nil && len(w.Request.Sources) == 0 {
		pairings = w.addScenarios(pairings)
	}
	return pairings, nil
}

// locateListed fails if the settings list a path that is not there.
func (w *Workspace) locateListed(paths []string) error {
	for _, path := range paths {
		if _, err := w.locatePlaybook(w.Root, source.Rel(w.Root, source.Abs(w.Root, path))); err != nil {
			return fmt.Errorf("%s: %w", source.Rel(w.Dir, w.Settings.File.Path), err)
		}
	}
	return nil
}

// pairProject pairs the chosen inventories and playbooks of the project in dir. It follows the settings and the
// repository's commands first, and guesses the rest.
func (w *Workspace) pairProject(dir string, c choice) (*pairing, error) {
	l, g := w.layout(), w.newPairing(dir, dir)
	ours := l.byProject[dir]
	isOurs := func(path string) bool { return l.projectOf(path) == dir }
	inventories := lists.Keep(c.inventories, func(inv *project.Inventory) bool { return isOurs(inv.Home) })
	inFolders := func(path string) bool {
		return slices.ContainsFunc(c.folders, func(folder string) bool { return source.Within(folder, path) })
	}
	isWhole := len(w.Given) == 0 && len(c.inventories) == 0
	// A play loads its roles one at a time, so the roles that are likely to be needed are read ahead in parallel.
	var likelyRoles []string
	switch {
	case len(c.playbooks) > 0:
		g.entries = memo.Parallel(lists.Keep(c.playbooks, isOurs), w.Program)
	case len(inventories) == 0 && slices.ContainsFunc(l.playbooks, inFolders):
		g.entries = w.entries(lists.Keep(ours.playbooks, inFolders))
	case len(inventories) > 0 || isWhole || len(c.inventories) == 0 && slices.ContainsFunc(c.folders, isOurs):
		g.entries, likelyRoles = w.entries(ours.playbooks), ours.roles
	default:
		return g, nil
	}
	if len(inventories) == 0 && (len(g.entries) > 0 || isWhole) {
		inventories = w.inventoriesOf(dir)
	}
	if len(c.playbooks) == 0 {
		g.extras.Roles = lists.Keep(ours.roles, func(role string) bool {
			isInRole := func(folder string) bool { return source.Within(role, folder) }
			return len(w.Given) == 0 || inFolders(role) || slices.ContainsFunc(c.folders, isInRole)
		})
	}
	if len(w.Given) == 0 {
		g.extras.Tasks, g.extras.Templates, g.extras.VarsFiles = ours.looseTasks, ours.looseTemplates, ours.looseVars
	}
	// Read the inventories and their group_vars in parallel with the code, to keep all processors busy.
	memo.Together(func() { project.Link(w.ctx, g.entries) }, func() { w.ReadRoles(w.ctx, likelyRoles) }, func() {
		g.setInventories(inventories)
		for _, inv := range inventories {
			inv.GroupLayers("", nil)
		}
		if len(g.entries) > 0 {
			g.Siblings()
			g.Scenarios()
		}
	})
	if err := g.addListedRuns(c); err != nil {
		return nil, err
	}
	if len(c.playbooks) == 0 {
		g.addCommands()
	}
	g.guess(c)
	return g, nil
}

func (w *Workspace) inventoriesOf(dir string) []*project.Inventory {
	return slices.Clone(w.layout().byProject[dir].inventories)
}

// entries returns the playbooks that none of the others imports. From an import cycle it keeps the first.
func (w *Workspace) entries(paths []string) []*playbook.Program {
	programs := memo.Parallel(paths, w.Program)
	importers := map[string][]*playbook.Program{}
	for _, program := range programs {
		for _, file := range program.Playbooks[1:] {
			real := w.Tree.Real(file.Path)
			importers[real] = append(importers[real], program)
		}
	}
	seen := map[string]bool{}
	return lists.Keep(programs, func(program *playbook.Program) bool {
		real := w.Tree.Real(program.Path)
		isImported := slices.ContainsFunc(importers[real], func(importer *playbook.Program) bool {
			return importer.Path < program.Path || !slices.Contains(importers[w.Tree.Real(importer.Path)], program)
		})
		isLink := real != program.Path && filepath.Dir(real) == filepath.Dir(program.Path) &&
			slices.Contains(paths, real)
		isEntry := !isImported && !isLink && !seen[real]
		seen[real] = seen[real] || isEntry
		return isEntry
	})
}
