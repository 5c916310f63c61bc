package discover

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// pairing is a project whose runs are being collected.
type pairing struct {
	*project.Project
	w *Workspace
	// entries are the playbooks to pair.
	entries []*playbook.Program
	extras  project.Extras
	// paired and best hold the strongest evidence so far, for each inventory and playbook, and for each playbook.
	paired           map[*project.Inventory]map[*playbook.Program]diag.Evidence
	best             map[*playbook.Program]diag.Evidence
	emptyInventories map[string]*project.Inventory
}

// newPairing starts a project in dir. anchor is a path in the project, used to find its other inventories on demand.
func (w *Workspace) newPairing(dir, anchor string) *pairing {
	g := &pairing{
		Project:          w.NewProject(dir),
		w:                w,
		extras:           project.Extras{Vars: slices.Clip(w.extraFiles)},
		emptyInventories: map[string]*project.Inventory{},
		paired:           map[*project.Inventory]map[*playbook.Program]diag.Evidence{},
		best:             map[*playbook.Program]diag.Evidence{},
	}
	g.Siblings = sync.OnceValue(func() []*project.Inventory {
		siblings := lists.Keep(w.inventoriesOf(w.layout().projectOf(anchor)), func(sibling *project.Inventory) bool {
			return withSources(g.Inventories, sibling.Sources) == nil
		})
		w.load(siblings)
		return siblings
	})
	g.Scenarios = sync.OnceValue(func() project.Scenarios {
		l := w.layout()
		isOurs := func(path string) bool { return l.projectOf(path) == l.projectOf(anchor) }
		scenarios := lists.Keep(l.scenarios(), func(s *molecule.Scenario) bool { return isOurs(s.Dir) })
		return w.ReadScenarios(scenarios, l.filesAround(anchor).vagrantfiles)
	})
	return g
}

func (g *pairing) hasContent() bool {
	return len(g.Inventories)+len(g.Pairs)+len(g.Calls)+len(g.extras.Roles) > 0
}

// loadToCheck loads inventories that are to be checked. Only their scripts may run.
func (w *Workspace) loadToCheck(inventories []*project.Inventory) {
	for _, inv := range inventories {
		inv.RunScripts = w.Request.RunScripts
	}
	w.load(inventories)
}

// setInventories loads the inventories to check, and enables the profiles that they and the entry playbooks match.
func (g *pairing) setInventories(inventories []*project.Inventory) {
	g.Inventories = inventories
	g.w.loadToCheck(inventories)
	g.Profile = g.w.Settings.Profile(func(group string) bool {
		names := func(file *playbook.File) bool {
			return slices.ContainsFunc(file.Uses, func(use *playbook.Use) bool { return use.Name == group })
		}
		return slices.ContainsFunc(inventories, func(inv *project.Inventory) bool { return inv.Group(group) != nil }) ||
			slices.ContainsFunc(g.entries, func(program *playbook.Program) bool {
				return slices.ContainsFunc(program.Playbooks, names)
			})
	})
}

// add adds a run, with its own extra variables and then those of the request. A guessed run is added only once.
func (g *pairing) add(pair project.Pair, vars ...*playbook.File) {
	inv, program := pair.Inventory, pair.Program
	if g.paired[inv] == nil {
		g.paired[inv] = map[*playbook.Program]diag.Evidence{}
	}
	if g.paired[inv][program] != 0 && !pair.IsExplicit() && pair.Call == nil {
		return
	}
	// A command that runs a playbook on some hosts says nothing of the others, so they are left to a guess.
	if pair.Limit == nil || pair.Evidence == diag.Named {
		g.paired[inv][program] = max(g.paired[inv][program], pair.Evidence)
	}
	g.best[program] = max(g.best[program], pair.Evidence)
	for _, file := range slices.Concat(vars, g.w.extraFiles) {
		if pair.ExtraVars == nil {
			pair.ExtraVars = playbook.Vars{}
		}
		pair.ExtraVars.Override(file.Vars)
		if file.Problem != "" {
			pair.UnreadVars = source.Rel(g.w.Dir, file.Path)
		}
	}
	pair.Program = program.With(pair.ExtraVars)
	g.Pairs = append(g.Pairs, &pair)
	g.extras.Vars = append(g.extras.Vars, vars...)
}

// addNamed adds a run that the user named. listed is its entry in the settings, or nil.
func (g *pairing) addNamed(inv *project.Inventory, program *playbook.Program, origin string, listed *settings.Run) {
	pair := project.Pair{
		Inventory: inv, Program: program, Evidence: diag.Named, Origin: origin, Limit: g.w.Request.Limit,
	}
	if listed == nil {
		g.add(pair)
		return
	}
	// A limit in the settings belongs to that run, and not to one that flags name.
	if listed.Limit != nil && len(g.w.Request.Playbooks) == 0 {
		pair.Call = g.listedCall(inv, listed)
		pair.Limit = cmdline.Pattern(pair.Call.Limit)
	}
	if listed.ExtraVars == nil {
		g.add(pair)
		return
	}
	pair.ListedVars = new(listed.ExtraVars.Span())
	g.add(pair, playbook.MappedVars(listed.ExtraVars))
}

// listedCall returns the one call of a run in the settings that has a limit.
func (g *pairing) listedCall(inv *project.Inventory, listed *settings.Run) *project.Call {
	isSame := func(c *project.Call) bool { return c.Span == listed.Limit.Span() && c.Inventory == inv }
	if i := slices.IndexFunc(g.Calls, isSame); i >= 0 {
		return g.Calls[i]
	}
	call := &project.Call{
		Span: listed.Limit.Span(), Evidence: diag.Named, Inventory: inv,
		Limit: cmdline.WordOf(listed.Limit).Terms(g.Config.Release),
	}
	call.StatedBy = call
	g.Calls = append(g.Calls, call)
	return call
}

// pairNamed pairs the inventories and playbooks that the user gave together. It does not search the tree.
func (w *Workspace) pairNamed(c choice) *pairing {
	g := w.newPairing(w.Root, c.playbooks[0])
	if g.entries = w.namedEntries(c); w.Request.AsTyped {
		g.Config = w.ConfigAt(w.Dir)
	}
	g.setInventories(c.inventories)
	for _, inv := range c.inventories {
		inv.Sample = inv.Sample && !w.Request.AsTyped // An inventory that is about to be run is not a sample.
	}
	for _, program := range g.entries {
		for _, inv := range c.inventories {
			g.addNamed(inv, program, "given together", w.listedRun(inv, program.Path))
		}
	}
	return g
}

// namedEntries returns the programs of the playbooks that the user named. Those of one command form one program.
func (w *Workspace) namedEntries(c choice) []*playbook.Program {
	if w.Request.AsTyped {
		return []*playbook.Program{w.Linker(w.Dir).Program(c.playbooks[0]).FollowedBy(c.playbooks[1:])}
	}
	return lists.Map(c.playbooks, w.Program)
}

// listedRun returns the first run in the settings with that inventory and playbook, or nil.
// A folder and a file directly in it are two ways to name one inventory.
func (w *Workspace) listedRun(inv *project.Inventory, playbook string) *settings.Run {
	isFileIn := func(path, dir string) bool { return filepath.Dir(path) == dir && w.Tree.IsFile(path) }
	alike := func(a, b string) bool { return a == b || isFileIn(a, b) || isFileIn(b, a) }
	for _, run := range w.Settings.Runs {
		if !w.Request.AsTyped && slices.Contains(run.Playbooks, playbook) &&
			slices.EqualFunc(run.Inventory.Sources, inv.Sources, alike) {
			return &run
		}
	}
	return nil
}

// addListedRuns adds the runs of the settings. Their inventories are paired in no other way.
func (g *pairing) addListedRuns(c choice) error {
	for _, run := range g.w.Settings.Runs {
		if err := g.w.locateListed(run.Playbooks); err != nil {
			return err
		}
		inv := withSources(g.Inventories, run.Inventory.Sources)
		for _, path := range run.Playbooks {
			if inv != nil && (len(c.playbooks) == 0 || slices.Contains(c.playbooks, path)) {
				g.addNamed(inv, g.w.Program(path), "listed in the settings", &run)
			}
		}
	}
	return nil
}

// emptyInventory returns the inventory for playbooks that have none. absent are the missing sources that they should
// have had.
func (g *pairing) emptyInventory(startDir string, absent []string) *project.Inventory {
	if g.emptyInventories[startDir] == nil {
		inv := g.w.newInventory(nil, startDir, "none was found")
		inv.Absent = absent
		g.emptyInventories[startDir] = inv
		g.w.Load(g.w.ctx, inv)
	}
	return g.emptyInventories[startDir]
}

// finish loads the project's code, and lists what was left unpaired.
func (g *pairing) finish() error {
	if err := g.checkConfigs(); err != nil {
		return err
	}
	note := func(path, reason string) {
		g.Unchecked = append(g.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.Unpaired})
	}
	for _, inv := range g.Inventories {
		if g.paired[inv] == nil && inv.Evidence > diag.Inactive && !inv.Template {
			note(inv.Name,
				"no playbook found for this inventory, so only the inventory itself is checked; name one with -p")
		} else if inv.Evidence == diag.Named && g.missesMostPlaybooks(inv) {
			note(inv.Name, "no play is for a group of this inventory, "+
				"so it is not checked against most playbooks; name one with -p")
		}
	}
	if len(g.Inventories) == 0 {
		note(g.Dir, "no inventory found, so names are not checked against one; name one with -i")
	}
	g.paired = nil // The project outlives its pairing, and this grows with inventories times playbooks.
	return g.Load(g.w.ctx, g.extras)
}

const wouldNotStart = "Ansible would not start"

// checkConfigs fails if Ansible would reject its settings. When the whole tree is searched, a bad ansible.cfg in a
// subfolder is only listed as unchecked.
func (g *pairing) checkConfigs() error {
	w := g.w
	for _, dir := range w.startDirs(g.Project) {
		_, err := w.Config(dir)
		fault, ok := errors.AsType[*ansiblecfg.Error](err)
		switch {
		case !ok:
		case fault.Span.File == nil:
			return fmt.Errorf("%s: %w", wouldNotStart, fault)
		case len(w.Given) > 0 || !source.Within(dir, fault.Span.Path()) || source.Within(dir, w.Dir):
			return fmt.Errorf("%s: %s: %w", fault.Span.Place(w.Dir), wouldNotStart, fault)
		default:
			reason := fmt.Sprintf("line %d: %s, so %s here", fault.Span.From().Line, fault.Message, wouldNotStart)
			g.Unchecked = append(g.Unchecked, diag.Unchecked{
				Path: fault.Span.Path(), Reason: reason, Kind: diag.Unreadable,
			})
		}
	}
	return nil
}

func (w *Workspace) startDirs(p *project.Project) []string {
	dirs := []string{w.StartDir(p.Dir)}
	for _, inv := range p.Inventories {
		dirs = append(dirs, inv.StartDir)
	}
	return dirs
}
