// Package project loads inventories and playbooks, reading each file once. Package discover decides what to load. The
// results are read-only.
package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// ConfigName is the file of Ansible's settings.
const ConfigName = "ansible.cfg"

// Loader reads the files of one workspace. It is safe for concurrent use.
type Loader struct {
	Tree *source.Tree
	// Dir is the working directory, and Root the top of the workspace.
	Dir, Root string
	Getenv    func(string) string
	Settings  *settings.Settings
	Library   *playbook.Library
	// Release, if set, overrides the settings and the project's pin.
	Release *release.Release
	// ExtraVars are those of the command line.
	ExtraVars []*playbook.File
	// PlaybookDirs returns the folders of the playbooks that may be run.
	PlaybookDirs func() []string

	// AnsibleRunsHere is set when a run is about to start on this machine, so that what is missing stays missing.
	AnsibleRunsHere bool

	absences absences
	pins     memo.Map[string, ReleaseChoice]
	configs  memo.Map[string, loadedConfig]
	linkers  memo.Map[string, *playbook.Linker]
	shared   memo.Map[any, any]
}

type loadedConfig struct {
	*ansiblecfg.Config
	err error
}

// Upward returns the nearest folder, from dir up, that holds one of names, or "".
func (l *Loader) Upward(dir string, names ...string) string {
	for ; ; dir = filepath.Dir(dir) {
		if l.Holds(dir, names...) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Holds reports whether dir has an entry of one of those names.
func (l *Loader) Holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return l.Tree.In(dir, name).Kind != source.Missing })
}

// StartDir returns the folder in which Ansible would be started for something in dir:
// the nearest with an ansible.cfg, or else the root.
func (l *Loader) StartDir(dir string) string {
	found := l.Upward(dir, ConfigName)
	switch {
	case found != "" && (source.Within(l.Root, found) || !source.Within(found, l.Root)):
		return found
	case source.Within(l.Root, dir):
		return l.Root
	}
	return cmp.Or(l.Upward(dir, ".git", "roles"), l.Root)
}

// Config returns Ansible's settings when it is started in a folder. On error, it also returns those that could be read.
func (l *Loader) Config(startDir string) (*ansiblecfg.Config, error) {
	loaded := l.configs.Get(startDir, func() loadedConfig {
		config, err := ansiblecfg.Load(l.ReleaseAt(startDir).Release, l.Tree, startDir, func(name string) string {
			if name == "PWD" { // Ansible would start there, whatever our working directory is.
				return startDir
			}
			return l.Getenv(name)
		})
		return loadedConfig{config, err}
	})
	return loaded.Config, loaded.err
}

// ConfigAt is like Config but ignores the error, which another caller reports once.
func (l *Loader) ConfigAt(startDir string) *ansiblecfg.Config {
	config, _ := l.Config(startDir)
	return config
}

// Program returns the playbook at path, linked as it would be from its own start folder.
func (l *Loader) Program(path string) *playbook.Program {
	return l.Linker(l.StartDir(filepath.Dir(path))).Program(path)
}

// Linker returns the linker that finds roles and collections when Ansible is started in a folder.
func (l *Loader) Linker(startDir string) *playbook.Linker {
	return l.linkers.Get(startDir, func() *playbook.Linker {
		config := l.ConfigAt(startDir)
		search := playbook.Search{Dir: startDir, RolesPath: config.RolesPath, CollectionsPath: config.CollectionsPath}
		return playbook.NewLinker(l.Library, search)
	})
}

// ReadRoles returns all the code of the roles in dirs. If ctx is cancelled, the result is incomplete.
func (l *Loader) ReadRoles(ctx context.Context, dirs []string) []*playbook.File {
	return slices.Concat(memo.Parallel(dirs, func(dir string) []*playbook.File {
		if ctx.Err() != nil {
			return nil
		}
		return l.Library.Role(dir).Files()
	})...)
}

// Link reads all the code of programs in parallel, so that later queries are fast.
func Link(ctx context.Context, programs []*playbook.Program) {
	type job struct {
		program *playbook.Program
		play    *playbook.Play
	}
	var jobs []job
	queued := map[*playbook.Play]bool{}
	for _, program := range programs {
		for _, slot := range program.Plays {
			if !queued[slot.Play] {
				queued[slot.Play] = true
				jobs = append(jobs, job{program, slot.Play})
			}
		}
	}
	memo.Parallel(jobs, func(j job) bool {
		if ctx.Err() == nil {
			for _, role := range j.program.Body(j.play).Roles {
				role.Files()
			}
		}
		return true
	})
}

// CodeOf returns the code that a program may run. If ctx is cancelled, the result is incomplete.
func CodeOf(ctx context.Context, program *playbook.Program) []*playbook.File {
	var files fileSet
	files.add(program.Playbooks...)
	files.add(program.VarsFiles...)
	seen := map[*playbook.Role]bool{}
	for _, slot := range program.Plays {
		if ctx.Err() != nil {
			break
		}
		body := program.Body(slot.Play)
		files.add(body.Files...)
		for _, role := range body.Roles {
			if !seen[role] {
				seen[role] = true
				files.add(role.Files()...)
			}
		}
	}
	return files.list
}

// fileSet is a list of files without duplicates.
type fileSet struct {
	list []*playbook.File
	has  map[*playbook.File]bool
}

func (s *fileSet) add(files ...*playbook.File) {
	if s.has == nil {
		s.has = map[*playbook.File]bool{}
	}
	for _, file := range files {
		if !s.has[file] {
			s.has[file] = true
			s.list = append(s.list, file)
		}
	}
}
