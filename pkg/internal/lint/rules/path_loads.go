package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// pathLoads finds the entries of group_vars and host_vars that are loaded by path or through a link.
type pathLoads struct {
	tree *source.Tree
	// reached returns the real paths of the files that plays load or links point to, and of their parent folders.
	reached func() map[string]bool
	// written returns the paths in the code as globs that start at group_vars or host_vars. A template becomes a star.
	written func() []string
}

func newPathLoads(p *pass) *pathLoads {
	return &pathLoads{tree: p.Tree(), reached: sync.OnceValue(p.reachedPaths), written: sync.OnceValue(p.writtenPaths)}
}

func (l *pathLoads) covers(path string) bool {
	if l.reached()[l.tree.Real(path)] && !l.tree.Entry(path).Link {
		return true
	}
	tail := filepath.ToSlash(path)
	tail = tail[max(strings.LastIndex(tail, "/group_vars/"), strings.LastIndex(tail, "/host_vars/"))+1:]
	return slices.ContainsFunc(l.written(), func(glob string) bool {
		return pattern.Glob(glob, tail) || strings.HasPrefix(glob, tail+"/") || strings.HasPrefix(tail, glob+"/")
	})
}

func (p *pass) reachedPaths() map[string]bool {
	tree, reached := p.Tree(), map[string]bool{}
	add := func(path string) {
		for path = tree.Real(path); !reached[path]; path = filepath.Dir(path) {
			reached[path] = true
		}
	}
	for _, program := range p.Programs {
		for _, slot := range program.Plays {
			for _, file := range program.Body(slot.Play).Files {
				add(file.Path)
			}
		}
	}
	for _, folder := range p.Workspace.AllVarsFolders() {
		for _, path := range p.varsFilesIn(folder) {
			if tree.Real(path) != filepath.Join(tree.Real(folder), source.Rel(folder, path)) {
				add(path)
			}
		}
	}
	return reached
}

// varsFilesIn returns the files that Ansible would read from a folder, if it had a group or host for each.
func (p *pass) varsFilesIn(folder string) []string {
	var paths []string
	entries, _ := p.Tree().List(folder)
	for _, entry := range entries {
		paths = append(paths, inventory.VarsFiles(p.Tree(), p.Config, folder, project.VarsName(p.Config, entry))...)
	}
	return paths
}

var (
	varsPath     = memo.Regexp(`(?:group|host)_vars/(?:\{\{.*?\}\}|[^\s"'{}(),\]])+`)
	templatePart = memo.Regexp(`\{\{.*?\}\}`)
)

func (p *pass) writtenPaths() []string {
	var globs []string
	for _, file := range slices.Concat(p.Files, p.Workspace.AllPlaybooks()) {
		if file.Source == nil || !strings.Contains(file.Source.Text, "_vars/") {
			continue
		}
		for line := range strings.Lines(file.Source.Text) {
			if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, "_vars/") {
				for _, path := range varsPath().FindAllString(code, -1) {
					globs = append(globs, strings.TrimRight(templatePart().ReplaceAllString(path, "*"), "/"))
				}
			}
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}
