package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// few is how many inventories, files of one, or entry playbooks a project can have and still be taken to use them all.
// Larger collections hold examples, test data, leftovers, and input for other tools.
const few = 5

// noteDoubts gives each inventory that discovery formed the reason, if there is one, not to take it for one in use.
func (w *Workspace) noteDoubts(l *layout) {
	for _, inv := range l.inventories {
		switch {
		case !inv.Guessed:
		case inv.Template:
			inv.doubt = "it is a template"
		case len(inv.Sources) > few:
			inv.doubt = fmt.Sprintf("its %d files may each be an inventory", len(inv.Sources))
		case len(l.inventories) > few && !w.isWorkplace(inv.home) && !w.isWorkplace(ownerOf(inv)):
			inv.doubt = fmt.Sprintf("it is one of %d, with no ansible.cfg or roles beside it", len(l.inventories))
		case w.isSpareDynamic(inv):
			inv.doubt = "Ansible's settings are written for another"
		}
	}
}

var environmentFolders = strings.Fields("environments envs clusters")

// ownerOf returns the folder that an inventory belongs to: its home, or for environments/prod the one above both.
func ownerOf(inv *Inventory) string {
	if above := filepath.Dir(inv.home); slices.Contains(environmentFolders, filepath.Base(above)) {
		return filepath.Dir(above)
	}
	return inv.home
}

// isWorkplace tells whether dir looks like a folder from which people run Ansible.
func (w *Workspace) isWorkplace(dir string) bool {
	has := func(path string) bool { return w.Tree.Entry(filepath.Join(dir, path)).Kind != source.Missing }
	return dir == w.Root || has(configName) || has("roles") || has("playbooks")
}

// isSpareDynamic tells whether an inventory is only scripts and plugins, where ansible.cfg names another.
// Those need settings of their own, which whoever uses them has to give.
func (w *Workspace) isSpareDynamic(inv *Inventory) bool {
	return len(w.config(inv.startDir).Inventory) > 0 && !slices.ContainsFunc(inv.Sources, func(path string) bool {
		shape := inventory.Sniff(w.Tree, path)
		return shape != inventory.Plugin && shape != inventory.Script
	})
}

// Doubt says why an inventory may not be in use as it was found, or may be for other playbooks.
// It returns "" for one that the user named or that an ordinary project would use.
func (p *Project) Doubt(inv *Inventory) string {
	isInNamedRun := slices.ContainsFunc(p.Pairs, func(pair Pair) bool { return pair.Inventory == inv && pair.Named })
	// Who gives a path asks for it to be checked against every inventory that Ansible could read.
	isAskedFor := len(p.workspace.Given) > 0 && !inv.Template
	if inv.Given || isInNamedRun || isAskedFor {
		return ""
	}
	return inv.doubt
}

// UsesEveryPlaybook tells whether each entry playbook can be taken to be in use: the user chose them, or they are few.
func (p *Project) UsesEveryPlaybook() bool {
	return len(p.workspace.Given) > 0 || len(p.entries) <= few
}
