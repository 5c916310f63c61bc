package discover

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Evidence returns how we know that a file of code is in use.
func (w *Workspace) Evidence(path string) diag.Evidence {
	switch {
	case slices.ContainsFunc(w.Given, func(given string) bool {
		return source.Within(given, path) && w.inactiveKindOfFolders(w.folderOf(path), given) == ""
	}):
		return diag.Named
	case w.Holds(filepath.Dir(path), molecule.FileName):
		return diag.Stated
	case w.InactiveKindOf(path) != "":
		return diag.Inactive
	}
	return diag.Guessed
}

// InactiveKindOf returns why the folders around a file of code mark it as inactive, or "". The file's own name does
// not count: users copy site.yml.sample and run it.
func (w *Workspace) InactiveKindOf(path string) convention.InactiveKind {
	dir := filepath.Dir(path)
	return w.inactiveKinds.Get(dir, func() convention.InactiveKind { return w.inactiveKindOfFolders(dir, w.Root) })
}

// inactiveKindOfFolders applies convention.InactiveKindOfFolder to dir and its parents below top. It ignores roles,
// groups and the folders inside them, which may have any name.
func (w *Workspace) inactiveKindOfFolders(dir, top string) (kind convention.InactiveKind) {
	for ; dir != top && source.Within(top, dir); dir = filepath.Dir(dir) {
		parent := filepath.Base(filepath.Dir(dir))
		if convention.MeantVarsFolder(parent) != "" || convention.IsRolePart(parent) || w.isRole(dir) {
			kind = ""
		} else if own := convention.InactiveKindOfFolder(filepath.Base(dir), parent); own != "" {
			kind = own
		}
	}
	return kind
}

// inactiveKindOfPath returns why the path of an inventory below top marks it as inactive, or "".
func (w *Workspace) inactiveKindOfPath(path, top string) convention.InactiveKind {
	if kind := w.inactiveKindOfFolders(w.folderOf(path), top); kind != "" {
		return kind
	}
	if path != top && source.Within(top, path) && convention.IsSampleName(filepath.Base(path)) {
		return convention.Example
	}
	return ""
}

// load reads inventories, and marks as inactive those that nothing names and that do not appear to be in use.
func (w *Workspace) load(inventories []*project.Inventory) {
	memo.Parallel(inventories, func(inv *project.Inventory) bool {
		return w.loadedOnce.Get(inv, func() bool {
			w.Load(w.ctx, inv)
			if inv.Evidence == diag.Guessed {
				inv.InactiveKind = w.inactiveKindOfInventory(inv)
			} else if inv.Evidence == diag.Stated && inv.Configured {
				inv.InactiveKind = w.inactiveKindOfPath(inv.Name, w.Root)
			}
			// An example counts as in use if an active ansible.cfg names it.
			if inv.InactiveKind != "" && (!inv.Configured || w.inactiveKindOfFolders(inv.StartDir, w.Root) != "") {
				inv.Evidence = diag.Inactive
			}
			return true
		})
	})
}

func (w *Workspace) inactiveKindOfInventory(inv *project.Inventory) convention.InactiveKind {
	if kind := w.inactiveKindOfPath(inv.Name, w.Root); kind != "" {
		return kind
	}
	isMain := inventory.IsNamedLikeInventory(filepath.Base(inv.Sources[0]))
	switch {
	case inv.Template:
		return convention.Template
	case inv.Sample && len(inv.AsRead.Errors()) == 0:
		if len(lists.Keep(ownGroups(inv), func(g *inventory.Group) bool { return !g.HasVars() })) == 0 {
			return convention.Overlay
		}
		return convention.Skeleton
	case !isMain && !inv.Open && inv.HasOnlyLocalhost() && !w.laysOutGroups(inv):
		return convention.Helper
	case w.ignoredSiblings(inv) != "":
		return convention.Example
	case w.isStray(inv):
		return convention.Stray
	}
	return ""
}

// laysOutGroups reports whether an inventory's groups are those of a deployment: it has several, and either nests them
// or lies where inventories are kept.
func (w *Workspace) laysOutGroups(inv *project.Inventory) bool {
	groups, dir := ownGroups(inv), w.folderOf(inv.Name)
	isParent := func(g *inventory.Group) bool { return len(g.Children) > 0 }
	return len(groups) > 1 && (slices.ContainsFunc(groups, isParent) || w.isRunFrom(dir) ||
		convention.HoldsEnvironments(filepath.Base(dir)) ||
		convention.HoldsEnvironments(filepath.Base(filepath.Dir(dir))))
}

// ignoredSiblings returns the folder around an inventory that has no group, if git ignores new inventories there.
// The real ones are then kept out of git, and this one only shows the layout. Otherwise it returns "".
func (w *Workspace) ignoredSiblings(inv *project.Inventory) string {
	dir := filepath.Dir(inv.Name)
	if !inv.IsComplete() || len(inv.AsRead.Errors()) > 0 || !convention.HoldsEnvironments(filepath.Base(dir)) ||
		len(ownGroups(inv)) > 0 || w.MayAppear(inv.Name) || !w.MayAppear(filepath.Join(dir, "another")) {
		return ""
	}
	return dir
}

// isStray reports whether an inventory is in a place where nobody would run Ansible with it, such as the input of
// another tool. An inventory in use is in a folder that Ansible is run from, is in a subfolder named for its
// environment, or has variables next to it.
func (w *Workspace) isStray(inv *project.Inventory) bool {
	above := filepath.Dir(inv.Home)
	if convention.HoldsEnvironments(filepath.Base(above)) {
		above = filepath.Dir(above)
	}
	hasVars := w.Holds(w.folderOf(inv.Name), inventory.GroupVarsDir, inventory.HostVarsDir)
	return !hasVars && !w.isRunFrom(inv.Home) && !w.layout().playbookDirs[inv.Home] && !w.isRunFrom(above)
}

// isRunFrom reports whether dir looks like a folder from which people run Ansible.
func (w *Workspace) isRunFrom(dir string) bool {
	return dir == w.Root || w.Holds(dir, project.ConfigName, convention.RolesFolder, convention.PlaybooksFolder)
}

// IsInUsualPlace reports whether a playbook is in a folder where playbooks are usually kept. One deeper in the tree may
// be a leftover.
func (w *Workspace) IsInUsualPlace(path string) bool {
	dir := filepath.Dir(path)
	return w.isRunFrom(dir) || filepath.Base(dir) == convention.PlaybooksFolder
}
