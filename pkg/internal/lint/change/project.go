package change

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// projectChange is one project before the change, and what has become of it. Its functions do their work on first use,
// since most changes remove no name.
type projectChange struct {
	*Comparison
	before      *project.Project
	after       []*project.Project
	inventories []InventoryPair

	// runs returns the runs of the later version, and uses what its code in use names.
	runs func() []*flow.Run
	uses func() *usage
	// made returns the names that the later version's tasks may make.
	made func() *madeNames
	// remaining returns all inventories of the later version, also those that the request leaves out.
	remaining func() []*project.Inventory
}

func (c *Comparison) newProjectChange(
	before *project.Project, after []*project.Project, pairs []InventoryPair,
) *projectChange {
	p := &projectChange{Comparison: c, before: before, after: after, inventories: pairs}
	p.runs = sync.OnceValue(func() []*flow.Run {
		return slices.Concat(
			lists.Map(after, func(later *project.Project) []*flow.Run { return c.After.NamesOf(later).Runs })...)
	})
	p.remaining = sync.OnceValue(func() []*project.Inventory {
		return lists.Unique(slices.Concat(lists.Map(after, (*project.Project).AllInventories)...))
	})
	p.uses, p.made = sync.OnceValue(p.findUses), sync.OnceValue(p.findMade)
	return p
}

// programsInUse leaves out the playbooks of tests and examples, unless there are no others.
func programsInUse(p *project.Project) []*playbook.Program {
	pairs := lists.Keep(p.Pairs, func(pair *project.Pair) bool { return pair.Evidence > diag.Inactive })
	if len(pairs) == 0 {
		pairs = p.Pairs
	}
	return lists.Unique(lists.Map(pairs, func(pair *project.Pair) *playbook.Program { return pair.Program }))
}

// usage is the places where the later version names groups and hosts.
type usage struct {
	byName map[string][]*playbook.Use
	// patterns are the terms of plays that are globs or regular expressions.
	patterns []*playbook.Use
	// playbooks has the entry playbooks that reach each file of code, by their paths before the change.
	playbooks map[string][]string
	// values has the variables whose value, or an item of it, is exactly some text.
	values func() map[string][]variableValue
	// shortNames has the texts that are compared with inventory_hostname_short.
	shortNames func() map[string][]source.Span
}

type variableValue struct {
	variable string
	span     source.Span
}

func (p *projectChange) findUses() *usage {
	u := &usage{byName: map[string][]*playbook.Use{}, playbooks: map[string][]string{}}
	var files []*playbook.File
	seen, hasProgram := map[*playbook.File]bool{}, map[string]bool{}
	add := func(index *playbook.Index, entry string, code []*playbook.File) {
		for _, file := range code {
			if entry != "" {
				u.playbooks[file.Path] = append(u.playbooks[file.Path], entry)
			}
			if !seen[file] && !p.After.Workspace().Settings.Excluded(file.Path) {
				seen[file], files = true, append(files, file)
				u.add(index, file)
			}
		}
	}
	for _, later := range p.after {
		for _, program := range programsInUse(later) {
			hasProgram[program.Path] = true
			add(later.Index, p.Origin(program.Path), later.Reached(program))
		}
		for _, inv := range later.Inventories {
			add(later.Index, "", later.VarsOf(inv))
		}
	}
	// A playbook may no longer be paired with an inventory for the very reason that the inventory has lost its groups.
	for _, old := range programsInUse(p.before) {
		if !hasProgram[old.Path] && p.After.Tree.IsFile(old.Path) {
			add(nil, old.Path, project.CodeOf(p.ctx, p.After.Workspace().Program(old.Path)))
		}
	}
	u.values = sync.OnceValue(func() map[string][]variableValue { return valuesIn(files) })
	u.shortNames = sync.OnceValue(func() map[string][]source.Span { return shortNamesIn(files) })
	return u
}

// add records the uses in a file. index may be nil.
func (u *usage) add(index *playbook.Index, file *playbook.File) {
	uses := file.Uses
	if index != nil {
		uses = index.Uses(file)
	}
	for _, use := range uses {
		switch {
		case use.Name == "" || use.Kind == playbook.Made || use.Kind == playbook.HostMade:
		case use.Kind == playbook.Term && !use.Term.IsLiteral():
			u.patterns = append(u.patterns, use)
		default:
			u.byName[use.Name] = append(u.byName[use.Name], use)
		}
	}
}

func valuesIn(files []*playbook.File) map[string][]variableValue {
	values := map[string][]variableValue{}
	for _, file := range files {
		for _, v := range file.Vars {
			for _, item := range v.Data.Items() {
				if text, ok := item.Literal(); ok && v.Name != "ansible_host" {
					values[text.Source] = append(values[text.Source], variableValue{v.Name, text.Span()})
				}
			}
		}
	}
	return values
}

// madeNames are the names that group_by and add_host may make.
type madeNames struct {
	literal map[string]bool
	// families are globs of the names that are partly computed.
	families []string
}

func (m *madeNames) has(name string) bool {
	return m.literal[name] ||
		slices.ContainsFunc(m.families, func(glob string) bool { return pattern.Glob(glob, name) })
}

func (p *projectChange) findMade() *madeNames {
	m := &madeNames{literal: map[string]bool{}}
	for _, later := range p.after {
		for _, program := range programsInUse(later) {
			for _, file := range later.Reached(program) {
				for _, use := range later.Index.Uses(file) {
					if use.Kind != playbook.Made && use.Kind != playbook.HostMade {
						continue
					}
					if m.literal[use.Name] = true; playbook.IsSpecific(use.Family) {
						m.families = append(m.families, use.Family)
					}
				}
			}
		}
	}
	m.families = lists.Unique(m.families)
	for _, run := range p.runs() {
		for _, name := range slices.Concat(run.Made(), run.AddedHosts()) {
			m.literal[name] = m.literal[name] || run.Evidence > diag.Inactive
		}
	}
	return m
}

// playbooksOf returns the entry playbooks that are run on an inventory in either version, by their earlier paths.
func (p *projectChange) playbooksOf(pair InventoryPair) map[string]bool {
	paths := map[string]bool{}
	for _, inv := range []*Inventory{pair.Before, pair.After} {
		if inv == nil {
			continue
		}
		for _, run := range inv.Project.Pairs {
			if run.Inventory == inv.Inventory {
				paths[p.Origin(run.Program.Path)] = true
			}
		}
	}
	return paths
}
