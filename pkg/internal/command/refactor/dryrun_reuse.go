package refactor

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// editedCode returns the files that the plan edits, if all are plays, tasks or templates and nothing moves. Such a plan
// changes no inventory's values, and no run but those that reach one of the files. Otherwise it returns nil.
func (s *State) editedCode() map[*source.File]bool {
	if len(s.Plan.Moves()) > 0 {
		return nil
	}
	tree, paths := s.Workspace.Tree, s.Plan.Edited()
	isEdited := func(path string) bool { _, ok := slices.BinarySearch(paths, tree.Real(path)); return ok }
	edited, isCode := map[*source.File]bool{}, map[string]bool{}
	for _, p := range s.Workspace.Projects {
		for _, inv := range p.Inventories {
			if slices.ContainsFunc(inv.Files, isEdited) {
				return nil
			}
		}
		for _, file := range p.Files {
			if !isEdited(file.Path) {
				continue
			}
			if file.Vars != nil || file.Source == nil {
				return nil
			}
			edited[file.Source], isCode[tree.Real(file.Path)] = true, true
		}
	}
	if len(isCode) < len(paths) {
		return nil
	}
	return edited
}

// staysClean returns a test for the runs that are clean in before, and that the plan cannot change. before may be nil.
func (s *State) staysClean(before *State) func(*flow.Run) bool {
	edited := s.editedCode()
	if before == nil || edited == nil {
		return func(*flow.Run) bool { return false }
	}
	// Several commands may start one playbook on one inventory, so all such runs must be clean.
	type runKey struct {
		inventory, playbook string
		evidence            diag.Evidence
	}
	keyOf := func(run *flow.Run) runKey { return runKey{run.Inventory.Name, run.Program.Path, run.Evidence} }
	isClean := map[runKey]bool{}
	for _, run := range before.Runs {
		othersAre, hasOthers := isClean[keyOf(run)]
		isClean[keyOf(run)] = !before.Unclean[run] && (othersAre || !hasOthers)
	}
	isEdited, isTouched := func(file *playbook.File) bool { return edited[file.Source] }, map[*playbook.Program]bool{}
	for _, p := range s.Workspace.Projects {
		for _, program := range p.Programs {
			isTouched[program] = slices.ContainsFunc(p.Reached(program), isEdited)
		}
	}
	return func(run *flow.Run) bool { return isClean[keyOf(run)] && !isTouched[run.Program] }
}
