package names

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Entry is what a project knows about one name, whichever inventory and playbook are run.
type Entry struct {
	// Uses are the places in the code that need a group of that name.
	Uses []*playbook.Use
	// Definition is the first thing that defines the name. Its Kind is 0 if nothing does.
	Definition Definition
}

// Definition is something that defines a name.
type Definition struct {
	Kind DefinitionKind
	Path string
}

// DefinitionKind says what defines a name.
type DefinitionKind uint8

const (
	// CommentedOut is a group in a comment of an inventory, which is how authors mark one as optional.
	CommentedOut DefinitionKind = iota + 1
	// InInventory includes samples and templates.
	InInventory
	// InScenario is a Molecule scenario or a Vagrantfile.
	InScenario
	// ByTask is group_by or add_host.
	ByTask
)

// table holds the entries of a project. Each is computed on first use.
type table struct {
	entries memo.Map[string, *Entry]
	// written has the names that are commented out, and those of scenarios.
	written func() map[string]Definition
	// sampleVars maps each group that has a file such as group_vars/web.yml.sample to that file's path.
	sampleVars func() map[string]string
	// leftOut is the code of the playbooks that the user did not ask for.
	leftOut func() *Code
}

func (t *table) init(p *Project) {
	t.written = sync.OnceValue(func() map[string]Definition {
		written := map[string]Definition{}
		for _, place := range slices.Concat(p.Scenarios().Hosts, p.Scenarios().Groups) {
			written[place.Name] = Definition{InScenario, place.Span.Path()}
		}
		for _, inv := range slices.Backward(p.AllInventories()) {
			for _, mention := range inv.Commented {
				written[mention.Name] = Definition{CommentedOut, mention.Span.Path()}
			}
		}
		return written
	})
	t.sampleVars = sync.OnceValue(func() map[string]string {
		samples := map[string]string{}
		for _, folder := range lists.Keep(p.VarsFolders, func(f *project.VarsFolder) bool { return !f.ForHosts }) {
			entries, _ := p.Tree().List(folder.Path)
			for _, entry := range entries {
				if name := convention.SampleVarsName(entry.Name); name != "" {
					samples[name] = source.Join(folder.Path, entry.Name)
				}
			}
		}
		return samples
	})
	t.leftOut = sync.OnceValue(func() *Code {
		c := newCode()
		for _, file := range p.Workspace.CodeLeftOut(p.Project) {
			for _, use := range file.Uses {
				c.add(use)
			}
		}
		return c
	})
}

// Lookup returns the entry of a name.
func (p *Project) Lookup(name string) *Entry {
	return p.table.entries.Get(name, func() *Entry {
		return &Entry{Uses: p.Code.Groups.Of(name), Definition: p.findDefinition(name)}
	})
}

func (p *Project) findDefinition(name string) Definition {
	written := p.table.written()[name]
	if written.Kind == CommentedOut {
		return written
	}
	if inv := p.holder(name, anyInventory); inv != nil {
		return Definition{InInventory, inv.Name}
	}
	if maker := p.Code.Maker(name); maker != nil {
		return Definition{ByTask, maker.Span.Path()}
	}
	if written.Kind != 0 {
		return written
	}
	if maker := p.table.leftOut().Maker(name); maker != nil {
		return Definition{ByTask, maker.Span.Path()}
	}
	return Definition{}
}

// IsDefined reports whether any inventory, scenario or task of the project defines a name.
// It reads no other inventory if one that is being checked has the name.
func (p *Project) IsDefined(name string) bool {
	return slices.ContainsFunc(p.Inventories, func(inv *project.Inventory) bool { return inv.MayDefine(name) }) ||
		p.Lookup(name).Definition.Kind != 0
}

func (p *Project) describe(d Definition) string {
	switch d.Kind {
	case CommentedOut:
		return p.rel(d.Path) + " has it commented out"
	case ByTask:
		return "a task of " + p.rel(d.Path) + " creates it"
	}
	return p.rel(d.Path) + " has it"
}

// holder returns the first of the project's inventories that has name and satisfies wanted, or nil. It loads the
// unchecked inventories only if no checked one matches.
func (p *Project) holder(name string, wanted func(*project.Inventory) bool) *project.Inventory {
	find := func(inventories []*project.Inventory) *project.Inventory {
		for _, inv := range inventories {
			if inv.MayDefine(name) && wanted(inv) {
				return inv
			}
		}
		return nil
	}
	if inv := find(p.Inventories); inv != nil {
		return inv
	}
	return find(p.Siblings())
}

func anyInventory(*project.Inventory) bool { return true }

// IsHostSomewhere reports whether any of the project's inventories has a host of that name.
func (p *Project) IsHostSomewhere(name string) bool {
	return p.holder(name, func(inv *project.Inventory) bool { return inv.HasHost(name) }) != nil
}

// FitsSomeName reports whether a glob matches a group or a host of any of the project's inventories.
func (p *Project) FitsSomeName(glob string) bool {
	return slices.ContainsFunc(p.AllInventories(), func(inv *project.Inventory) bool {
		_, matched, _ := pattern.Term{Text: glob, Name: glob}.Select(inv)
		return matched
	})
}

func (p *Project) rel(path string) string { return source.Rel(p.Workspace.Dir, path) }
