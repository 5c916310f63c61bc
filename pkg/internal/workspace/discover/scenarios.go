package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

func (w *Workspace) findScenarios(l *layout, dir string) {
	entries, _ := w.Tree.List(dir)
	for _, entry := range entries {
		inner := filepath.Join(dir, entry.Name)
		switch path := filepath.Join(inner, molecule.FileName); {
		case entry.Kind != source.Folder || w.Settings.Excluded(path):
		case w.Tree.IsFile(path):
			l.scenarioFiles = append(l.scenarioFiles, path)
		case !entry.Link:
			w.findScenarios(l, inner)
		}
	}
}

func (w *Workspace) readScenarios(paths []string) []*molecule.Scenario {
	top := w.Top()
	return memo.Parallel(paths, func(path string) *molecule.Scenario { return molecule.Read(w.Tree, top, path) })
}

// isRequested reports whether the request covers a scenario, or a file in it.
func (w *Workspace) isRequested(s *molecule.Scenario) bool {
	isInside := func(given string) bool { return source.Within(s.Dir, given) }
	return w.Covers(s.Dir) || slices.ContainsFunc(w.Given, isInside)
}

// addScenarios appends a pairing for each role or collection that has Molecule scenarios. They are separate projects,
// so that a scenario's hosts are never paired with other playbooks, and they come after the real ones.
func (w *Workspace) addScenarios(pairings []*pairing) []*pairing {
	byProject, linkers := map[string]*pairing{}, map[string]*playbook.Linker{}
	var tested []*pairing
	for _, s := range lists.Keep(w.layout().scenarios(), w.isRequested) {
		if !w.loadsProject(w.ProjectDir(s.Project)) {
			continue
		}
		path := s.Inventory.File
		if !w.Covers(s.Project) || len(w.Given) == 0 {
			if slices.ContainsFunc(strings.Split(source.Rel(w.Root, s.Project), "/"), convention.IsVendorFolder) {
				continue
			}
		}
		if s.Problem != "" {
			reason := "a Molecule scenario that cannot be worked out: " + s.Problem
			w.Unchecked = append(w.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.UnknownScenario})
			continue
		}
		g := byProject[s.Project]
		if g == nil {
			g = w.newPairing(s.Project, s.Project)
			byProject[s.Project] = g
			tested = append(tested, g)
		}
		config := w.ConfigAt(w.StartDir(s.Project))
		search := playbook.Search{
			Dir:             s.Project,
			RolesPath:       slices.Concat(s.RolesPath, config.RolesPath),
			CollectionsPath: slices.Concat(s.CollectionsPath, config.CollectionsPath),
		}
		key := strings.Join(slices.Concat([]string{s.Project}, search.RolesPath, search.CollectionsPath), "\n")
		if linkers[key] == nil {
			linkers[key] = playbook.NewLinker(w.Library, search)
		}
		g.addScenario(s, linkers[key])
	}
	for _, g := range tested {
		g.setInventories(g.Inventories)
		// A role that has no inventory or playbook around it is checked with its scenarios.
		for _, other := range pairings {
			if i := slices.Index(other.extras.Roles, g.Dir); i >= 0 && len(other.Inventories)+len(other.Pairs) == 0 {
				other.extras.Roles, g.extras.Roles = slices.Delete(other.extras.Roles, i, i+1), []string{g.Dir}
			}
		}
	}
	return append(lists.Keep(pairings, (*pairing).hasContent), tested...)
}

func (g *pairing) addScenario(s *molecule.Scenario, linker *playbook.Linker) {
	const origin = "a Molecule scenario"
	// Ansible starts in the scenario's folder, so the project's ansible.cfg does not apply.
	inv := g.w.newInventory([]string{s.Inventory.File}, s.Dir, origin)
	inv.Generated, inv.Home = s.Inventory, s.Project
	g.Inventories = append(g.Inventories, inv)
	evidence := diag.Stated
	if inv.InactiveKind = g.w.InactiveKindOf(filepath.Join(s.Project, "molecule")); inv.InactiveKind != "" {
		inv.Evidence, evidence = diag.Inactive, diag.Inactive
	}
	call := &project.Call{
		Span: source.NameOf(s.Inventory.File), Evidence: evidence, Inventory: inv, ExtraVars: s.Args.ExtraVars,
	}
	call.Limit = literalTerms(s.Args.Limit.Terms(g.Config.Release))
	call.StatedBy = call
	g.Calls = append(g.Calls, call)
	pair := project.Pair{Inventory: inv, Evidence: evidence, Origin: origin, Call: call}
	if call.HasUnknownTerms = len(call.Limit) < len(s.Args.Limit.Terms(g.Config.Release)); !call.HasUnknownTerms {
		pair.Limit = cmdline.Pattern(call.Limit)
	}
	pair.Tags = s.Args.TagSelection()
	pair.ExtraVars, pair.UnreadVars = g.readExtraVars(s.Dir, s.Args.ExtraVars)
	for _, path := range lists.Keep(s.Playbooks, g.w.Library.IsPlaybook) {
		pair.Program = linker.Program(path)
		g.entries = append(g.entries, pair.Program)
		g.add(pair)
	}
}
