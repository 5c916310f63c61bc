package project

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
)

// Names are the names that a project defines anywhere outside its playbooks.
type Names struct {
	inventories []*Inventory
	// others are the names of commented-out groups, and the groups and hosts of scenarios.
	others    map[string]bool
	commented map[string]bool
}

// Defines tells whether name is, or may be, a group or a host somewhere.
func (n *Names) Defines(name string) bool {
	return n.others[name] || n.Holder(name) != nil || slices.ContainsFunc(n.inventories, func(inv *Inventory) bool { return inv.MayMake(name) })
}

// Holder returns an inventory that has name, or nil.
func (n *Names) Holder(name string) *Inventory {
	if i := slices.IndexFunc(n.inventories, func(inv *Inventory) bool { return inv.Has(name) }); i >= 0 {
		return n.inventories[i]
	}
	return nil
}

// IsCommentedOut tells whether some inventory carries the group as a comment, which is how authors say "optional".
func (n *Names) IsCommentedOut(name string) bool { return n.commented[name] }

// MayMake tells whether a plugin that was not run, or a template's placeholder, may give a group of that name.
func (inv *Inventory) MayMake(name string) bool {
	return slices.ContainsFunc(inv.Families, func(glob string) bool { return glob != "*" && pattern.Glob(glob, name) })
}

// knownNames returns the inventory's groups, with those that the settings of a plugin spell out.
func (inv *Inventory) knownNames() []string {
	return slices.Concat(inv.GroupNames(), lists.Keep(inv.Families, func(glob string) bool { return !strings.Contains(glob, "*") && inv.Group(glob) == nil }))
}

// Elsewhere returns the names that any inventory, sample, comment or test scenario of the project defines.
func (p *Project) Elsewhere() *Names { return p.names.Get(true, p.findNames) }

func (p *Project) findNames() *Names {
	n := &Names{inventories: slices.Concat(p.Inventories, p.Siblings()), others: map[string]bool{}, commented: map[string]bool{}}
	for _, inv := range n.inventories {
		for _, mention := range inv.Commented {
			n.others[mention.Name], n.commented[mention.Name] = true, true
		}
	}
	for _, place := range slices.Concat(p.Scenarios().Groups, p.Scenarios().Hosts) {
		n.others[place.Name] = true
	}
	return n
}
