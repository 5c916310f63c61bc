package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/change"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// File is a changed file that a run may load.
type File struct {
	File   string `json:"file"`
	Status string `json:"status"`
	// Kind is "data", "code" or "unreadable".
	Kind string `json:"kind"`
	// Maybe is set if code only names the file or its folder, or computes a path that may lead to it.
	Maybe bool `json:"maybe"`
}

// fileKind says how much is known about the effect of a changed file. A greater one says less.
type fileKind uint8

const (
	// dataFile is a file whose meaning was compared: an inventory, variables, or code with only another layout.
	dataFile fileKind = iota + 1
	// codeFile is code, a template or any other file that a task uses.
	codeFile
	// unreadableFile is an inventory or a file of variables whose content is not known.
	unreadableFile
)

var fileKindNames = [...]string{dataFile: "data", codeFile: "code", unreadableFile: "unreadable"}

// changedFiles finds which runs load the files that have changed. Its paths have their links resolved.
type changedFiles struct {
	*change.Comparison
	// hidden are the files and submodules that may have changed, and whose old content git cannot show.
	hidden []string
	// loaded has the changed files that some run may load.
	loaded map[string]fileKind
	// named has those that are only in loaded because code may name them.
	named  map[string]bool
	bodies memo.Map[*playbook.Body, bool]
	loose  *looseFiles
	opened memo.Map[*project.Project, *openedFiles]
}

func (f *changedFiles) openedIn(p *project.Project) *openedFiles {
	return f.opened.Get(p, func() *openedFiles { return newOpenedFiles(f, p) })
}

func newChangedFiles(c *change.Comparison) *changedFiles {
	f := &changedFiles{Comparison: c, loaded: map[string]fileKind{}, named: map[string]bool{}}
	for _, gap := range c.Past.Gaps() {
		if gap.Cause != source.Ignored && gap.Cause != source.NotCheckedOut {
			f.hidden = append(f.hidden, gap.Path)
		}
	}
	f.loose = newLooseFiles(f)
	return f
}

// list returns the loaded files, sorted by path.
func (f *changedFiles) list(dir string) []File {
	status := map[string]string{}
	for _, path := range f.Files().Added {
		status[path] = added
	}
	for _, path := range f.Files().Removed {
		status[path] = removed
	}
	dir = f.After.Tree.Real(dir)
	return lists.Map(slices.Sorted(maps.Keys(f.loaded)), func(path string) File {
		return File{source.Rel(dir, path), cmp.Or(status[path], changed), fileKindNames[f.loaded[path]], f.named[path]}
	})
}

func (f *changedFiles) note(path string, kind fileKind) {
	f.loaded[path], f.named[path] = max(f.loaded[path], kind), false
}

// noteNamed is note for the files that code may name. It reports whether there are any.
func (f *changedFiles) noteNamed(set *fileSet) bool {
	if set.has(hasFiles) && !set.isNoted {
		set.isNoted = true
		for _, path := range set.paths {
			f.named[path] = f.named[path] || f.loaded[path] == 0
			f.loaded[path] = max(f.loaded[path], codeFile)
		}
		for _, part := range set.parts {
			f.noteNamed(part)
		}
	}
	return set.has(hasFiles)
}

// isHidden reports whether path is, contains or is inside something that may have changed unseen.
func (f *changedFiles) isHidden(path string) bool {
	return slices.ContainsFunc(f.hidden, func(hidden string) bool {
		real := f.After.Tree.Real(path)
		return source.Within(hidden, real) || source.Within(real, hidden)
	})
}

// changedAt returns the changed files that path leads to on either side, and path itself if it is a changed link.
func (f *changedFiles) changedAt(path string) []string {
	now, then := f.After.Tree.Real(path), f.Before.Tree.Real(path)
	if now == then {
		return f.FilesUnder(now)
	}
	return []string{source.Join(f.After.Tree.Real(source.Dir(path)), filepath.Base(path))}
}

// noteInventory notes the inventory's changed files. It reports whether one of them may affect any host in a way
// that the comparison does not show, as Ansible's settings and an inventory script may.
func (f *changedFiles) noteInventory(v *version) (affectsAll bool) {
	if v == nil {
		return false
	}
	add := func(path string, kind fileKind, isBroad bool) {
		for _, changed := range f.changedAt(path) {
			f.note(changed, kind)
			affectsAll = affectsAll || isBroad
		}
		affectsAll = affectsAll || f.isHidden(path)
	}
	for _, path := range v.Files {
		add(path, dataFile, false)
	}
	for _, unread := range v.Unread {
		add(unread.Path, unreadableFile, true)
	}
	if v.Snapshot != nil {
		add(v.Snapshot.Path, dataFile, false)
	}
	for _, file := range v.project.VarsOf(v.Inventory) {
		add(file.Path, kindOfData(file), false)
	}
	add(source.Join(v.StartDir, project.ConfigName), codeFile, true)
	for _, path := range f.loose.plugins {
		if source.Within(f.After.Tree.Real(v.StartDir), path) || source.Within(f.After.Tree.Real(v.project.Dir), path) {
			add(path, codeFile, true)
		}
	}
	return affectsAll
}

// kindOfData returns the kind of a playbook or a file of variables.
func kindOfData(file *playbook.File) fileKind {
	if file.Problem != "" && file.Vars == nil && file.Plays == nil {
		return unreadableFile
	}
	return dataFile
}

// notePlaybooks notes the changed playbooks and files of extra variables of a run. A playbook counts as data
// until noteChangedPlay finds more in it.
func (f *changedFiles) notePlaybooks(run *flow.Run) {
	for _, file := range run.Program.Playbooks {
		for _, path := range f.changedAt(file.Path) {
			f.note(path, kindOfData(file))
		}
	}
	for _, winner := range run.ExtraVars {
		for _, v := range winner.All() {
			if at := v.Span(); at.File != nil {
				for _, path := range f.changedAt(at.Path()) {
					f.note(path, dataFile)
				}
			}
		}
	}
}

// noteChangedPlay reports whether hasChangedPlay holds, and if so notes the playbooks that changed as code.
func (f *changedFiles) noteChangedPlay(before, after *flow.Play) bool {
	if !hasChangedPlay(before, after) {
		return false
	}
	for _, play := range append(slices.Clip(after.Imports), after.Play) {
		for _, path := range f.changedAt(play.Span.Path()) {
			f.note(path, f.kindOfYAML(path))
		}
	}
	return true
}

// kindOfYAML returns dataFile if only the comments or the layout of a file of tasks or plays have changed.
func (f *changedFiles) kindOfYAML(path string) fileKind {
	parse := func(tree *source.Tree) *yamlsrc.Node {
		file, err := tree.Read(path)
		if err != nil || yamlsrc.IsVault(file) {
			return nil
		}
		root, _ := yamlsrc.ParseOnce(file)
		return root
	}
	if was, is := parse(f.Before.Tree), parse(f.After.Tree); was != nil && (yamlComparer{}).equal(was, is) {
		return dataFile
	}
	return codeFile
}

// hasChangedCode notes the changed files that a play loads, and reports whether any of them is more than data.
func (f *changedFiles) hasChangedCode(body *playbook.Body) bool {
	return f.bodies.Get(body, func() (hasChanged bool) {
		add := func(path string, kindOf func(changed string) fileKind) {
			for _, changed := range f.changedAt(path) {
				if kind := kindOf(changed); kind != 0 {
					f.note(changed, kind)
					hasChanged = hasChanged || kind > dataFile
				}
			}
			hasChanged = hasChanged || f.isHidden(path)
		}
		uses := usesOfFiles(body, f.After.Tree)
		for _, file := range body.Files {
			add(file.Path, func(changed string) fileKind { return f.kindOf(changed, uses) })
		}
		for _, role := range body.Roles {
			add(role.Dir, func(changed string) fileKind { return f.kindInRole(role, changed, uses) })
			for _, file := range role.Files() { // A link may lead out of the role.
				if !source.Within(f.After.Tree.Real(role.Dir), f.After.Tree.Real(file.Path)) {
					add(file.Path, func(string) fileKind { return codeFile })
				}
			}
		}
		return f.noteNamed(f.loose.namedBy(body)) || hasChanged
	})
}

// fileUses says how a play uses its files, by their real paths.
type fileUses struct {
	vars            map[string]*playbook.File
	tasks, rendered map[string]bool
}

// usesOfFiles returns a function, since most plays have no changed file to ask about.
func usesOfFiles(body *playbook.Body, tree *source.Tree) func() fileUses {
	return sync.OnceValue(func() fileUses {
		uses := fileUses{map[string]*playbook.File{}, map[string]bool{}, map[string]bool{}}
		for _, layer := range layersOfBody(body) {
			if layer.file != nil {
				uses.vars[tree.Real(layer.path)] = layer.file
			}
		}
		for _, step := range body.Steps {
			if at := step.Task.Span; at.File != nil {
				uses.tasks[tree.Real(at.Path())] = true
			}
			for _, file := range step.Templates {
				uses.rendered[tree.Real(file.Path)] = true
			}
		}
		return uses
	})
}

func (f *changedFiles) kindOf(path string, uses func() fileUses) fileKind {
	switch u := uses(); {
	case u.rendered[path]:
	case u.vars[path] != nil:
		return kindOfData(u.vars[path])
	case u.tasks[path]:
		return f.kindOfYAML(path)
	}
	return codeFile
}

// kindInRole returns 0 for a role's documentation and tests, which no run loads.
func (f *changedFiles) kindInRole(role *playbook.Role, path string, uses func() fileUses) fileKind {
	inRole := source.Rel(f.After.Tree.Real(role.Dir), path)
	folder, rest, isInFolder := strings.Cut(inRole, "/")
	name, _, _ := strings.Cut(rest, "/")
	switch {
	case inRole == "." || folder == "..":
		return codeFile
	case strings.HasPrefix(folder, ".") || folder == "molecule" || isInFolder && convention.IsTestFolder(folder),
		!convention.IsRolePart(folder) && isDocument(inRole):
		return 0
	case (folder == "defaults" || folder == "vars") && strings.TrimSuffix(name, filepath.Ext(name)) == "main":
		for _, file := range role.Files() {
			if f.After.Tree.Real(file.Path) == path {
				return kindOfData(file)
			}
		}
		return dataFile
	case folder == "tasks" || folder == "handlers" || folder == "meta":
		if !uses().rendered[path] {
			return f.kindOfYAML(path)
		}
	}
	return f.kindOf(path, uses)
}
