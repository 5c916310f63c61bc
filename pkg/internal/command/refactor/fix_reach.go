package refactor

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// reachesBeyond reports whether an attempt's fixes may affect something that wide has and narrow lacks. Both are the
// project before those fixes. They cannot if they only rename groups in the files of narrow's inventories, no other
// inventory has the old names or reads those files, and narrow has every run that does, but for tests whose plays are
// on other groups. A check of wide would then repeat that of narrow.
func reachesBeyond(t *attempt, narrow, wide *State) bool {
	if len(t.groups) == 0 || len(t.corrected) == 0 || narrow.Workspace.Request.Snapshot != nil {
		return true
	}
	tree, changed := wide.Workspace.Tree, changesOf(t, narrow)
	// touches returns the changed paths that are, or hold, one of the files.
	touches := func(paths []string, files []*playbook.File) (touched []string) {
		for _, file := range files {
			paths = append(paths, file.Path)
		}
		for _, path := range paths {
			for path = tree.Real(path); path != source.Dir(path); path = source.Dir(path) {
				if changed[path] {
					touched = append(touched, path)
				}
			}
		}
		return touched
	}
	type run struct{ inventory, playbook string }
	inventories, runs, isData := map[string]bool{}, map[run]bool{}, map[string]bool{}
	for _, p := range narrow.Workspace.Projects {
		for _, inv := range p.Inventories {
			inventories[identityOf(inv)] = true
			for _, path := range touches(slices.Clone(inv.Files), p.VarsOf(inv)) {
				isData[path] = true
			}
		}
		for _, pair := range p.Pairs {
			runs[run{identityOf(pair.Inventory), pair.Program.Path}] = true
		}
	}
	if len(isData) < len(changed) {
		return true
	}
	for _, p := range wide.Workspace.Projects {
		isAffected := func(inv *project.Inventory) bool {
			hasOldName := slices.ContainsFunc(inv.GroupNames(), func(name string) bool { return t.groups[name] != "" })
			return !inventories[identityOf(inv)] &&
				(hasOldName || touches(slices.Clone(inv.Files), p.VarsOf(inv)) != nil)
		}
		loadsChange := func(program *playbook.Program) bool { return touches(nil, p.Reached(program)) != nil }
		isLeftOut := func(pair *project.Pair) bool {
			inventory := identityOf(pair.Inventory)
			return inventories[inventory] && !runs[run{inventory, pair.Program.Path}] &&
				(pair.Evidence > diag.Inactive || mayTarget(pair.Program, t.groups))
		}
		if slices.ContainsFunc(p.Inventories, isAffected) || slices.ContainsFunc(p.Pairs, isLeftOut) ||
			slices.ContainsFunc(p.Programs, loadsChange) {
			return true
		}
	}
	return false
}

// mayTarget reports whether the pattern of one of a program's plays may have one of the old names.
func mayTarget(program *playbook.Program, renamed map[string]string) bool {
	return slices.ContainsFunc(program.Playbooks, func(file *playbook.File) bool {
		return slices.ContainsFunc(file.Uses, func(use *playbook.Use) bool {
			return use.Play != nil && (use.Name == "" || !use.Term.IsLiteral() || renamed[use.Name] != "")
		})
	})
}

// identityOf returns a text that is the same for inventories that read the same files.
func identityOf(inv *project.Inventory) string { return strings.Join(inv.Files, "\n") }

// changesOf returns the resolved paths that the fixes of t edit or move, as they are at start.
func changesOf(t *attempt, start *State) map[string]bool {
	changed := map[string]bool{}
	for _, f := range t.fixed {
		for _, at := range placesOf(f.Fix) {
			changed[start.Workspace.Tree.Real(at.Path())] = true
		}
	}
	return changed
}
