package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// rolePath is the roles around a step, innermost first, and last the folder of the playbook.
// There is one for each such sequence, so that plays which share a role share the search for its files.
type rolePath struct {
	dir   string
	outer *rolePath
}

func (k *Linker) rolePath(dir string, outer *rolePath) *rolePath {
	if outer != nil && outer.outer != nil && outer.dir == dir {
		return outer
	}
	return k.rolePaths.Get(rolePath{dir, outer}, func() *rolePath { return &rolePath{dir, outer} })
}

// searchDirs returns where DataLoader.path_dwim_relative_stack looks for a step's files of one kind:
// in its roles, beside its file, then beside the playbook.
func (b *Body) searchDirs(at *Step, folder string) []string {
	dirs := make([]string, 0, 8)
	add := func(dir string) { dirs = append(dirs, source.Join(dir, folder), dir) }
	if at != nil {
		for roles := at.roles; roles != nil && roles.outer != nil; roles = roles.outer {
			add(roles.dir)
		}
		if at.Task != section {
			add(source.Dir(at.Task.Span.Path()))
		}
	}
	add(b.Dir)
	return dirs
}

// candidates are the paths that a name may mean, which callers must not change.
type candidates struct {
	paths []string
	// certain is set when the name is known to mean exactly these paths.
	certain bool
	// partial is set when the whole name is unknown, so that it may also be a path to another folder.
	partial bool
}

// searchKey is all that the search for a name in a task depends on.
type searchKey struct {
	name  *Data
	task  *Task
	roles *rolePath
}

// once returns the candidates for a name at a step. It calls search only once for all copies of the step.
func (b *bodyLinker) once(step *Step, name *Data, search func() candidates) candidates {
	return b.searches.Get(searchKey{name, step.Task, step.roles}, search)
}

// files returns the files in dirs that name may mean at a step.
func (b *bodyLinker) files(step *Step, name *Data, dirs []string) candidates {
	globs := b.globs(step, name)
	found := candidates{certain: len(globs) == 1 && !strings.Contains(globs[0], "*")}
	found.partial = slices.Contains(globs, "*")
	for _, glob := range slices.DeleteFunc(globs, b.searchesOutsideProject) {
		for _, path := range b.lib.find(dirs, glob, source.Regular) {
			if !slices.Contains(found.paths, path) {
				found.paths = append(found.paths, path)
			}
		}
	}
	return found
}

// varsFiles finds the first existing vars file among names, or all those in a folder.
func (b *bodyLinker) varsFiles(step *Step, names []*Data, folder *Data) candidates {
	dirs, all := b.body.searchDirs(step, "vars"), candidates{certain: true}
	for _, name := range names {
		found := b.files(step, name, dirs)
		all.partial = all.partial || found.partial
		all.paths = append(all.paths, found.paths...)
		all.certain = all.certain && found.certain
		if all.certain && len(all.paths) > 0 {
			break
		}
	}
	for _, glob := range b.globs(step, folder) {
		all.certain = all.certain && !strings.Contains(glob, "*")
		for _, dir := range b.lib.find(dirs, glob, source.Folder) {
			all.paths = append(all.paths, b.lib.yamlFilesUnder(dir)...)
		}
	}
	if !all.certain {
		all.paths = slices.DeleteFunc(all.paths, func(path string) bool {
			return !slices.Contains(yamlExtensions[:3], filepath.Ext(path)) || b.lib.IsPlaybook(b.resolveLinks(path))
		})
	}
	all.paths = lists.Map(all.paths, b.resolveLinks)
	return all
}

// searchesOutsideProject reports whether a glob such as /tmp/* would match files outside the project.
func (b *bodyLinker) searchesOutsideProject(glob string) bool {
	if !filepath.IsAbs(glob) || !strings.Contains(glob, "*") {
		return false
	}
	path := filepath.Clean(glob)
	return !source.Within(b.search.Dir, path) && !source.Within(b.body.Dir, path)
}

func (b *bodyLinker) globs(step *Step, name *Data) []string {
	var role *Role
	var loop *Loop
	if step != nil {
		role, loop = step.Role, step.Task.Loop
	}
	options := forEachItem(piecesOf(name), loop)
	if loop != nil && loop.Plugin == "first_found" {
		options = firstFound(loop.Items)
	}
	var globs []string
	for _, pieces := range options {
		globs = append(globs, pathGlob(pieces, b.body.Dir, role))
	}
	return globs
}

func firstFound(items *Data) [][]piece {
	var options [][]piece
	for _, item := range items.Items() {
		if files := item.get("files"); files != nil {
			options = append(options, firstFound(files)...)
		} else if pieces := piecesOf(item); pieces != nil {
			options = append(options, pieces)
		}
	}
	return options
}

// includeDirs returns where the file of an include or an import is looked for. In a role, an import prefers its
// sibling, while IncludedFile.process_include_results tries the role and the playbook's folder first.
func (b *bodyLinker) includeDirs(step *Step, name *Data) []string {
	own := source.Dir(step.Task.Span.Path())
	if step.Role == nil {
		return []string{own, b.body.Dir}
	}
	tasks, folder := source.Join(step.Role.Dir, "tasks"), "tasks"
	if source.Within(source.Join(step.Role.Dir, "handlers"), own) {
		folder = "handlers"
	}
	// A glob matches something in nearly any folder, and the likeliest is the task's own.
	isGlob := func(glob string) bool { return strings.Contains(glob, "*") }
	if slices.ContainsFunc(b.globs(step, name), isGlob) {
		return []string{own, tasks, step.Role.Dir, b.body.Dir}
	}
	// DataLoader.path_dwim_relative also tries the folder of that name where Ansible is started.
	started := source.Join(b.search.Dir, folder)
	if !step.Task.IsDynamic() {
		return []string{own, tasks, step.Role.Dir, b.body.Dir, started}
	}
	return []string{
		source.Join(step.Role.Dir, folder), tasks, step.Role.Dir, source.Join(b.body.Dir, folder), b.body.Dir, own,
		started,
	}
}
