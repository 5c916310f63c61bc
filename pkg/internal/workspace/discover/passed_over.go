package discover

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Start is a folder in which Ansible is taken to be started.
type Start struct {
	Dir    string
	Config *ansiblecfg.Config
	// GuessedRoleDirs are outside Ansible's search path, and hold roles that were found nowhere else.
	GuessedRoleDirs []string
}

// Starts returns the folders whose settings bear on the projects, by name.
func (w *Workspace) Starts() []Start {
	var dirs []string
	for _, p := range w.Projects {
		dirs = append(dirs, w.startDirs(p)...)
		for _, program := range p.Programs {
			dirs = append(dirs, w.StartDir(filepath.Dir(program.Path)))
		}
	}
	if dirs == nil {
		dirs = []string{w.StartDir(w.Root)}
	}
	var starts []Start
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		starts = append(starts, Start{dir, w.ConfigAt(dir), w.Linker(dir).GuessedRoleDirs()})
	}
	return starts
}

// PassedOver returns all that is there, or is named, and does not count, with the reason, by path.
func (w *Workspace) PassedOver() []diag.Unchecked {
	passed := slices.Concat(w.layout().passedOver, w.Unchecked, w.unchosen())
	for _, p := range w.Projects {
		passed = append(passed, p.Unchecked...)
	}
	for _, start := range w.Starts() {
		for _, skipped := range start.Config.PassedOver() {
			passed = append(passed, diag.Unchecked{Path: skipped.Path, Reason: skipped.Reason})
		}
	}
	slices.SortFunc(passed, func(a, b diag.Unchecked) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(passed)
}

// unchosen returns the inventories and playbooks that discovery found and no project has.
func (w *Workspace) unchosen() []diag.Unchecked {
	var chosen []*project.Inventory
	followed := map[string]bool{}
	for _, p := range w.Projects {
		chosen = append(chosen, p.Inventories...)
		for _, program := range p.Programs {
			for _, file := range program.Playbooks {
				followed[w.Tree.Real(file.Path)] = true
			}
		}
	}
	isRead := func(src string) bool {
		return slices.ContainsFunc(chosen, func(inv *project.Inventory) bool { return inv.Holds(w.Tree, src) })
	}
	var passed []diag.Unchecked
	for _, inv := range w.layout().inventories {
		if !slices.ContainsFunc(inv.Sources, isRead) {
			passed = append(passed, diag.Unchecked{Path: inv.Name, Reason: "an inventory that was not asked for"})
		}
	}
	for _, path := range w.layout().playbooks {
		if !followed[w.Tree.Real(path)] {
			passed = append(passed, diag.Unchecked{Path: path, Reason: "a playbook that was not asked for, and is paired with no inventory above"})
		}
	}
	return passed
}
