package rewrite

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// inNeighbours finds the places in the other projects of the repository that share an inventory or code with this one.
func (f *finder) inNeighbours() {
	top := f.w.Top()
	if top == f.w.Root {
		return
	}
	r := f.w.Request
	all, err := discover.Open(f.ctx, discover.Request{
		Tree: f.w.Tree, Dir: top, Getenv: r.Getenv, RuleNames: r.RuleNames, Release: r.Release,
	})
	if err != nil {
		reason := "cannot be checked for projects that share this one's files: " + err.Error()
		f.Unsearched = append(f.Unsearched, diag.Unchecked{Path: top, Kind: diag.Unreadable, Reason: reason})
		return
	}
	named := f.findNamedFiles()
	for _, p := range all.Projects {
		if !source.Within(f.w.Root, p.Dir) {
			f.inNeighbour(p, f.sharedWith(all, p, named))
		}
	}
	own := map[source.Span]bool{}
	for _, c := range f.w.Commands() {
		own[c.Span] = true
	}
	for _, c := range all.Commands() {
		isShared := named.areIn(all, c.Sources) ||
			len(c.Inventories) == 0 && c.Dir != "" && named.areConfigured(all, c.Dir)
		if isShared && !own[c.Span] && !f.isUnderRoot(c.Span.Path()) {
			f.inCommand(c)
		}
	}
}

// namedFiles are the files under the root that spell a wanted name, by their resolved paths.
type namedFiles struct {
	files map[string]bool
	// sources are the inventory files among them, and the folders around those.
	sources map[string]bool
}

func (f *finder) findNamedFiles() namedFiles {
	named := namedFiles{map[string]bool{}, map[string]bool{}}
	for _, places := range f.places {
		for _, place := range places {
			path := f.w.Tree.Real(place.Span.Path())
			if !place.Kind.Spells() || !f.isUnderRoot(path) {
				continue
			}
			named.files[path] = true
			for ; place.Inventory != nil && f.isUnderRoot(path) && !named.sources[path]; path = source.Dir(path) {
				named.sources[path] = true
			}
		}
	}
	return named
}

// areIn reports whether an inventory with these sources reads one of the files.
func (n namedFiles) areIn(w *discover.Workspace, sources []string) bool {
	return slices.ContainsFunc(sources,
		func(src string) bool { return filepath.IsAbs(src) && n.sources[w.Tree.Real(src)] })
}

// areConfigured reports whether Ansible reads one of the files by default when it is started for something in dir.
func (n namedFiles) areConfigured(w *discover.Workspace, dir string) bool {
	return n.areIn(w, w.ConfigAt(w.StartDir(dir)).Inventory)
}

func (f *finder) isUnderRoot(path string) bool {
	return source.Within(f.w.Tree.Real(f.w.Root), f.w.Tree.Real(path))
}

// sharedWith returns the resolved paths of a neighbour's files that run together with a file which names a wanted name.
func (f *finder) sharedWith(all *discover.Workspace, p *project.Project, named namedFiles) map[string]bool {
	files := map[string]bool{}
	isNamed := func(path string) bool { return named.files[f.w.Tree.Real(path)] }
	for _, pair := range p.Pairs {
		inv, reached := pair.Inventory, p.Reached(pair.Program)
		reachesNamed := slices.ContainsFunc(reached, func(file *playbook.File) bool { return isNamed(file.Path) })
		isOnNamed := pair.Evidence > diag.Inactive && (reachesNamed || slices.ContainsFunc(inv.Files, isNamed))
		if !isOnNamed && !named.areConfigured(all, filepath.Dir(pair.Program.Path)) {
			continue
		}
		f.addPaths(files, reached)
		f.addInventoryPaths(files, p, inv)
		for _, folder := range p.VarsFolders {
			if slices.Contains(folder.Inventories, inv) || source.Dir(folder.Path) == source.Dir(pair.Program.Path) {
				files[f.w.Tree.Real(folder.Path)] = true
			}
		}
	}
	return files
}

func (f *finder) inNeighbour(p *project.Project, shared map[string]bool) {
	if len(shared) == 0 {
		return
	}
	f.IsShared = true
	isShared := func(path string) bool {
		foreign, _ := f.w.Foreign(path)
		return shared[f.w.Tree.Real(path)] && !f.isUnderRoot(path) && foreign.Reason.IsAnsibleCode()
	}
	f.keeps = func(place Place) bool { return isShared(place.Span.Path()) }
	defer func() { f.keeps = nil }()
	var files []*playbook.File
	for _, file := range p.Files {
		if real := f.w.Tree.Real(file.Path); isShared(file.Path) && f.loaded()[real] == nil {
			f.loaded()[real], files = &loadedFile{File: file}, append(files, file)
			f.read(file.Path, true)
		}
	}
	f.allCode = append(f.allCode, files...)
	f.inCode(p, nil)
	for _, name := range f.names {
		for _, inv := range p.Inventories {
			for _, place := range InSources(inv, name) {
				f.add(place)
			}
		}
		for _, folder := range p.VarsFolders {
			if isShared(folder.Path) {
				f.places[name] = append(f.places[name], VarsEntries(p, folder.Path, name)...)
			}
		}
	}
}
