// Package project finds inventories and playbooks, loads each file once, and pairs them into runs.
// What it returns is read-only.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/settings"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

const configName = "ansible.cfg"

// ErrNothingToCheck is returned, wrapped, when there is neither an inventory nor a playbook.
var ErrNothingToCheck = errors.New("nothing to check")

// Request says what to load. Its paths are as the user gave them, from Dir.
type Request struct {
	Tree *source.Tree
	// Dir is the working directory.
	Dir    string
	Getenv func(string) string
	// Paths are searched. With none, and no Sources or Playbooks, the whole project is.
	Paths []string
	// Sources form one inventory, as Ansible's -i.
	Sources   []string
	Playbooks []string
	// ExtraVars are as Ansible's -e.
	ExtraVars  []string
	Snapshot   *source.File
	RunScripts bool
	// RuleNames are the rules that the settings may name.
	RuleNames []string
	// Choose, if set, picks the one inventory to load where the request names none.
	Choose func(found []*Inventory) (*Inventory, error)
}

// Workspace is all that a request leads to.
type Workspace struct {
	Request
	Root     string
	Settings *settings.Settings
	Library  *playbook.Library
	// Given are the absolute paths that the user named. With none, the whole project is meant.
	Given []string
	// Projects are those with something to check.
	Projects  []*Project
	Unchecked []diag.Unchecked

	ctx        context.Context
	extraFiles []*playbook.File
	layout     func() *layout
	configs    memo.Map[string, loadedConfig]
	linkers    memo.Map[string, *playbook.Linker]
}

type loadedConfig struct {
	*ansiblecfg.Config
	err error
}

// Open finds and loads what r asks for. With ErrNothingToCheck it still returns the workspace, which has no project.
func Open(ctx context.Context, r Request) (*Workspace, error) {
	w := &Workspace{Request: r, Library: playbook.NewLibrary(r.Tree), ctx: ctx}
	for _, path := range slices.Concat(r.Paths, r.Playbooks, slices.DeleteFunc(slices.Clone(r.Sources), w.isHostList)) {
		abs, err := Locate(r.Tree, r.Dir, path)
		if err != nil {
			return nil, err
		}
		w.Given = append(w.Given, abs)
	}
	for _, arg := range r.ExtraVars {
		file, err := w.Library.ExtraVars(r.Dir, arg)
		if err != nil {
			return nil, err
		}
		w.extraFiles = append(w.extraFiles, file)
	}
	w.Root = w.findRoot()
	var err error
	if w.Settings, err = settings.Load(r.Tree, w.Root, r.RuleNames); err != nil {
		return nil, err
	}
	w.layout = sync.OnceValue(w.discover)
	if err = w.choose(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && !errors.Is(err, ErrNothingToCheck) {
		return nil, err
	}
	return w, err
}

// Locate returns the absolute path of something that must exist, or an error that suggests the near file.
func Locate(tree *source.Tree, dir, path string) (string, error) {
	if path == "" {
		return "", errors.New("a path is empty")
	}
	abs := source.Abs(dir, path)
	switch tree.Entry(abs).Kind {
	case source.Missing:
	case source.Dangling:
		return "", fmt.Errorf("%q is a link that leads nowhere", path)
	default:
		return abs, nil
	}
	if near := NearPath(tree, abs); near != "" {
		return "", fmt.Errorf("%q does not exist; did you mean %q?", path, source.Rel(dir, near))
	}
	return "", fmt.Errorf("%q does not exist", path)
}

// NearPath returns the existing path that a missing one most likely stands for, or "".
func NearPath(tree *source.Tree, path string) string {
	if tree.Entry(path).Kind != source.Missing {
		return path
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path {
		return ""
	}
	if dir = NearPath(tree, dir); dir == "" {
		return ""
	}
	entries, _ := tree.List(dir)
	var names []string
	for _, entry := range entries {
		if entry.Name == name || stem(entry.Name) == stem(name) && tree.Entry(filepath.Join(dir, name)).Kind == source.Missing {
			return filepath.Join(dir, entry.Name)
		}
		names = append(names, entry.Name)
	}
	if near, ok := similar.Closest(name, names); ok {
		return filepath.Join(dir, near)
	}
	return ""
}

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

func (r Request) isHostList(src string) bool {
	return strings.Contains(src, ",") && r.Tree.Entry(source.Abs(r.Dir, src)).Kind == source.Missing
}

// findRoot returns the working directory's root, unless the paths plainly belong to another project.
func (w *Workspace) findRoot() string {
	own := w.upward(w.Dir, settings.FileName, configName, ".git")
	if len(w.Given) == 0 {
		return cmp.Or(own, w.Dir)
	}
	start := w.Given[0]
	if !w.Tree.IsDir(start) {
		start = filepath.Dir(start)
	}
	if theirs := w.upward(start, settings.FileName); theirs != "" && (own == "" || source.Within(own, theirs)) {
		return theirs
	}
	if len(w.Paths) == 0 || own != "" && source.Within(own, start) {
		return cmp.Or(own, w.Dir)
	}
	if theirs := w.upward(start, settings.FileName, configName, ".git"); theirs != "" {
		return theirs
	}
	if own != "" || source.Within(w.Dir, start) {
		return cmp.Or(own, w.Dir)
	}
	return homeOf(string(filepath.Separator), start)
}

// upward returns the nearest folder, from dir up, that holds one of names, or "".
func (w *Workspace) upward(dir string, names ...string) string {
	for ; ; dir = filepath.Dir(dir) {
		if slices.ContainsFunc(names, func(name string) bool { return w.Tree.Entry(filepath.Join(dir, name)).Kind != source.Missing }) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// startDir returns the folder in which Ansible would be started for something in dir:
// the nearest with an ansible.cfg, or else the root.
func (w *Workspace) startDir(dir string) string {
	found := w.upward(dir, configName)
	switch {
	case found != "" && (source.Within(w.Root, found) || !source.Within(found, w.Root)):
		return found
	case source.Within(w.Root, dir):
		return w.Root
	}
	return cmp.Or(w.upward(dir, ".git", "roles"), w.Root)
}

func (w *Workspace) config(startDir string) loadedConfig {
	return w.configs.Get(startDir, func() loadedConfig {
		config, err := ansiblecfg.Load(w.Tree, startDir, func(name string) string {
			if name == "PWD" { // Ansible would be started there, wherever we were.
				return startDir
			}
			return w.Getenv(name)
		})
		return loadedConfig{config, err}
	})
}

func (w *Workspace) program(path string) *playbook.Program {
	return w.linker(w.startDir(filepath.Dir(path))).Program(path)
}

func (w *Workspace) linker(dir string) *playbook.Linker {
	return w.linkers.Get(dir, func() *playbook.Linker {
		config := w.config(dir)
		return playbook.NewLinker(w.Library, playbook.Search{Dir: dir, RolesPath: config.RolesPath, CollectionsPath: config.CollectionsPath})
	})
}

// Covers tells whether path is among what the user asked to have checked.
func (w *Workspace) Covers(path string) bool {
	return len(w.Given) == 0 || slices.ContainsFunc(w.Given, func(given string) bool { return source.Within(given, path) })
}

func (w *Workspace) extraVars(first *playbook.File) playbook.Vars {
	vars := playbook.Vars{}
	if first != nil {
		maps.Copy(vars, first.Vars)
	}
	for _, file := range w.extraFiles {
		maps.Copy(vars, file.Vars)
	}
	return vars
}
