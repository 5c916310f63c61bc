package reads

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// folder is the files under one folder that could read a variable, whether or not a project loads them.
// The projects of a workspace share it.
type folder struct {
	tree  *source.Tree
	files []nearbyFile
	// samples are the files that are named as a sample, and the YAML and INI files in a folder that is.
	samples []string
	// isSample has their real paths.
	isSample map[string]bool

	searches   atomic.Int32
	byWord     func() map[string][]string
	sampleVars func() map[string][]*playbook.Var
}

type nearbyFile struct {
	path   string
	isYAML bool
	scan   func(*mentions, *source.File)
}

type folderKey string

var (
	programExtensions = strings.Fields(".py .ps1 .psm1 .sh .bash .rb .pl .go .js .ts .groovy .tf .mk")
	programNames      = strings.Fields("Makefile Vagrantfile Jenkinsfile justfile Rakefile")
)

func isYAML(path string) bool {
	return strings.HasSuffix(path, ".yml") || strings.HasSuffix(path, ".yaml")
}

// findNearby returns the workspace's root, and the folders of the project's code that lie outside it.
// All of the workspace counts, because its projects may share an inventory or a folder of variables.
func (x *Index) findNearby() []*folder {
	p := x.project
	dirs := []string{p.Root()}
	add := func(dir string) {
		if !slices.ContainsFunc(dirs, func(other string) bool { return source.Within(other, dir) }) {
			dirs = append(dirs, dir)
		}
	}
	add(p.Dir)
	for _, program := range p.Programs {
		for _, file := range program.Playbooks {
			add(source.Dir(file.Path))
		}
		for _, slot := range program.Plays {
			for _, role := range program.Body(slot.Play).Roles {
				add(role.Dir)
			}
		}
	}
	return lists.Map(dirs, func(dir string) *folder {
		return project.Shared(p, folderKey(dir), func() *folder {
			f := &folder{tree: p.Tree(), isSample: map[string]bool{}}
			f.byWord = sync.OnceValue(f.indexWords)
			f.sampleVars = sync.OnceValue(func() map[string][]*playbook.Var { return f.readSampleVars(p) })
			f.walk(dir, place{})
			return f
		})
	})
}

// place is what the folders around a file say about it.
type place struct{ inSample, inTemplates, inVars bool }

func (f *folder) walk(dir string, at place) {
	if f.tree.In(dir, "pyvenv.cfg").Kind == source.Regular {
		return
	}
	entries, _ := f.tree.List(dir) // A folder that cannot be listed has nothing to read.
	for _, entry := range entries {
		switch name := entry.Name; {
		case strings.HasPrefix(name, "."):
		case entry.Kind == source.Regular:
			f.add(source.Join(dir, name), at)
		case entry.Kind == source.Folder && !entry.Link && !convention.IsInstalledFolder(name):
			f.walk(source.Join(dir, name), place{
				inSample:    at.inSample || convention.IsSampleName(name),
				inTemplates: at.inTemplates || name == "templates",
				inVars:      at.inVars || name == inventory.GroupVarsDir || name == inventory.HostVarsDir,
			})
		}
	}
}

func (f *folder) add(path string, at place) {
	name, extension := filepath.Base(path), filepath.Ext(path)
	isData := isYAML(name) || at.inVars && extension == ""
	switch {
	case slices.Contains(programExtensions, extension) || slices.Contains(programNames, name):
		f.files = append(f.files, nearbyFile{path, false,
			func(m *mentions, file *source.File) { m.inProgram(file.Text) }})
		return
	case at.inTemplates || extension == ".j2" || extension == ".jinja" || extension == ".jinja2":
		f.files = append(f.files, nearbyFile{path, false,
			func(m *mentions, file *source.File) { m.inTemplate(file.Text) }})
		return
	case isData:
		f.files = append(f.files, nearbyFile{path, true, (*mentions).inYAML})
	}
	if at.inSample && (isData || convention.IsININame(name)) ||
		(at.inVars || !isData) && convention.IsSampleName(name) && !convention.IsProse(filepath.Base(name)) {
		f.samples, f.isSample[f.tree.Real(path)] = append(f.samples, path), true
	}
}

// maxScans is how often a folder is scanned for a few words, before it pays to index all its words.
const maxScans = 6

// search removes from wanted the words that the folder's files mention, apart from the files in skip.
func (f *folder) search(wanted *wordSet, skip map[string]bool) {
	if f.searches.Add(1) > maxScans {
		for word := range wanted.has {
			if slices.ContainsFunc(f.byWord()[word], func(path string) bool { return !skip[path] }) {
				wanted.remove(word)
			}
		}
		return
	}
	m := &mentions{visit: wanted.remove, only: wanted.occursIn}
	for _, nearby := range f.files {
		if skip[nearby.path] || len(wanted.has) == 0 {
			continue
		}
		if file, err := f.tree.Read(nearby.path); err == nil && wanted.find(file.Text, nearby.isYAML) {
			nearby.scan(m, file)
		}
	}
}

func (f *folder) indexWords() map[string][]string {
	byWord := map[string][]string{}
	for _, nearby := range f.files {
		add := func(word string) {
			if paths := byWord[word]; len(paths) == 0 || paths[len(paths)-1] != nearby.path {
				byWord[word] = append(paths, nearby.path)
			}
		}
		if file, err := f.tree.Read(nearby.path); err == nil {
			nearby.scan(&mentions{visit: add}, file)
		}
	}
	return byWord
}
