package names

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// definitions are the names that a project gives outside the sources of its inventories.
type definitions struct {
	// commented are the groups that an inventory carries as a comment, which is how authors say "optional".
	commented map[string]source.Span
	scenarios map[string]source.Span
	// unchecked returns what the playbooks make that were not asked for.
	unchecked func() *Code
}

func (p *Project) findDefinitions() *definitions {
	d := &definitions{commented: map[string]source.Span{}, scenarios: map[string]source.Span{}}
	for _, inv := range slices.Backward(p.AllInventories()) {
		for _, mention := range inv.Commented {
			d.commented[mention.Name] = mention.Span
		}
	}
	for _, place := range slices.Concat(p.Scenarios().Hosts, p.Scenarios().Groups) {
		d.scenarios[place.Name] = place.Span
	}
	d.unchecked = sync.OnceValue(func() *Code {
		c := newCode()
		for _, file := range p.Workspace.CodeLeftOut(p.Project) {
			for _, use := range file.Uses {
				c.add(use)
			}
		}
		return c
	})
	return d
}

// holder returns the first of the project's inventories that has name and is wanted, or nil.
// It loads the siblings only if no inventory that is checked will do.
func holder(p *project.Project, name string, wanted func(*project.Inventory) bool) *project.Inventory {
	find := func(inventories []*project.Inventory) *project.Inventory {
		if i := slices.IndexFunc(inventories, func(inv *project.Inventory) bool { return inv.Offers(name) && wanted(inv) }); i >= 0 {
			return inventories[i]
		}
		return nil
	}
	if inv := find(p.Inventories); inv != nil {
		return inv
	}
	return find(p.Siblings())
}

func anyInventory(*project.Inventory) bool { return true }

// whereDefined says which inventory, scenario or task of the project gives a name, or returns "".
func (p *Project) whereDefined(name string) string {
	if inv := holder(p.Project, name, anyInventory); inv != nil {
		return p.rel(inv.Name) + " has it"
	}
	if maker := p.Code.Maker(name); maker != nil {
		return "a task of " + p.rel(maker.Span.Path()) + " makes it"
	}
	d := p.definitions()
	if at, ok := d.scenarios[name]; ok {
		return p.rel(at.Path()) + " has it"
	}
	if at, ok := d.commented[name]; ok {
		return p.rel(at.Path()) + " has it commented out"
	}
	if maker := d.unchecked().Maker(name); maker != nil {
		return "a task of " + p.rel(maker.Span.Path()) + " makes it"
	}
	return ""
}

// IsDefined tells whether any inventory, scenario or task of the project gives a name.
func (p *Project) IsDefined(name string) bool { return p.whereDefined(name) != "" }

// IsHostSomewhere tells whether any of the project's inventories has a host of that name.
func (p *Project) IsHostSomewhere(name string) bool {
	return holder(p.Project, name, func(inv *project.Inventory) bool { return inv.HasHost(name) }) != nil
}

// FitsSomeName tells whether a glob fits a group or a host of any of the project's inventories.
func (p *Project) FitsSomeName(glob string) bool {
	return slices.ContainsFunc(p.AllInventories(), func(inv *project.Inventory) bool {
		_, matched, _ := pattern.Term{Text: glob, Name: glob}.Select(inv)
		return matched
	})
}

// IsSharedName tells whether a name belongs to another project of the workspace, with which the code that uses it is shared.
// That code lies outside this project, or is not reached by any of its playbooks.
func (p *Project) IsSharedName(name string) bool {
	uses := p.Code.Groups.Of(name)
	isOwn := func(use *playbook.Use) bool { return source.Within(p.Dir, use.Span.Path()) }
	if len(uses) == 0 || len(p.UnusedCode.Groups.Of(name)) < len(uses) && slices.ContainsFunc(uses, isOwn) {
		return false
	}
	return p.IsInOtherProject(name)
}

// IsInOtherProject tells whether an inventory of another project of the workspace has a name.
func (p *Project) IsInOtherProject(name string) bool {
	return slices.ContainsFunc(p.Workspace.Projects, func(other *project.Project) bool {
		return other != p.Project && slices.ContainsFunc(other.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
	})
}

func (p *Project) rel(path string) string { return source.Rel(p.Workspace.Dir, path) }
