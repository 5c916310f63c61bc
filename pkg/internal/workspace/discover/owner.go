package discover

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// ForeignReason says why a file is not the project's own.
type ForeignReason uint8

const (
	InSubmodule ForeignReason = iota + 1
	InRepository
	InWorkTree
	InCollection
	InRole
	InHelmChart
	// InToolTree covers what other tools install or generate, such as node_modules and .terraform.
	InToolTree
	OutsideProject
)

// String returns words that complete "the file is".
func (r ForeignReason) String() string {
	return [...]string{
		0:              "the project's own",
		InSubmodule:    "in a submodule",
		InRepository:   "in another repository",
		InWorkTree:     "in another work tree",
		InCollection:   "in an installed collection",
		InRole:         "in an installed role",
		InHelmChart:    "in a Helm chart",
		InToolTree:     "in another tool's folder",
		OutsideProject: "outside the project",
	}[r]
}

// IsAnsibleCode reports whether such a tree may hold code that the project runs.
func (r ForeignReason) IsAnsibleCode() bool {
	return r != InWorkTree && r != InHelmChart && r != InToolTree
}

// Foreign describes a tree that belongs to someone else.
type Foreign struct {
	Reason ForeignReason
	// Dir is the top of that tree, with links resolved. It is empty for OutsideProject.
	Dir string
}

// owners caches what Workspace.Foreign needs. The zero value is ready to use.
type owners struct {
	once sync.Once
	// root, top and named have their links resolved. named are the inventories and folders that the user gave.
	root, top string
	named     []string

	folders    memo.Map[string, Foreign]
	required   memo.Map[string, map[string]bool]
	submodules map[string]bool
}

// Foreign reports whether a file or folder belongs to someone else, and why. Such files are read and never written.
// The path need not exist, and a link is judged by its target.
//
// The project is the whole git repository around the root. An inventory or folder that the user names is part of it,
// even if it is in a repository of its own: users keep their clusters apart from the playbooks that they download.
func (w *Workspace) Foreign(path string) (Foreign, bool) {
	o := &w.owners
	o.once.Do(w.findOwnTrees)
	path = w.Tree.Real(path)
	dir := path
	if !w.Tree.IsDir(path) {
		dir = source.Dir(path)
	}
	found := w.foreignFolder(dir)
	if found.Reason == OutsideProject && slices.Contains(o.named, path) {
		return Foreign{}, false
	}
	return found, found.Reason != 0
}

func (w *Workspace) findOwnTrees() {
	o := &w.owners
	o.root, o.top = w.Tree.Real(w.Root), w.Tree.Real(w.Top())
	o.submodules = map[string]bool{}
	for _, dir := range w.Submodules() {
		o.submodules[source.Join(o.top, source.Rel(w.Top(), dir))] = true
	}
	for _, name := range slices.Concat(w.Request.Paths, w.Request.Sources) {
		given := w.Tree.Real(source.Abs(w.Dir, name))
		switch {
		case w.Tree.IsDir(given):
			o.named = append(o.named, given)
		case w.Tree.IsFile(given) && !w.Library.IsPlaybook(given):
			dir := source.Dir(given)
			o.named = append(o.named, given, source.Join(dir, "group_vars"), source.Join(dir, "host_vars"))
		}
	}
}

// foreignFolder returns the outermost foreign tree around dir, or the zero Foreign.
func (w *Workspace) foreignFolder(dir string) Foreign {
	o := &w.owners
	return o.folders.Get(dir, func() Foreign {
		switch {
		case source.Within(dir, o.root) && source.Within(o.top, dir):
			return Foreign{}
		case dir == source.Dir(dir):
			return Foreign{Reason: OutsideProject}
		}
		outer := w.foreignFolder(source.Dir(dir))
		if outer.Reason == OutsideProject && slices.Contains(o.named, dir) {
			return Foreign{}
		}
		if outer.Reason != 0 {
			return outer
		}
		reason := w.foreignReason(dir)
		holdsNamed := func(named string) bool { return source.Within(dir, named) }
		if reason == 0 || (reason == InRepository || reason == InWorkTree) && slices.ContainsFunc(o.named, holdsNamed) {
			return Foreign{}
		}
		return Foreign{Reason: reason, Dir: dir}
	})
}

// foreignReason returns why dir is the top of someone else's tree, or 0.
func (w *Workspace) foreignReason(dir string) ForeignReason {
	name, parent := filepath.Base(dir), source.Dir(dir)
	switch {
	case w.isSubmodule(dir):
		return InSubmodule
	case w.Holds(dir, ".git"):
		return w.checkoutKind(dir)
	case filepath.Base(source.Dir(parent)) == "ansible_collections":
		// A collection that is developed here has a galaxy.yml, which ansible-galaxy replaces with a MANIFEST.json.
		fullName := filepath.Base(parent) + "." + name
		if w.Holds(dir, "MANIFEST.json") || !w.Holds(dir, "galaxy.yml") || w.requirementsList(parent, fullName) {
			return InCollection
		}
	case name == "ansible_collections":
	case name == ".git" || convention.IsCacheFolder(name) || w.isInstalled(dir):
		return InToolTree
	case w.Holds(dir, "Chart.yaml") && !w.Holds(dir, project.ConfigName) && !w.isInRoleTemplates(dir):
		return InHelmChart
	case w.Holds(dir, "tasks", "meta", "defaults") && w.isInstalledRole(dir):
		return InRole
	}
	return 0
}

// checkoutKind returns what sort of git checkout dir is. Its .git is a folder, or a file that points to one.
func (w *Workspace) checkoutKind(dir string) ForeignReason {
	file, err := w.Tree.Read(source.Join(dir, ".git"))
	switch {
	case err != nil:
		return InRepository
	case path.Base(path.Dir(filepath.ToSlash(strings.TrimSpace(file.Text)))) == "worktrees":
		return InWorkTree
	case strings.Contains(filepath.ToSlash(file.Text), "/modules/"):
		return InSubmodule
	}
	return InRepository
}

// isSubmodule reports whether .gitmodules lists dir. It need not be checked out.
func (w *Workspace) isSubmodule(dir string) bool { return w.owners.submodules[dir] }

// isInRoleTemplates reports whether Ansible renders the files of dir before another tool sees them.
func (w *Workspace) isInRoleTemplates(dir string) bool {
	for ; source.Within(w.owners.top, dir) && dir != source.Dir(dir); dir = source.Dir(dir) {
		if filepath.Base(dir) == "templates" && w.Holds(source.Dir(dir), "tasks") {
			return true
		}
	}
	return false
}

func (w *Workspace) isInstalledRole(dir string) bool {
	parent := source.Dir(dir)
	if w.Holds(dir, "meta") && w.Holds(source.Join(dir, "meta"), ".galaxy_install_info") {
		return true
	}
	if parent != w.owners.root && convention.IsVendorFolder(filepath.Base(parent)) {
		return true
	}
	return w.requirementsList(parent, filepath.Base(dir))
}

// requirementsList reports whether a requirements file in dir or above it installs a role or collection.
func (w *Workspace) requirementsList(dir, name string) bool {
	for ; source.Within(w.owners.top, dir); dir = source.Dir(dir) {
		if w.owners.required.Get(dir, func() map[string]bool { return w.readRequirements(dir) })[name] {
			return true
		}
		if dir == w.owners.top {
			break
		}
	}
	return false
}

// readRequirements returns the names that ansible-galaxy installs from the requirements files in dir.
func (w *Workspace) readRequirements(dir string) map[string]bool {
	names := map[string]bool{}
	entries, _ := w.Tree.List(dir)
	for _, entry := range entries {
		if !isYAML(entry.Name) || !strings.Contains(entry.Name, "requirements") {
			continue
		}
		file, err := w.Tree.Read(source.Join(dir, entry.Name))
		if err != nil {
			continue
		}
		root, _ := yamlsrc.ParseOnce(file)
		items := slices.Concat(root.Elements(), root.Get("roles").Elements(), root.Get("collections").Elements())
		for _, item := range items {
			names[installedName(item)] = true
		}
	}
	return names
}

// installedName returns the folder name that ansible-galaxy gives to an entry of a requirements file.
func installedName(item *yamlsrc.Node) string {
	// The short form is "source,version,name".
	parts := strings.Split(cmp.Or(item.Get("name"), item.Get("role"), item.Get("src"), item).Text, ",")
	if len(parts) == 3 {
		return strings.TrimSpace(parts[2])
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(parts[0]), ".git"), ".tar.gz")
}
