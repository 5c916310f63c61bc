package server

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// A workspace may hold many projects. An edit to a file that only one of them loads is followed by a partial check of
// that project, and the other projects keep their findings. Saving a file checks them all.

// sharedFile stands for the owner of a file that several projects load.
const sharedFile = ""

// findOwners gives, for the resolved path of each file that is loaded, the folder of the project that loads it.
func (a *analysis) findOwners(earlier map[string]string) map[string]string {
	owners := make(map[string]string, len(earlier))
	maps.Copy(owners, earlier)
	if a.workspace == nil {
		return owners
	}
	for _, p := range a.workspace.Projects {
		dir := a.workspace.ProjectDir(p.Dir)
		add := func(path string) {
			real := a.tree.Real(path)
			if owner, isKnown := owners[real]; isKnown && owner != dir {
				owners[real] = sharedFile
			} else {
				owners[real] = dir
			}
		}
		for _, inv := range p.Inventories {
			for _, path := range inv.Files {
				add(path)
			}
		}
		for _, file := range p.Files {
			if file.Path != "" {
				add(file.Path)
			}
		}
	}
	return owners
}

// projectTouchedBy returns the folder of the one project that edits to paths can affect.
// It returns "" if the whole workspace has to be checked, or if that has no other project.
func (a *analysis) projectTouchedBy(paths []string) string {
	if a == nil || a.workspace == nil || len(paths) == 0 {
		return ""
	}
	w, dir := a.workspace, a.workspace.ProjectDir(paths[0])
	isOther := func(p *project.Project) bool { return w.ProjectDir(p.Dir) != dir }
	isForeign := func(path string) bool { return a.owners()[a.tree.Real(path)] != dir }
	if a.whole == nil && !slices.ContainsFunc(w.Projects, isOther) || slices.ContainsFunc(paths, isForeign) {
		return ""
	}
	return dir
}

// keepOthers completes a partial analysis with the findings that the one before it has for the other projects.
func (a *analysis) keepOthers(before *analysis) {
	isOurs := func(path string) bool { return a.workspace.ProjectDir(path) == a.only }
	isChecked := func(f diag.Finding) bool {
		switch owner, isLoaded := a.owners()[a.tree.Real(f.Span.Path())]; {
		case owner != sharedFile:
			return owner == a.only
		case len(f.Inventories) > 0:
			return len(lists.Keep(f.Inventories, isOurs)) == len(f.Inventories)
		default:
			return !isLoaded && isOurs(f.Span.Path())
		}
	}
	a.findings = append(lists.Keep(a.findings, isChecked),
		slices.DeleteFunc(slices.Clone(before.findings), isChecked)...)
	slices.SortFunc(a.findings, diag.Compare)
}

// isEnoughFor reports whether a partial analysis can answer for a file. A fix has to be verified against all projects.
func (a *analysis) isEnoughFor(path string) bool {
	hasFix := func(f diag.Finding) bool { return f.Fix != nil && a.isSameFile(f.Span.Path(), path) }
	return a.owners()[a.tree.Real(path)] == a.only && !slices.ContainsFunc(a.findings, hasFix)
}

// snapshots returns what the analysis has seen of the disk, and what the last whole one has.
func (a *analysis) snapshots() []*snapshot {
	if a.whole == nil || a.whole == a.snapshot {
		return []*snapshot{a.snapshot}
	}
	return []*snapshot{a.whole, a.snapshot}
}

// dependsOn reports whether a change to path on the disk may change the analysis.
func (a *analysis) dependsOn(path string) bool {
	return slices.ContainsFunc(a.snapshots(), func(s *snapshot) bool {
		return s.saw(path) || s.saw(filepath.Dir(path))
	})
}

func (a *analysis) isStale() bool {
	return slices.ContainsFunc(a.snapshots(), func(s *snapshot) bool { return s.isOutdated(a.root) })
}
