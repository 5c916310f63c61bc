package rewrite

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// ReadOnly returns why a place must not be changed, in words that complete "it is", or "" if it may be.
func ReadOnly(w *discover.Workspace, at source.Span) string {
	path := at.Path()
	if at.IsName() && w.Tree.Entry(path).Link { // A link is moved itself, wherever it leads.
		path = filepath.Dir(path)
	}
	if foreign, ok := w.Foreign(path); ok {
		return foreign.Reason.String()
	}
	if !source.Within(w.Tree.Real(w.Root), w.Tree.Real(path)) {
		return discover.OutsideProject.String()
	}
	return ""
}

// affectsProject reports whether a file is the project's own, or is someone else's and takes part in the project's
// runs.
func (f *finder) affectsProject(path string) bool {
	foreign, isForeign := f.w.Foreign(path)
	mayBeLoaded := foreign.Reason.IsAnsibleCode() || foreign.Reason == discover.InToolTree // As .ansible/roles is.
	return !isForeign || source.Dir(path) == f.hooksDir || mayBeLoaded && f.inOwnRuns()[f.w.Tree.Real(path)]
}

// findOwnRunFiles returns the resolved paths of the files in each run that has the project's inventory or playbook.
func (f *finder) findOwnRunFiles() map[string]bool {
	files := map[string]bool{}
	isOwn := func(path string) bool {
		_, isForeign := f.w.Foreign(path)
		return filepath.IsAbs(path) && !isForeign
	}
	for _, p := range f.w.Projects {
		programs, inventories := map[*playbook.Program]bool{}, map[*project.Inventory]bool{}
		for _, pair := range p.Pairs {
			if isOwn(pair.Program.Path) || isOwn(pair.Inventory.Name) && pair.Inventory.Evidence > diag.Inactive {
				programs[pair.Program] = true
				inventories[pair.Inventory] = inventories[pair.Inventory] || pair.Evidence > diag.Inactive
			}
		}
		for program := range programs {
			f.addPaths(files, p.Reached(program))
		}
		for inv, isInUse := range inventories {
			if isInUse {
				f.addInventoryPaths(files, p, inv)
			}
		}
		for _, folder := range p.VarsFolders {
			if slices.ContainsFunc(folder.Inventories, func(inv *project.Inventory) bool { return inventories[inv] }) {
				files[f.w.Tree.Real(folder.Path)] = true
			}
		}
	}
	return files
}

func (f *finder) addPaths(paths map[string]bool, files []*playbook.File) {
	for _, file := range files {
		paths[f.w.Tree.Real(file.Path)] = true
	}
}

func (f *finder) addInventoryPaths(paths map[string]bool, p *project.Project, inv *project.Inventory) {
	for _, path := range inv.Files {
		paths[f.w.Tree.Real(path)] = true
	}
	f.addPaths(paths, p.VarsOf(inv))
}

// Affects reports whether a rename in the project has to take a place into account.
func (found *Found) Affects(place Place) bool {
	f, path := found.finder, place.Span.Path()
	if place.Span.IsName() {
		path = filepath.Dir(path)
	}
	if !filepath.IsAbs(path) || f.affectsProject(path) {
		return true
	}
	// Code in another checkout that has no inventory with the name can only mean the project's.
	foreign, _ := f.w.Foreign(path)
	isCheckout := foreign.Reason == discover.InSubmodule || foreign.Reason == discover.InRepository
	if place.Kind == CommandPlace && place.RunsOn != nil {
		return foreign.Reason.IsAnsibleCode() && f.affectsProject(place.RunsOn.Name)
	}
	return isCheckout && place.Kind == UsedPlace && !slices.ContainsFunc(f.Of(place.Name), func(other Place) bool {
		return other.Kind.Defines() && source.Within(foreign.Dir, f.w.Tree.Real(other.Span.Path()))
	})
}
