package discover

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// guess pairs the entry playbooks with the inventory of their ansible.cfg, and with those that have the names they use.
// An entry playbook is one that no other playbook imports.
func (g *pairing) guess(c choice) {
	isAsked := len(c.playbooks) > 0
	free := lists.Keep(g.Inventories, func(inv *project.Inventory) bool {
		// A template cannot be run directly, so it gets runs only if the user names it.
		return (isAsked || !g.isInNamedRun(inv)) && (!inv.Template || inv.Evidence >= diag.Stated)
	})
	if len(c.inventories) > 0 && !isAsked { // A test's or an example's playbook is not meant for the user's inventory.
		g.entries = lists.Keep(g.entries, func(program *playbook.Program) bool {
			return g.w.Evidence(program.Path) > diag.Inactive
		})
	}
	apart := g.separateFolders()
	for _, program := range g.entries {
		if g.best[program] == diag.Named && (isAsked || len(free) == 0) {
			continue
		}
		partners := g.suitableInventories(program, free, apart[filepath.Dir(program.Path)])
		configured := lists.Keep(free, func(inv *project.Inventory) bool { return inv.Configured })
		if isAsked && len(configured) == 1 {
			partners = configured
		}
		for _, inv := range partners {
			if isAsked && len(partners) == 1 && inv.Evidence > diag.Inactive {
				g.addNamed(inv, program, "the one inventory for the playbook that was given", nil)
			} else {
				g.addGuess(inv, program)
			}
		}
		if len(c.inventories) == 0 {
			g.addRunWithoutInventory(program)
		}
	}
	// An inventory that lacks most of what the others have is the one most in need of a check.
	isUntargeted := func(inv *project.Inventory) bool { return inv.Evidence == diag.Named && !g.isTargeted(inv) }
	for _, inv := range lists.Keep(free, isUntargeted) {
		targetsIt := func(program *playbook.Program) bool { return g.countMatches(inv, targets(program)) > 0 }
		for _, program := range lists.Keep(g.entries, targetsIt) {
			g.addGuess(inv, program)
		}
	}
	if !isAsked {
		g.borrowPlaybooks()
	}
}

// addGuess adds a run that is not written down anywhere.
func (g *pairing) addGuess(inv *project.Inventory, program *playbook.Program) {
	pair := project.Pair{
		Inventory: inv, Program: program, Evidence: diag.Guessed, Origin: "by the names that they have in common",
	}
	switch {
	case inv.Evidence == diag.Inactive:
		pair.Evidence, pair.Origin = diag.Inactive, "the inventory is "+string(inv.InactiveKind)
	case g.w.Evidence(program.Path) == diag.Inactive:
		pair.Evidence, pair.Origin = diag.Inactive, "the playbook is "+string(g.w.InactiveKindOf(program.Path))
	case g.isDefault(inv, program):
		pair.Evidence, pair.Origin, pair.ByDefault = diag.Stated, "the inventory in Ansible's settings", true
	}
	g.add(pair)
}

// isDefault reports whether Ansible would run a playbook on inv if it were given no -i.
func (g *pairing) isDefault(inv *project.Inventory, program *playbook.Program) bool {
	return (inv.Configured || len(inv.Absent) > 0) && inv.StartDir == g.w.StartDir(filepath.Dir(program.Path))
}

// addRunWithoutInventory adds a run on an empty inventory, if a playbook has no inventory or the one that ansible.cfg
// names is not in the repository.
func (g *pairing) addRunWithoutInventory(program *playbook.Program) {
	l, dir := g.w.layout(), g.w.StartDir(filepath.Dir(program.Path))
	absent := lists.Keep(l.absent[dir], func(path string) bool { return !l.misplaced[path] && !l.sampled[dir] })
	if len(absent) > 0 && g.best[program] < diag.Stated || g.best[program] == 0 {
		g.addGuess(g.emptyInventory(dir, absent), program)
	}
}

// suitableInventories returns the inventories that a playbook may be run on. It compares the names that the plays
// target, or else those that the code looks up. If no inventory has any of them, all inventories in use qualify, unless
// the playbook is in a separate folder.
func (g *pairing) suitableInventories(
	program *playbook.Program, inventories []*project.Inventory, isSeparate bool,
) []*project.Inventory {
	names := g.needs(program)
	candidates := lists.Keep(g.AllInventories(), func(inv *project.Inventory) bool {
		return !inv.Template || slices.Contains(inventories, inv)
	})
	mostMatches := func() (most int) {
		for _, inv := range candidates {
			most = max(most, g.countMatches(inv, names))
		}
		return most
	}
	most := mostMatches()
	if most == 0 && !isSeparate {
		names = g.lookups(program)
		most = mostMatches()
	}
	return lists.Keep(inventories, func(inv *project.Inventory) bool {
		isDefault := g.isDefault(inv, program)
		switch {
		case (inv.Evidence == diag.Named || isDefault) && (inv.Open || len(inv.Absent) > 0):
			return true
		case most == 0:
			return inv.Evidence == diag.Named || !isSeparate && (inv.Evidence > diag.Inactive || isDefault)
		case isDefault:
			return g.countMatches(inv, names) > 0
		}
		return convention.Suits(g.countMatches(inv, names), most)
	})
}

// separateFolders returns the subfolders that have their own roles, and whose plays target no name of any inventory.
// They are projects whose inventory is not in the repository.
func (g *pairing) separateFolders() map[string]bool {
	names, apart := map[string][]string{}, map[string]bool{}
	for _, program := range g.entries {
		dir := filepath.Dir(program.Path)
		if dir != g.Dir && g.Tree().IsDir(filepath.Join(dir, convention.RolesFolder)) {
			names[dir] = append(names[dir], targets(program)...)
		}
	}
	for dir, names := range names {
		hasNames := func(inv *project.Inventory) bool { return g.countMatches(inv, names) > 0 }
		apart[dir] = len(names) > 0 && !slices.ContainsFunc(g.AllInventories(), hasNames)
	}
	return apart
}

// borrowPlaybooks pairs an inventory that no play of its own project targets with the playbooks of an enclosing or
// nested project, as when clusters are kept next to a submodule.
func (g *pairing) borrowPlaybooks() {
	l := g.w.layout()
	idle := lists.Keep(g.Inventories, func(inv *project.Inventory) bool { return !inv.Template && !g.isTargeted(inv) })
	for _, dir := range l.projectDirs {
		if len(idle) == 0 || dir == g.Dir || !source.Within(dir, g.Dir) && !source.Within(g.Dir, dir) {
			continue
		}
		for _, program := range g.w.entries(l.byProject[dir].playbooks) {
			names := g.needs(program)
			for _, inv := range idle {
				if convention.SuitsAcrossProjects(g.countMatches(inv, names), len(names)) {
					g.addGuess(inv, program)
				}
			}
		}
	}
}

func (g *pairing) isInNamedRun(inv *project.Inventory) bool {
	return slices.Contains(slices.Collect(maps.Values(g.paired[inv])), diag.Named)
}

// isTargeted reports whether a play in one of inv's runs targets a name that inv has.
func (g *pairing) isTargeted(inv *project.Inventory) bool {
	for program, evidence := range g.paired[inv] {
		if evidence == diag.Named || g.countMatches(inv, targets(program)) > 0 {
			return true
		}
	}
	return false
}

// missesMostPlaybooks reports whether an inventory with hosts was paired only with playbooks that fit any inventory,
// while the other playbooks went to its siblings.
func (g *pairing) missesMostPlaybooks(inv *project.Inventory) bool {
	return inv.IsComplete() && !g.isTargeted(inv) &&
		slices.ContainsFunc(g.entries, func(program *playbook.Program) bool {
			return len(targets(program)) > 0 && g.paired[inv][program] == 0
		})
}

// targets returns the literal names that a playbook's plays target.
func targets(program *playbook.Program) []string {
	var names []string
	for _, slot := range program.Plays {
		for _, use := range slot.Play.Terms {
			isTarget := use.Term.Op != pattern.Exclude && use.Term.IsLiteral()
			if isOwnName(use.Name) && isTarget && !slot.Play.IsCompatibilityPlay() {
				names = append(names, use.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isOwnName reports whether an inventory has to define a name, unlike all, ungrouped and localhost.
func isOwnName(name string) bool {
	return name != "" && name != inventory.All && name != inventory.Ungrouped && !inventory.IsLocalhost(name)
}

// needs returns the targets of a playbook that are not optional.
func (g *pairing) needs(program *playbook.Program) []string {
	return slices.DeleteFunc(targets(program), g.Profile.IsOptional)
}

// lookups returns the groups that a playbook's code names anywhere.
func (g *pairing) lookups(program *playbook.Program) []string {
	var names []string
	for _, file := range project.CodeOf(g.w.ctx, program) {
		for _, use := range file.Uses {
			if use.Kind.NeedsGroup() && isOwnName(use.Name) {
				names = append(names, use.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), g.Profile.IsOptional)
}

// countMatches counts the names that inv has, exactly or in a similar spelling.
func (g *pairing) countMatches(inv *project.Inventory, names []string) int {
	return len(lists.Keep(names, func(name string) bool {
		return inv.MayDefine(name) || len(g.GroupsLike(inv, name)) > 0
	}))
}
