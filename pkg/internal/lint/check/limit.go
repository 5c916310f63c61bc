package check

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// maxFindings bounds the memory and time that findings take. Exceeding it fails the check, because stopping early could
// miss an error.
var maxFindings = source.LimitCount(50_000, "findings")

// checkUseCount fails if a project's code uses undefined names so often that checking it would exceed maxFindings.
func checkUseCount(w *discover.Workspace, p *project.Project) error {
	if !slices.ContainsFunc(p.Inventories, (*project.Inventory).IsComplete) {
		return nil
	}
	total := 0
	for _, file := range p.Files {
		total += len(file.Uses)
	}
	if maxFindings.Allows(total) {
		return nil
	}
	missing := 0
	for _, file := range p.Files {
		for _, use := range file.Uses {
			has := func(inv *project.Inventory) bool { return inv.Has(use.Name) }
			if use.Name != "" && !inventory.IsLocalhost(use.Name) && !slices.ContainsFunc(p.Inventories, has) &&
				!w.Settings.Excluded(file.Path) {
				missing++
			}
			if !maxFindings.Allows(missing) {
				return tooManyFindings(w, use.Span)
			}
		}
	}
	return nil
}

func tooManyFindings(w *discover.Workspace, at source.Span) error {
	return fmt.Errorf("%s: the check would exceed %v; exclude generated files in the settings",
		at.Place(w.Dir), maxFindings)
}
