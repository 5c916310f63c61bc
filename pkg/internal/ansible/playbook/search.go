package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Search is where Ansible looks for roles and collections.
type Search struct {
	// Dir is the folder in which Ansible is started.
	Dir                        string
	RolesPath, CollectionsPath []string
}

type globKey struct {
	dir, glob string
	kind      source.Kind
}

// expand returns the paths of one kind under dir that match a relative glob.
func (l *Library) expand(dir, glob string, kind source.Kind) []string {
	if strings.Contains(glob, "*") {
		return slices.Clone(l.globs.Get(globKey{dir, glob, kind}, func() []string { return l.match(dir, glob, kind) }))
	}
	if filepath.IsAbs(glob) {
		dir = ""
	}
	if l.tree.In(dir, glob).Kind == kind {
		return []string{source.Join(dir, glob)}
	}
	return nil
}

func (l *Library) match(dir, glob string, kind source.Kind) []string {
	fixed, rest, _ := strings.Cut(glob, "*")
	cut := strings.LastIndexByte(fixed, '/') + 1
	name, below, hasBelow := strings.Cut(fixed[cut:]+"*"+rest, "/")
	dir = source.Abs(dir, fixed[:cut])
	entries, _ := l.tree.List(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, ".") || !pattern.Glob(name, entry.Name) {
			continue
		}
		switch path := source.Join(dir, entry.Name); {
		case hasBelow && entry.Kind == source.Folder &&
			(!entry.Link || !source.Within(l.tree.Real(path), l.tree.Real(dir))):
			paths = append(paths, l.expand(path, below, kind)...)
		case !hasBelow && entry.Kind == kind:
			paths = append(paths, path)
		}
	}
	return paths
}

// find returns the matches of glob in the first of dirs that has any.
func (l *Library) find(dirs []string, glob string, kind source.Kind) []string {
	for _, dir := range dirs {
		if paths := l.expand(dir, glob, kind); len(paths) > 0 {
			return paths
		}
	}
	return nil
}

// pathGlob is like globOf for a path, with the folders that Ansible's own variables name filled in.
func pathGlob(pieces []piece, playbookDir string, role *Role) string {
	pieces = slices.Clone(pieces)
	for i, p := range pieces {
		switch {
		case p.variable == "playbook_dir":
			pieces[i] = piece{text: Snippet{Source: playbookDir}}
		case p.variable == "role_path" && role != nil:
			pieces[i] = piece{text: Snippet{Source: role.Dir}}
		}
	}
	return filepath.ToSlash(strings.TrimSpace(globOf(pieces)))
}

// roleSearch is the arguments of findRoles.
type roleSearch struct {
	glob, dir, collections string
	parent                 *Role
}

// findRoles returns the folders that a role's name may mean, for a play of the playbook in dir.
// Callers must not change them.
func (k *Linker) findRoles(glob, dir string, parent *Role, collections []string) []string {
	return k.roles.Get(roleSearch{glob, dir, strings.Join(collections, " "), parent}, func() []string {
		return lists.Map(k.searchRoles(glob, dir, parent, collections), k.resolveLinks)
	})
}

// resolveLinks returns where a path really is, if that is in the project, so that a role or a file is read once
// however it is reached.
func (k *Linker) resolveLinks(path string) string {
	if root, real := k.lib.tree.Real(k.search.Dir), k.lib.tree.Real(path); source.Within(root, real) {
		return source.Abs(k.search.Dir, source.Rel(root, real))
	}
	return path
}

func (k *Linker) searchRoles(glob, dir string, parent *Role, collections []string) []string {
	qualified := []string{glob}
	for _, collection := range collections {
		qualified = append(qualified, collection+"."+glob)
	}
	for _, name := range qualified {
		if root, rest := k.collection(name, dir); root != "" {
			if found := k.lib.expand(source.Join(root, "roles"), rest, source.Folder); found != nil {
				return found
			}
		}
	}
	if found := k.lib.find(k.roleDirs(dir, parent), glob, source.Folder); slices.ContainsFunc(found, k.isRole) {
		return slices.DeleteFunc(found, func(dir string) bool { return !k.isRole(dir) })
	}
	return k.guessRoles(glob, dir)
}

// roleDirs returns the folders that RoleDefinition._load_role_path tries, in order.
func (k *Linker) roleDirs(dir string, parent *Role) []string {
	var dirs []string
	if root := k.enclosingCollection(dir); strings.Contains(filepath.ToSlash(root), "/ansible_collections/") {
		dirs = append(dirs, source.Join(root, "roles"))
	}
	dirs = append(append(dirs, source.Join(dir, "roles")), k.search.RolesPath...)
	if parent != nil {
		dirs = append(dirs, source.Dir(parent.Dir))
	}
	return append(dirs, dir, k.search.Dir)
}

// guessRoles looks in the roles folders above a playbook, which people often reach through their environment.
func (k *Linker) guessRoles(glob, dir string) []string {
	for ; source.Within(k.search.Dir, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		roles := source.Join(dir, "roles")
		if found := k.lib.expand(roles, glob, source.Folder); slices.ContainsFunc(found, k.isRole) {
			k.guessed.Store(roles, true)
			return found
		}
	}
	return nil
}

// GuessedRoleDirs returns the folders outside Ansible's search path in which roles were found.
func (k *Linker) GuessedRoleDirs() []string {
	var dirs []string
	for dir := range k.guessed.Range {
		dirs = append(dirs, dir.(string))
	}
	slices.Sort(dirs)
	return dirs
}

func (k *Linker) isRole(dir string) bool {
	folders := []string{
		"tasks", "meta", "defaults", "vars", "handlers", "library", "filter_plugins", "templates", "files",
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		return k.lib.tree.In(dir, folder).Kind == source.Folder
	})
}

// collection returns the folder of the collection in namespace.collection.rest, and rest as a path.
func (k *Linker) collection(name, dir string) (root, rest string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 || strings.ContainsAny(parts[0]+parts[1], "/*") {
		return "", ""
	}
	rest = strings.ReplaceAll(parts[2], ".", "/")
	if own := k.enclosingCollection(dir); own != "" && k.collectionName(own) == parts[0]+"."+parts[1] {
		return own, rest
	}
	nearby := []string{source.Join(dir, "collections"), source.Join(k.search.Dir, "collections")}
	for _, path := range slices.Concat(nearby, k.search.CollectionsPath) {
		if filepath.Base(path) != "ansible_collections" {
			path = source.Join(path, "ansible_collections")
		}
		if root := filepath.Join(path, parts[0], parts[1]); k.lib.tree.IsDir(root) {
			return root, rest
		}
	}
	return "", ""
}

// enclosingCollection returns the collection, installed or as its source, that holds dir, or "".
func (k *Linker) enclosingCollection(dir string) string {
	return k.enclosing.Get(dir, func() string {
		if k.collectionName(dir) != "" {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		return k.enclosingCollection(filepath.Dir(dir))
	})
}

// installedCollection returns the name of the collection that is installed in dir, or "".
func installedCollection(dir string) string {
	if namespace := source.Dir(dir); filepath.Base(source.Dir(namespace)) == "ansible_collections" {
		return filepath.Base(namespace) + "." + filepath.Base(dir)
	}
	return ""
}

func (k *Linker) collectionName(dir string) string {
	return k.names.Get(dir, func() string {
		if name := installedCollection(dir); name != "" {
			return name
		}
		file, err := k.lib.tree.Read(filepath.Join(dir, "galaxy.yml"))
		if err != nil {
			return ""
		}
		galaxy, _ := yamlsrc.ParseOnce(file)
		if namespace, name := galaxy.Get("namespace"), galaxy.Get("name"); namespace.IsString() && name.IsString() {
			return namespace.Text + "." + name.Text
		}
		return ""
	})
}
