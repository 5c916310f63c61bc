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

// Evidence says how we know that a file of code is in use.
func (w *Workspace) Evidence(path string) diag.Evidence {
	switch {
	case slices.ContainsFunc(w.Given, func(given string) bool {
		return source.Within(given, path) && w.roleOfFolders(w.folderOf(path), given) == ""
	}):
		return diag.Named
	case w.Holds(filepath.Dir(path), molecule.FileName):
		return diag.Stated
	case w.RoleOf(path) != "":
		return diag.Aside
	}
	return diag.Guessed
}

// RoleOf says what the folders around a file of code show it to be, if that is not in use, and otherwise returns "".
// Its own name does not count: site.yml.sample is what users run, once they have copied it.
func (w *Workspace) RoleOf(path string) convention.Role {
	dir := filepath.Dir(path)
	return w.folderRoles.Get(dir, func() convention.Role { return w.roleOfFolders(dir, w.Root) })
}

// roleOfFolders is convention.FolderRole for dir and the folders above it, up to but without top.
// A role or a group may have any name, and so may what lies inside one.
func (w *Workspace) roleOfFolders(dir, top string) (role convention.Role) {
	for ; dir != top && source.Within(top, dir); dir = filepath.Dir(dir) {
		parent := filepath.Base(filepath.Dir(dir))
		if convention.MeantVarsFolder(parent) != "" || convention.IsRolePart(parent) || w.isRole(dir) {
			role = ""
		} else if own := convention.FolderRole(filepath.Base(dir), parent); own != "" {
			role = own
		}
	}
	return role
}

// roleOfPath says what the path of an inventory below top shows it to be, if that is not in use, and otherwise returns "".
func (w *Workspace) roleOfPath(path, top string) convention.Role {
	if role := w.roleOfFolders(w.folderOf(path), top); role != "" {
		return role
	}
	if path != top && source.Within(top, path) && convention.IsSampleName(filepath.Base(path)) {
		return convention.Example
	}
	return ""
}

// load reads inventories, and sets aside those that nothing names and whose role shows that they are not in use.
func (w *Workspace) load(inventories []*project.Inventory) {
	memo.Parallel(inventories, func(inv *project.Inventory) bool {
		return w.weighed.Get(inv, func() bool {
			w.Load(w.ctx, inv)
			if inv.Evidence == diag.Guessed {
				inv.Role = w.roleOfInventory(inv)
			} else if inv.Evidence == diag.Stated && inv.Configured {
				inv.Role = w.roleOfPath(inv.Name, w.Root)
			}
			// An ansible.cfg that is in use states even an example.
			if inv.Role != "" && (!inv.Configured || w.roleOfFolders(inv.StartDir, w.Root) != "") {
				inv.Evidence = diag.Aside
			}
			return true
		})
	})
}

func (w *Workspace) roleOfInventory(inv *project.Inventory) convention.Role {
	if role := w.roleOfPath(inv.Name, w.Root); role != "" {
		return role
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
	case !isMain && !inv.Open && inv.HasOnlyLocalhost():
		return convention.Helper
	case w.isStray(inv):
		return convention.Stray
	}
	return ""
}

// isStray tells whether an inventory lies where nobody would run Ansible with it, as the input of another tool does.
// One that is in use lies in a folder that Ansible is run from, or in a subfolder named for its environment, or has its variables beside it.
func (w *Workspace) isStray(inv *project.Inventory) bool {
	above := filepath.Dir(inv.Home)
	if convention.HoldsEnvironments(filepath.Base(above)) {
		above = filepath.Dir(above)
	}
	hasVars := w.Holds(w.folderOf(inv.Name), inventory.GroupVarsDir, inventory.HostVarsDir)
	return !hasVars && !w.isRunFrom(inv.Home) && !w.layout().playbookDirs[inv.Home] && !w.isRunFrom(above)
}

// isRunFrom tells whether dir looks like a folder from which people run Ansible.
func (w *Workspace) isRunFrom(dir string) bool {
	return dir == w.Root || w.Holds(dir, project.ConfigName, convention.RolesFolder, convention.PlaybooksFolder)
}

// IsInUsualPlace tells whether a playbook lies where people run them. One deeper in the tree may be a leftover.
func (w *Workspace) IsInUsualPlace(path string) bool {
	dir := filepath.Dir(path)
	return w.isRunFrom(dir) || filepath.Base(dir) == convention.PlaybooksFolder
}
