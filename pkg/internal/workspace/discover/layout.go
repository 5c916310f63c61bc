package discover

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// layout is what a walk of the tree found. Each list is in the order of the walk.
type layout struct {
	playbooks, roles, configDirs []string
	// scenarioFiles and vagrantfiles define groups for test machines.
	scenarioFiles, vagrantfiles []string
	scenarios                   func() []*molecule.Scenario
	commands                    []*placedCommand
	unreadCommands              []diag.Unchecked
	inventories                 []*project.Inventory
	// projectDirs are the root and the folders that are projects of their own.
	projectDirs []string
	byProject   map[string]*projectFiles
	skipped     []diag.Unchecked
	// varsFolders are named group_vars or host_vars, or a misspelling of those.
	varsFolders []string
	// absent maps the folder of an ansible.cfg to the inventories that it names and that do not exist.
	absent map[string][]string
	// misplaced holds the absent inventories that git does not ignore and that nothing generates.
	misplaced map[string]bool
	// sampled are the folders in absent that have a sample of their inventory.
	sampled map[string]bool
	// looseTasks, looseTemplates and looseVars are in folders named for them, outside any role.
	looseTasks, looseTemplates, looseVars []string

	playbookDirs map[string]bool
	// linkedTo are the playbooks that a link in another folder leads to.
	linkedTo map[string]bool
	files    []string
	walked   map[string]bool
	// found is called for each file during the walk.
	found func(path string)
}

// candidate is a file that may be an inventory source.
type candidate struct {
	path     string
	shape    inventory.Shape
	playbook bool
}

// findFiles walks the tree. It reads no inventory, and returns the files that may be one.
func (w *Workspace) findFiles() (*layout, []candidate) {
	l := &layout{
		walked: map[string]bool{}, playbookDirs: map[string]bool{}, linkedTo: map[string]bool{},
		absent: map[string][]string{}, misplaced: map[string]bool{}, sampled: map[string]bool{},
	}
	search := func(found func(string)) {
		l.found = found
		w.walk(l, w.Root)
		for _, given := range lists.Keep(w.paths(), w.Tree.IsDir) {
			w.walk(l, given)
		}
	}
	var candidates []candidate
	for _, c := range memo.AsFound(search, w.classify) {
		l.files = append(l.files, c.path)
		if c.playbook {
			l.playbooks = append(l.playbooks, c.path)
			l.playbookDirs[filepath.Dir(c.path)] = true
			if real := w.Tree.Real(c.path); w.Tree.Entry(c.path).Link && filepath.Dir(real) != filepath.Dir(c.path) {
				l.linkedTo[real] = true
			}
		} else {
			candidates = append(candidates, c)
			l.addLooseCode(w.Root, c)
		}
	}
	return l, candidates
}

// playbookDirs returns the folders of the playbooks that the user names, or else those of all playbooks.
func (w *Workspace) playbookDirs() []string {
	if len(w.Request.Playbooks) > 0 {
		return lists.Map(w.Request.Playbooks, func(path string) string { return filepath.Dir(source.Abs(w.Dir, path)) })
	}
	l, _ := w.files()
	return slices.Sorted(maps.Keys(l.playbookDirs))
}

func (w *Workspace) findLayout() *layout {
	l, candidates := w.files()
	memo.Together(func() { l.inventories = w.formInventories(l, candidates) }, func() { w.findCommands(l) })
	w.assignCommandInventories(l)
	w.findProjects(l)
	l.scenarios = sync.OnceValue(func() []*molecule.Scenario { return w.readScenarios(l.scenarioFiles) })
	return l
}

func (w *Workspace) walk(l *layout, dir string) {
	if l.walked[dir] || w.ctx.Err() != nil {
		return
	}
	l.walked[dir] = true
	entries, err := w.Tree.List(dir)
	if err != nil {
		l.skip(dir, "cannot be read: "+err.Error())
	}
	isRole := w.isRole(dir)
	if isRole {
		l.roles = append(l.roles, dir)
	}
	for _, entry := range entries {
		path := source.Join(dir, entry.Name)
		switch {
		case w.Settings.Excluded(path):
			l.skip(path, "excluded by the settings")
		case entry.Kind == source.Regular:
			l.addFile(path)
		case entry.Kind == source.Dangling && w.isInventoryLink(path):
			l.found(path)
		case entry.Kind != source.Folder:
		case convention.MeantVarsFolder(entry.Name) != "":
			l.varsFolders = append(l.varsFolders, path)
		case entry.Name == "molecule":
			w.findScenarios(l, path)
		case isRole && entry.Name == "templates":
			w.findInventoryTemplates(l, path)
		case isRole && convention.IsRolePart(entry.Name):
		case isRole && convention.InactiveKindOfFolder(entry.Name, "") != "":
			l.skip(path, "a role's own tests, examples or documentation")
		case convention.HoldsReleaseNotes(path):
			l.skip(path, "release notes")
		case w.isForeign(path, entry):
		case entry.Link && !w.followsLink(path):
		default:
			w.walk(l, path)
		}
	}
}

// followsLink reports whether to walk a link to a folder: the user gave it, and the walk would not otherwise reach its
// target.
func (w *Workspace) followsLink(path string) bool {
	target := w.Tree.Real(path)
	isWalkedAnyway := source.Within(w.Root, target) || source.Within(target, filepath.Dir(path))
	return len(w.Given) > 0 && w.Covers(path) && !isWalkedAnyway
}

func (l *layout) skip(path, reason string) {
	l.skipped = append(l.skipped, diag.Unchecked{Path: path, Reason: reason})
}

func (l *layout) addFile(path string) {
	switch name := filepath.Base(path); {
	case name == project.ConfigName:
		l.configDirs = append(l.configDirs, filepath.Dir(path))
	case name == "Vagrantfile":
		l.vagrantfiles = append(l.vagrantfiles, path)
	case !strings.HasPrefix(name, "."):
		l.found(path)
	}
}

func (l *layout) addLooseCode(root string, c candidate) {
	isIn := func(folder string) bool {
		return strings.Contains("/"+filepath.ToSlash(c.path[min(len(root), len(c.path)):]), "/"+folder+"/")
	}
	switch {
	case c.shape != inventory.NotInventory:
	case filepath.Ext(c.path) == ".j2" && isIn("templates"):
		l.looseTemplates = append(l.looseTemplates, c.path)
	case isYAML(c.path) && (isIn("tasks") || isIn("handlers")):
		l.looseTasks = append(l.looseTasks, c.path)
	case isYAML(c.path) && (isIn("vars") || isIn("vars_files")):
		l.looseVars = append(l.looseVars, c.path)
	}
}

func isYAML(name string) bool { return filepath.Ext(name) == ".yml" || filepath.Ext(name) == ".yaml" }

func (w *Workspace) isForeign(dir string, entry source.Entry) bool {
	if strings.HasPrefix(entry.Name, ".") { // A hidden folder may still hold an environment.
		return entry.Name == ".git" ||
			!w.Holds(dir, project.ConfigName) && !w.Tree.IsDir(filepath.Join(dir, "inventory"))
	}
	return w.isInstalled(dir)
}

func (w *Workspace) isRole(dir string) bool {
	has := func(name string) bool { return w.Tree.In(dir, name).Kind == source.Folder }
	if has("tasks") && (has("defaults") || has("meta")) {
		return !has(convention.RolesFolder) && !has(convention.PlaybooksFolder)
	}
	return (has("tasks") || has("defaults") || has("meta")) &&
		strings.Contains(source.Rel(w.Root, filepath.Dir(dir)), convention.RolesFolder)
}

func (w *Workspace) findInventoryTemplates(l *layout, dir string) {
	entries, _ := w.Tree.List(dir)
	for _, entry := range entries {
		if entry.Kind == source.Regular && inventory.IsNamedLikeInventory(entry.Name) {
			l.found(filepath.Join(dir, entry.Name))
		}
	}
}

func (w *Workspace) classify(path string) candidate {
	name := filepath.Base(path)
	switch {
	case w.ctx.Err() != nil:
		return candidate{path: path}
	case w.Tree.Entry(path).Kind == source.Dangling:
		return candidate{path: path, shape: inventory.Absent}
	case (isYAML(name) || isYAML(strings.TrimSuffix(name, filepath.Ext(name))) && convention.IsSampleName(name)) &&
		w.Library.IsPlaybook(path):
		return candidate{path: path, playbook: true}
	}
	return candidate{path: path, shape: inventory.Sniff(w.Tree, path)}
}
