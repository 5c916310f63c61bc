package refactor

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// VarsRead is an entry of group_vars or host_vars and an inventory that reads it, by their paths before any move.
type VarsRead struct{ Inventory, Entry string }

func (s *State) varsReads() []VarsRead {
	var reads []VarsRead
	for _, p := range s.Workspace.Projects {
		for _, folder := range p.VarsFolders {
			entries, _ := p.Tree().List(folder.Path)
			for _, inv := range folder.Inventories {
				for _, entry := range entries {
					if inv.Has(project.VarsName(p.Config, entry)) {
						path := filepath.Join(p.Tree().Real(folder.Path), entry.Name)
						reads = append(reads, VarsRead{s.Plan.Origin(inv.Name), s.Plan.Origin(path)})
					}
				}
			}
		}
	}
	return reads
}

// UnreadSince returns the variables that an inventory read before and no longer does.
// No rule reports those as long as a sibling reads them.
func (s *State) UnreadSince(before *State) []VarsRead {
	still := map[VarsRead]bool{}
	for _, read := range s.varsReads() {
		still[read] = true
	}
	return slices.DeleteFunc(before.varsReads(), func(read VarsRead) bool { return still[read] })
}
