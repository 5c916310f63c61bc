package playbook

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var yamlExtensions = []string{".yml", ".yaml", ".json", ""}

// Role is a role's folder.
type Role struct {
	Dir string
	// Defaults and Vars are read on first use, so that the plays which share a role with a large file do not
	// wait for it.
	Defaults, Vars func() Vars
	// DefaultsFiles and VarsFiles are the files that they come from, weakest first.
	DefaultsFiles, VarsFiles func() []*File
	// Files returns all the role's code, whether or not its main tasks reach it.
	Files func() []*File

	meta *File
	// collections are those in which its tasks' modules are looked for: its own, and those that meta names.
	collections []string
	// validations are those of meta/argument_specs.yml, or else of meta.
	validations map[string]*Task
	// mainTasks and mainHandlers are "" if there is no such file.
	mainTasks, mainHandlers string
}

// Role reads the role in dir.
func (l *Library) Role(dir string) *Role {
	return l.roles.Get(dir, func() *Role {
		role := l.roleWithVars(dir, "main", "main")
		role.meta = &File{}
		if path := l.roleFile(dir, "meta", "main"); path != "" {
			role.meta = l.file(path, metaFile)
		}
		role.validations, role.collections = role.meta.validations, role.meta.collections
		if own := installedCollection(source.Dir(source.Dir(dir))); own != "" {
			role.collections = append([]string{own}, role.collections...)
		}
		if path := l.roleFile(dir, "meta", "argument_specs"); path != "" {
			role.validations = l.file(path, metaFile).validations
		}
		role.mainTasks, role.mainHandlers = l.roleFile(dir, "tasks", "main"), l.roleFile(dir, "handlers", "main")
		role.Files = sync.OnceValue(func() []*File { return l.roleFiles(role) })
		return role
	})
}

// hasInFolder reports whether path is in one of the role's folders.
func (r *Role) hasInFolder(folder, path string) bool {
	return source.Within(r.Dir, path) &&
		source.Within(folder, strings.TrimPrefix(path[len(r.Dir):], string(filepath.Separator)))
}

// roleWithVars returns the role in dir, with the variables of the files or folders called defaults and vars.
func (l *Library) roleWithVars(dir, defaults, vars string) *Role {
	role := &Role{
		Dir:           dir,
		DefaultsFiles: sync.OnceValue(func() []*File { return l.roleVarsFiles(dir, "defaults", defaults) }),
		VarsFiles:     sync.OnceValue(func() []*File { return l.roleVarsFiles(dir, "vars", vars) }),
	}
	role.Defaults = sync.OnceValue(func() Vars { return Combine(role.DefaultsFiles()) })
	role.Vars = sync.OnceValue(func() Vars { return Combine(role.VarsFiles()) })
	return role
}

// roleVarsFiles reads the file or the folder called name in one of a role's folders of variables.
func (l *Library) roleVarsFiles(dir, folder, name string) []*File {
	if l.tree.In(dir, folder).Kind != source.Folder {
		return nil
	}
	if path := l.roleFile(dir, folder, name); path != "" {
		return []*File{l.VarsFile(path)}
	}
	holdsVars := func(path string) bool {
		return slices.Contains(yamlExtensions, filepath.Ext(path)) && !strings.HasSuffix(path, "~")
	}
	paths := l.filesUnder(filepath.Join(dir, folder, name), map[string]bool{})
	return lists.Map(lists.Keep(paths, holdsVars), l.VarsFile)
}

func (l *Library) roleFiles(role *Role) []*File {
	var files []*File
	if role.meta.Path != "" {
		files = append(files, role.meta)
	}
	add := func(kind fileKind, paths []string) {
		for _, path := range paths {
			files = append(files, l.file(path, kind))
		}
	}
	add(tasksFile, l.yamlFilesUnder(source.Join(role.Dir, "tasks")))
	add(tasksFile, l.yamlFilesUnder(source.Join(role.Dir, "handlers")))
	add(varsFile, l.yamlFilesUnder(source.Join(role.Dir, "defaults")))
	add(varsFile, l.yamlFilesUnder(source.Join(role.Dir, "vars")))
	return append(files, l.roleTemplates(role, files)...)
}

// withExtension returns the file that name means in dir, with or without a YAML extension, or "".
func (l *Library) withExtension(dir, name string) string {
	for _, extension := range yamlExtensions {
		if l.tree.In(dir, name+extension).Kind == source.Regular {
			return source.Join(dir, name+extension)
		}
	}
	return ""
}

// roleFile is like withExtension for one of a role's folders, most of which are absent.
func (l *Library) roleFile(role, folder, name string) string {
	if l.tree.In(role, folder).Kind != source.Folder && !strings.Contains(name, "/") {
		return ""
	}
	return l.withExtension(source.Join(role, folder), name)
}

func (l *Library) yamlFilesUnder(dir string) []string {
	return slices.DeleteFunc(l.filesUnder(dir, map[string]bool{}), func(path string) bool {
		extension := filepath.Ext(path)
		return !slices.Contains(yamlExtensions, extension) || extension == "" && filepath.Base(path) != "main"
	})
}

// filesUnder lists each folder once, however many links lead to it.
func (l *Library) filesUnder(dir string, seen map[string]bool) []string {
	if !l.tree.IsDir(dir) || seen[l.tree.Real(dir)] {
		return nil
	}
	seen[l.tree.Real(dir)] = true
	var paths []string
	entries, _ := l.tree.List(dir)
	for _, entry := range entries {
		path := source.Join(dir, entry.Name)
		switch {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Kind == source.Regular:
			paths = append(paths, path)
		case entry.Kind == source.Folder && (!entry.Link || !source.Within(l.tree.Real(path), l.tree.Real(dir))):
			paths = append(paths, l.filesUnder(path, seen)...)
		}
	}
	return paths
}
