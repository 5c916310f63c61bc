package discover

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// choice holds the inventories and playbooks that the request selects.
type choice struct {
	inventories []*project.Inventory
	// playbooks were named one by one, and folders may hold more.
	playbooks, folders []string
}

// choose works out which inventories and playbooks the request means, and loads their projects.
func (w *Workspace) choose() error {
	c, err := w.readRequest()
	if err != nil {
		return err
	}
	w.hasSearched = len(c.inventories) == 0 || len(c.playbooks) == 0
	memo.Together(func() {
		if !w.hasSearched { // A large inventory takes as long to read as all the rest.
			w.loadToCheck(c.inventories)
		}
	}, func() {
		if err = w.checkPlaybooks(); err == nil && !w.hasSearched {
			w.Settings.Candidates() // This reads the built-in profiles.
			project.Link(w.ctx, w.namedEntries(c))
		}
	})
	if err != nil {
		return err
	}
	var pairings []*pairing
	if !w.hasSearched {
		pairings = []*pairing{w.pairNamed(c)}
	} else if pairings, err = w.pairProjects(c); err != nil {
		return err
	}
	if len(pairings) == 0 {
		where := "here"
		if len(w.Given) > 0 {
			where = fmt.Sprintf("in %q", source.Rel(w.Dir, w.Given[0]))
		}
		return fmt.Errorf("%w: no inventory and no playbook found %s; name them with -i and -p",
			ErrNothingToCheck, where)
	}
	if err := cmp.Or(memo.Parallel(pairings, (*pairing).finish)...); err != nil {
		return err
	}
	w.Projects = lists.Map(pairings, func(g *pairing) *project.Project { return g.Project })
	return nil
}

// checkPlaybooks fails if a file that was given as a playbook is not one.
func (w *Workspace) checkPlaybooks() error {
	for _, path := range w.Request.Playbooks {
		file := w.Library.Playbook(source.Abs(w.Dir, path))
		if len(file.Plays) == 0 && (file.Problem == "" || file.Source == nil) {
			return fmt.Errorf("%q is not a playbook: it holds no play", path)
		}
	}
	return nil
}

func (w *Workspace) readRequest() (choice, error) {
	var c choice
	for _, path := range w.Request.Playbooks {
		c.playbooks = append(c.playbooks, source.Abs(w.Dir, path))
	}
	if len(w.Request.Sources) > 0 {
		startDir := w.StartDir(w.Dir)
		if w.Request.AsTyped {
			startDir = w.Dir
		}
		c.inventories = append(c.inventories, w.givenInventory(w.Request.Sources, startDir, "given with -i"))
	}
	for _, path := range w.paths() {
		if w.Tree.IsFile(path) && w.Library.IsPlaybook(path) {
			c.playbooks = append(c.playbooks, path)
			continue
		}
		found := w.inventoriesAt(path)
		for _, inv := range found {
			if w.inactiveKindOfPath(inv.Name, path) == "" {
				inv.Evidence = diag.Named
			}
			c.inventories = addNew(c.inventories, inv)
		}
		if len(found) == 0 && !w.holdsCode(path) {
			where := source.Rel(w.Dir, path)
			return c, fmt.Errorf("%w: no inventory and no playbook found in %q", ErrNothingToCheck, where)
		}
		if w.Tree.IsDir(path) || len(found) == 0 {
			c.folders = append(c.folders, path)
		}
	}
	if w.Request.Snapshot != nil {
		return c, w.attachSnapshot(&c)
	}
	if w.Request.Choose != nil && len(c.inventories) == 0 {
		inv, err := w.chooseInventory(c)
		c.inventories = []*project.Inventory{inv}
		return c, err
	}
	return c, nil
}

// chooseInventory calls Request.Choose with the inventories of the project that holds the playbook or the working
// directory. If that project has none, it passes all inventories.
func (w *Workspace) chooseInventory(c choice) (*project.Inventory, error) {
	if _, err := w.Request.ChosenSources(w.ConfigAt(w.StartDir(w.Dir))); err != nil {
		return nil, err
	}
	anchor := w.Dir
	if len(c.playbooks) > 0 {
		anchor = c.playbooks[0]
	}
	found := w.inventoriesOf(w.layout().projectOf(anchor))
	if len(found) == 0 {
		found = w.layout().inventories
	}
	inv, err := w.Request.Choose(found)
	if err == nil {
		inv.Evidence = diag.Named
	}
	return inv, err
}

func (w *Workspace) givenInventory(sources []string, startDir, origin string) *project.Inventory {
	sources = slices.Clone(sources)
	for i, src := range sources {
		if !w.Request.isHostList(src) {
			sources[i] = source.Abs(w.Dir, src)
		}
	}
	inv := w.newInventory(sources, startDir, origin)
	inv.Evidence = diag.Named
	if len(sources) == 1 {
		isNamedSo := inventory.HasTemplateExtension(sources[0]) || convention.IsSampleName(filepath.Base(sources[0]))
		inv.Template = isNamedSo && inventory.Sniff(w.Tree, sources[0]) == inventory.Template
	}
	return inv
}

// inventoriesAt returns the inventories that a path given by the user refers to.
func (w *Workspace) inventoriesAt(path string) []*project.Inventory {
	l := w.layout()
	isDir, inVars := w.Tree.IsDir(path), varsOwner(path)
	var found []*project.Inventory
	for _, inv := range l.inventories {
		isUnder := isDir && slices.ContainsFunc(inv.Sources, func(src string) bool { return source.Within(path, src) })
		// A part of a configured inventory needs the other parts.
		isPart := (inv.Configured || len(w.Settings.Inventories) > 0) && inv.Holds(w.Tree, path)
		isOwner := inVars != "" && (inv.Name == inVars || filepath.Dir(inv.Name) == inVars && !w.Tree.IsDir(inv.Name))
		if isUnder || isPart || isOwner || inv.Name == path {
			found = append(found, inv)
		}
	}
	if found == nil && !isDir && !w.holdsCode(path) {
		return []*project.Inventory{w.givenInventory([]string{path}, w.StartDir(filepath.Dir(path)), "given as a path")}
	}
	return found
}

// varsOwner returns the folder whose group_vars or host_vars holds path, or "".
func varsOwner(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if name := filepath.Base(path); name == inventory.GroupVarsDir || name == inventory.HostVarsDir {
			return filepath.Dir(path)
		}
	}
	return ""
}

// holdsCode reports whether path has, or is part of, playbooks, roles, variables or settings.
func (w *Workspace) holdsCode(path string) bool {
	l := w.layout()
	isUnder := func(inner string) bool { return source.Within(path, inner) }
	touchesScenario := func(file string) bool { return isUnder(file) || source.Within(filepath.Dir(file), path) }
	inRole := func(role string) bool { return source.Within(role, path) }
	return slices.ContainsFunc(l.playbooks, isUnder) || slices.ContainsFunc(l.roles, isUnder) ||
		slices.ContainsFunc(l.roles, inRole) ||
		slices.ContainsFunc(l.commands, func(c *placedCommand) bool { return isUnder(c.Span.Path()) }) ||
		slices.ContainsFunc(l.scenarioFiles, touchesScenario) ||
		slices.Contains(l.vagrantfiles, path) || varsOwner(path) != "" || filepath.Base(path) == project.ConfigName ||
		w.Settings.File != nil && w.Settings.File.Path == path
}

// hasDynamicSource reports whether inv has a source that a snapshot could replace.
func (w *Workspace) hasDynamicSource(inv *project.Inventory) bool {
	options := inventory.Options{Tree: w.Tree, Config: w.ConfigAt(inv.StartDir), Dir: w.Dir}
	return !inv.Template && inv.Generated == nil && inventory.Load(w.ctx, inv.Sources, options).Recovered().Open
}

// attachSnapshot attaches the snapshot to the one inventory that it can be meant for.
func (w *Workspace) attachSnapshot(c *choice) error {
	if len(c.inventories) == 0 {
		isConfigured := func(inv *project.Inventory) bool { return inv.Configured }
		c.inventories = lists.Keep(w.layout().inventories, isConfigured)
	}
	if len(c.inventories) == 0 {
		c.inventories = lists.Keep(w.layout().inventories, w.hasDynamicSource)
	}
	if len(c.inventories) == 0 {
		inv := w.newInventory(nil, w.StartDir(w.Dir), "given with --snapshot")
		inv.Name, inv.Evidence = source.Abs(w.Dir, w.Request.Snapshot.Path), diag.Named
		c.inventories = []*project.Inventory{inv}
	}
	if len(c.inventories) > 1 {
		return errors.New("--snapshot is for one inventory, and there are several here; name one with -i")
	}
	c.inventories[0].Snapshot = w.Request.Snapshot
	return nil
}
