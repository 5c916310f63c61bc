package project

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// surveyProject pairs the chosen inventories and playbooks of the project in dir.
func (w *Workspace) surveyProject(dir string, c choice) (*Project, error) {
	l, p := w.layout(), w.newProject(dir)
	isOurs := func(path string) bool { return l.projectOf(path) == dir }
	inventories := lists.Keep(c.inventories, func(inv *Inventory) bool { return isOurs(inv.home) })
	inFolders := func(path string) bool {
		return slices.ContainsFunc(c.folders, func(folder string) bool { return source.Within(folder, path) })
	}
	entries := w.entries(lists.Keep(l.playbooks, isOurs))
	isWhole := len(w.Given) == 0 && len(c.inventories) == 0
	switch {
	case len(c.playbooks) > 0:
		entries = memo.Parallel(lists.Keep(c.playbooks, isOurs), w.program)
	case len(inventories) > 0 || isWhole:
	case slices.ContainsFunc(l.playbooks, inFolders):
		entries = w.entries(lists.Keep(l.playbooks, func(path string) bool { return isOurs(path) && inFolders(path) }))
	case len(c.inventories) > 0 || !slices.ContainsFunc(c.folders, isOurs):
		return p, nil
	}
	if len(inventories) == 0 && (len(entries) > 0 || isWhole) {
		inventories = w.inventoriesOf(dir)
	}
	if len(c.playbooks) == 0 {
		p.spareRoles = lists.Keep(l.roles, func(role string) bool {
			isInRole := func(folder string) bool { return source.Within(role, folder) }
			return isOurs(role) && (len(w.Given) == 0 || inFolders(role) || slices.ContainsFunc(c.folders, isInRole))
		})
	}
	p.selectInventories(inventories)
	p.entries = entries
	p.chooseProfile(entries)
	if err := p.addListedRuns(c); err != nil {
		return nil, err
	}
	p.pairByNames(entries, len(c.playbooks) > 0, len(c.inventories) == 0)
	if len(c.playbooks) == 0 {
		p.borrowPlaybooks()
	}
	return p, nil
}

func (w *Workspace) inventoriesOf(dir string) []*Inventory {
	l := w.layout()
	return lists.Keep(l.inventories, func(inv *Inventory) bool { return l.projectOf(inv.home) == dir })
}

// entries returns the playbooks that none of the others imports. Of a circle of imports it keeps the first.
func (w *Workspace) entries(paths []string) []*playbook.Program {
	programs := memo.Parallel(paths, w.program)
	importers := map[string][]*playbook.Program{}
	for _, program := range programs {
		for _, file := range program.Playbooks[1:] {
			real := w.Tree.Real(file.Path)
			importers[real] = append(importers[real], program)
		}
	}
	seen := map[string]bool{}
	return lists.Keep(programs, func(program *playbook.Program) bool {
		real := w.Tree.Real(program.Path)
		isImported := slices.ContainsFunc(importers[real], func(importer *playbook.Program) bool {
			return importer.Path < program.Path || !slices.Contains(importers[w.Tree.Real(importer.Path)], program)
		})
		isLink := real != program.Path && filepath.Dir(real) == filepath.Dir(program.Path) && slices.Contains(paths, real)
		isEntry := !isImported && !isLink && !seen[real]
		seen[real] = seen[real] || isEntry
		return isEntry
	})
}

// addListedRuns adds the runs of the settings. Their inventories and playbooks are paired in no other way.
func (p *Project) addListedRuns(c choice) error {
	w := p.workspace
	for _, run := range w.Settings.Runs {
		inv := withSources(p.Inventories, run.Inventory.Sources)
		for _, path := range run.Playbooks {
			if _, err := Locate(w.Tree, w.Root, source.Rel(w.Root, path)); err != nil {
				return fmt.Errorf("%s: %w", source.Rel(w.Dir, w.Settings.File.Path), err)
			}
			if inv != nil && (len(c.playbooks) == 0 || slices.Contains(c.playbooks, path)) {
				p.pair(inv, w.program(path), true, run.ExtraVars)
			}
		}
	}
	return nil
}

// pairByNames pairs each playbook with the inventories that hold most of the names that its plays target,
// and with all of them if none holds any. With everyEntry, a playbook that gets no inventory is followed without one.
func (p *Project) pairByNames(entries []*playbook.Program, byUser, everyEntry bool) {
	free := lists.Keep(p.Inventories, func(inv *Inventory) bool { return !p.isPaired(inv) || byUser })
	rivals := slices.Concat(p.Inventories, p.Siblings())
	isStranded := p.findStranded(entries, rivals)
	var standIn *Inventory
	for _, program := range entries {
		if slices.Contains(p.Programs, program) && (byUser || len(free) == 0) {
			continue
		}
		names, best := p.needs(program), 0
		for _, inv := range rivals {
			best = max(best, p.held(inv, names))
		}
		partners := lists.Keep(free, func(inv *Inventory) bool {
			held := p.held(inv, names)
			mayBeMeant := inv.Given || !isStranded[filepath.Dir(program.Path)] && (held > 0 || !inv.Template)
			mayHoldAny := inv.Open && (inv.Configured || inv.Given)
			return 2*held >= best && mayBeMeant || mayHoldAny
		})
		if configured := lists.Keep(free, func(inv *Inventory) bool { return inv.Configured }); byUser && len(configured) == 1 {
			partners = configured
		}
		for _, inv := range partners {
			p.pair(inv, program, byUser && len(partners) == 1, nil)
		}
		if len(partners) == 0 && everyEntry && !slices.Contains(p.Programs, program) {
			if standIn == nil {
				standIn = p.workspace.standIn()
			}
			p.pair(standIn, program, false, nil)
		}
	}
	// An inventory that lacks most of what the others have is the one most in need of a check.
	for _, inv := range lists.Keep(free, func(inv *Inventory) bool { return inv.Given && !p.isTargeted(inv) }) {
		for _, program := range lists.Keep(entries, func(program *playbook.Program) bool { return p.held(inv, targets(program)) > 0 }) {
			p.pair(inv, program, false, nil)
		}
	}
}

// findStranded returns the subfolders that have roles of their own, and for whose plays no inventory holds a single name,
// or the look-alikes of most.
func (p *Project) findStranded(entries []*playbook.Program, inventories []*Inventory) map[string]bool {
	names, stranded := map[string][]string{}, map[string]bool{}
	for _, program := range entries {
		dir := filepath.Dir(program.Path)
		if dir != p.Dir && p.Tree().IsDir(filepath.Join(dir, "roles")) {
			names[dir] = append(names[dir], targets(program)...)
		}
	}
	for dir, names := range names {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		stranded[dir] = len(names) > 1 && !slices.ContainsFunc(inventories, func(inv *Inventory) bool {
			return slices.ContainsFunc(names, inv.Has) || 2*p.held(inv, names) > len(names)
		})
	}
	return stranded
}

// borrowPlaybooks pairs an inventory that no play of its own project targets with the playbooks of a project
// around or inside it, as when clusters lie beside a submodule.
func (p *Project) borrowPlaybooks() {
	w, l := p.workspace, p.workspace.layout()
	idle := lists.Keep(p.Inventories, func(inv *Inventory) bool { return !p.isTargeted(inv) })
	for _, dir := range l.projectDirs {
		if len(idle) == 0 || dir == p.Dir || !source.Within(dir, p.Dir) && !source.Within(p.Dir, dir) {
			continue
		}
		for _, program := range w.entries(lists.Keep(l.playbooks, func(path string) bool { return l.projectOf(path) == dir })) {
			names := p.needs(program)
			for _, inv := range idle {
				if held := p.held(inv, names); held > 1 && 2*held >= len(names) {
					p.pair(inv, program, false, nil)
				}
			}
		}
	}
}

func (p *Project) isPaired(inv *Inventory) bool {
	return len(p.paired[inv]) > 0
}

func (p *Project) isTargeted(inv *Inventory) bool {
	return slices.ContainsFunc(p.Pairs, func(pair Pair) bool {
		return pair.Inventory == inv && (pair.Named || p.held(inv, targets(pair.Program)) > 0)
	})
}

// isPassedOver tells whether an inventory with hosts got only the playbooks that suit any, while the others went to its siblings.
func (p *Project) isPassedOver(inv *Inventory) bool {
	return !inv.Sample && !inv.Open && !p.isTargeted(inv) && slices.ContainsFunc(p.entries, func(program *playbook.Program) bool {
		return len(targets(program)) > 0 && !p.paired[inv][program]
	})
}

// targets returns the plain names that a playbook's plays are for.
func targets(program *playbook.Program) []string {
	var names []string
	for _, slot := range program.Plays {
		for _, use := range slot.Play.Terms {
			isBuiltIn := use.Name == inventory.All || use.Name == inventory.Ungrouped || inventory.IsLocalhost(use.Name)
			isPlainTarget := use.Name != "" && use.Term.Op != pattern.Exclude && use.Term.IsLiteral()
			if isPlainTarget && !isBuiltIn && !slot.Play.IsBridge() {
				names = append(names, use.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// needs returns the targets of a playbook that tell whether an inventory suits it.
func (p *Project) needs(program *playbook.Program) []string {
	return slices.DeleteFunc(targets(program), p.Profile.IsOptional)
}

func (p *Project) held(inv *Inventory, names []string) int {
	held := 0
	for _, name := range names {
		if inv.Has(name) || len(p.GroupsLike(inv, name)) > 0 {
			held++
		}
	}
	return held
}
