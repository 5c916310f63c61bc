package rewrite

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/project"
)

// varsRead is an entry of group_vars or host_vars and an inventory that reads it, by their paths before any move.
type varsRead struct{ inventory, entry string }

func (s *state) varsReads() []varsRead {
	var reads []varsRead
	for _, p := range s.workspace.Projects {
		for _, folder := range p.VarsFolders {
			entries, _ := p.Tree().List(folder.Path)
			for _, inv := range folder.Inventories {
				for _, entry := range entries {
					if inv.Has(project.VarsName(p.Config, entry)) {
						path := filepath.Join(p.Tree().Real(folder.Path), entry.Name)
						reads = append(reads, varsRead{s.plan.Origin(inv.Name), s.plan.Origin(path)})
					}
				}
			}
		}
	}
	return reads
}

// unreadSince returns the variables that an inventory read before and no longer does.
// No rule reports those as long as a sibling reads them.
func (s *state) unreadSince(before *state) []varsRead {
	still := map[varsRead]bool{}
	for _, read := range s.varsReads() {
		still[read] = true
	}
	return slices.DeleteFunc(before.varsReads(), func(read varsRead) bool { return still[read] })
}
