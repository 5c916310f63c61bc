package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

// choice is what the request picks out of the workspace.
type choice struct {
	inventories []*Inventory
	// playbooks were named one by one, and folders may hold more.
	playbooks, folders []string
}

// choose works out which inventories and playbooks the request means, and loads their projects.
func (w *Workspace) choose() error {
	c, err := w.readRequest()
	if err != nil {
		return err
	}
	if len(c.inventories) > 0 && len(c.playbooks) > 0 {
		w.Projects = []*Project{w.namedProject(c)}
	} else if err := w.survey(c); err != nil {
		return err
	}
	if len(w.Projects) == 0 {
		where := "here"
		if len(w.Given) > 0 {
			where = fmt.Sprintf("in %q", source.Rel(w.Dir, w.Given[0]))
		}
		return fmt.Errorf("%w: no inventory and no playbook found %s; name them with -i and -p", ErrNothingToCheck, where)
	}
	for _, p := range w.Projects {
		if err := p.finish(); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) readRequest() (choice, error) {
	var c choice
	for _, path := range w.Playbooks {
		abs := source.Abs(w.Dir, path)
		if file := w.Library.Playbook(abs); len(file.Plays) == 0 && (file.Problem == "" || file.Source == nil) {
			return c, fmt.Errorf("%q is not a playbook: it holds no play", path)
		}
		c.playbooks = append(c.playbooks, abs)
	}
	if len(w.Sources) > 0 {
		c.inventories = append(c.inventories, w.givenInventory(w.Sources, w.startDir(w.Dir), "given with -i"))
	}
	for _, path := range w.Given[:len(w.Paths)] {
		if w.Tree.IsFile(path) && w.Library.IsPlaybook(path) {
			c.playbooks = append(c.playbooks, path)
			continue
		}
		found := w.inventoriesAt(path)
		for _, inv := range found {
			inv.Given = true
			c.inventories = addNew(c.inventories, inv)
		}
		if len(found) == 0 && !w.holdsCode(path) {
			return c, fmt.Errorf("%w: no inventory and no playbook found in %q", ErrNothingToCheck, source.Rel(w.Dir, path))
		}
		if w.Tree.IsDir(path) || len(found) == 0 {
			c.folders = append(c.folders, path)
		}
	}
	if w.Snapshot != nil {
		return c, w.attachSnapshot(&c)
	}
	if w.Choose != nil && len(c.inventories) == 0 {
		inv, err := w.chooseInventory(c)
		c.inventories = []*Inventory{inv}
		return c, err
	}
	return c, nil
}

// chooseInventory offers the inventories of the project that holds the playbook or the working directory, or else all.
func (w *Workspace) chooseInventory(c choice) (*Inventory, error) {
	for _, path := range w.config(w.startDir(w.Dir)).Inventory {
		if _, err := Locate(w.Tree, w.Dir, source.Rel(w.Dir, path)); err != nil {
			return nil, fmt.Errorf("the configured inventory %w", err)
		}
	}
	anchor := w.Dir
	if len(c.playbooks) > 0 {
		anchor = c.playbooks[0]
	}
	found := w.inventoriesOf(w.layout().projectOf(anchor))
	if len(found) == 0 {
		found = w.layout().inventories
	}
	inv, err := w.Choose(found)
	if err == nil {
		inv.Given = true
	}
	return inv, err
}

func (w *Workspace) givenInventory(sources []string, startDir, origin string) *Inventory {
	sources = slices.Clone(sources)
	for i, src := range sources {
		if !w.isHostList(src) {
			sources[i] = source.Abs(w.Dir, src)
		}
	}
	inv := w.newInventory(sources, startDir, origin)
	inv.Given = true
	if len(sources) == 1 {
		isNamedSo := inventory.HasTemplateExtension(sources[0]) || isSampleName(filepath.Base(sources[0]))
		inv.Template = isNamedSo && inventory.Sniff(w.Tree, sources[0]) == inventory.Template
	}
	return inv
}

// inventoriesAt returns the inventories that a path given by the user stands for.
func (w *Workspace) inventoriesAt(path string) []*Inventory {
	l := w.layout()
	isDir, inVars := w.Tree.IsDir(path), varsOwner(path)
	var found []*Inventory
	for _, inv := range l.inventories {
		isUnder := isDir && slices.ContainsFunc(inv.Sources, func(src string) bool { return source.Within(path, src) })
		// A part of a configured inventory needs the other parts.
		isPart := (inv.Configured || len(w.Settings.Inventories) > 0) && inv.holds(w.Tree, path)
		isOwner := inVars != "" && (inv.Name == inVars || filepath.Dir(inv.Name) == inVars && !w.Tree.IsDir(inv.Name))
		if isUnder || isPart || isOwner || inv.Name == path {
			found = append(found, inv)
		}
	}
	if found == nil && !isDir && !w.holdsCode(path) {
		return []*Inventory{w.givenInventory([]string{path}, w.startDir(filepath.Dir(path)), "given as a path")}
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

// holdsCode tells whether path has, or is part of, playbooks, roles, variables or settings.
func (w *Workspace) holdsCode(path string) bool {
	l := w.layout()
	isUnder := func(inner string) bool { return source.Within(path, inner) }
	inRole := func(role string) bool { return source.Within(role, path) }
	return slices.ContainsFunc(l.playbooks, isUnder) || slices.ContainsFunc(l.roles, isUnder) || slices.ContainsFunc(l.roles, inRole) ||
		varsOwner(path) != "" || filepath.Base(path) == configName || w.Settings.File != nil && w.Settings.File.Path == path
}

// attachSnapshot gives the snapshot to the one inventory that it can be meant for.
func (w *Workspace) attachSnapshot(c *choice) error {
	if len(c.inventories) == 0 {
		c.inventories = slices.DeleteFunc(slices.Clone(w.layout().inventories), func(inv *Inventory) bool { return !inv.Configured })
	}
	if len(c.inventories) == 0 {
		inv := w.newInventory(nil, w.startDir(w.Dir), "given with --snapshot")
		inv.Name, inv.Given = source.Abs(w.Dir, w.Snapshot.Path), true
		c.inventories = []*Inventory{inv}
	}
	if len(c.inventories) > 1 {
		return errors.New("--snapshot is for one inventory, and there are several here; name one with -i")
	}
	c.inventories[0].snapshot = w.Snapshot
	return nil
}

// namedProject pairs what the user paired. It needs no search of the tree, unless a name is unresolved.
func (w *Workspace) namedProject(c choice) *Project {
	p := w.newProject(w.Root)
	p.anchor = c.playbooks[0]
	p.selectInventories(c.inventories)
	for _, path := range c.playbooks {
		for _, inv := range c.inventories {
			p.pair(inv, w.program(path), true, w.listedVars(inv, path))
		}
	}
	p.chooseProfile(p.Programs)
	return p
}

// listedVars returns the extra variables of the first run in the settings with that inventory and playbook, or nil.
// A folder and a file directly in it are two ways to name one inventory.
func (w *Workspace) listedVars(inv *Inventory, playbook string) *yamlsrc.Node {
	isFileIn := func(path, dir string) bool { return filepath.Dir(path) == dir && w.Tree.IsFile(path) }
	alike := func(a, b string) bool { return a == b || isFileIn(a, b) || isFileIn(b, a) }
	for _, run := range w.Settings.Runs {
		if slices.Contains(run.Playbooks, playbook) && slices.EqualFunc(run.Inventory.Sources, inv.Sources, alike) {
			return run.ExtraVars
		}
	}
	return nil
}

func (w *Workspace) survey(c choice) error {
	l := w.layout()
	for _, dir := range l.emptyModules {
		w.Unchecked = append(w.Unchecked, diag.Unchecked{Path: dir, Reason: "a submodule that is not checked out"})
	}
	for _, path := range slices.Compact(l.absent) {
		if len(c.inventories) == 0 {
			w.Unchecked = append(w.Unchecked, diag.Unchecked{Path: path, Reason: "Ansible's settings name this inventory, but it is not there"})
		}
	}
	for _, inv := range w.listedInventories() {
		for _, src := range inv.Sources {
			if _, err := Locate(w.Tree, w.Root, source.Rel(w.Root, src)); err != nil {
				return fmt.Errorf("%s: %w", source.Rel(w.Dir, w.Settings.File.Path), err)
			}
		}
	}
	for _, dir := range l.projectDirs {
		p, err := w.surveyProject(dir, c)
		if err != nil {
			return err
		}
		if len(p.Inventories)+len(p.Pairs)+len(p.spareRoles) > 0 {
			w.Projects = append(w.Projects, p)
		}
	}
	return nil
}
