package rules

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

// isInventoryWrong picks the side to blame: the one that is alone with its spelling.
func (c *cluster) isInventoryWrong(m *mismatch) bool {
	g := c.Group(m.alike.Name)
	isWritten := g != nil && g.Place().File != nil && !g.Place().IsName()
	if !isWritten || g.Name == inventory.All || g.Name == inventory.Ungrouped {
		return false
	}
	needed, others := len(m.uses), len(c.usesOfAlike(m))
	switch {
	case others >= needed:
		return false
	case c.isOldName(g.Name, m.used) || c.pass.Elsewhere().Holder(m.used) != nil:
		return true
	}
	agreeing := lists.Keep(slices.Concat(c.pass.Inventories, c.pass.Siblings()), func(inv *project.Inventory) bool { return inv.Group(g.Name) != nil })
	votes := needed + len(c.varsFor(m.used))
	// A tie goes to the spelling that Ansible does not warn of.
	if c.Config.GroupNames != ansiblecfg.KeepSilently && inventory.SafeName(g.Name) == m.used {
		votes++
	}
	return others == 0 && votes > len(agreeing)
}

// varsFor returns, for each folder that the inventory reads, the first file of variables that is there for a name.
func (c *cluster) varsFor(name string) []string {
	var found []string
	for _, folder := range c.pass.VarsFolders {
		if paths := inventory.VarsFiles(c.pass.Tree(), c.Config, folder.Path, name); len(paths) > 0 && slices.Contains(folder.Inventories, c.Inventory) {
			found = append(found, paths[0])
		}
	}
	return found
}
