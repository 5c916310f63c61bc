package discover

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Start is a folder in which Ansible is assumed to be started.
type Start struct {
	Dir    string
	Config *ansiblecfg.Config
	// GuessedRoleDirs are outside Ansible's search path, and hold roles that were found nowhere else.
	GuessedRoleDirs []string
}

// Starts returns the folders whose Ansible settings affect the projects, sorted by name.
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

// Skipped returns everything that was found or named and then skipped, with the reason, sorted by path.
func (w *Workspace) Skipped() []diag.Unchecked {
	skipped := slices.Concat(w.layout().skipped, w.Unchecked, w.notRequested())
	for _, p := range w.Projects {
		skipped = append(skipped, p.Unchecked...)
	}
	for _, start := range w.Starts() {
		for _, file := range start.Config.Skipped() {
			skipped = append(skipped, diag.Unchecked{Path: file.Path, Reason: file.Reason})
		}
	}
	slices.SortFunc(skipped, func(a, b diag.Unchecked) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(skipped)
}

// notRequested returns the inventories and playbooks that discovery found and that belong to no loaded project.
func (w *Workspace) notRequested() []diag.Unchecked {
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
	var skipped []diag.Unchecked
	for _, inv := range w.layout().inventories {
		if !slices.ContainsFunc(inv.Sources, isRead) {
			skipped = append(skipped, diag.Unchecked{Path: inv.Name, Reason: "an inventory that was not asked for"})
		}
	}
	for _, path := range w.layout().playbooks {
		if !followed[w.Tree.Real(path)] {
			reason := "a playbook that was not asked for, and is paired with no inventory above"
			skipped = append(skipped, diag.Unchecked{Path: path, Reason: reason})
		}
	}
	return skipped
}
