// Package discover finds inventories and playbooks, pairs them into runs, records the evidence for each run, and loads
// them through package project.
package discover

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/release"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// ErrNothingToCheck is returned, wrapped, when there is neither an inventory nor a playbook.
var ErrNothingToCheck = errors.New("nothing to check")

// Request says what to load. Its paths are as the user gave them, relative to Dir.
type Request struct {
	Tree *source.Tree
	// Dir is the working directory.
	Dir    string
	Getenv func(string) string
	// Paths are the files and folders to search. If Paths, Sources and Playbooks are all empty, the whole project is
	// searched.
	Paths []string
	// DefaultPaths uses the paths setting in place of Paths, if the request names nothing.
	DefaultPaths bool
	// Sources form one inventory, like Ansible's -i.
	Sources   []string
	Playbooks []string
	// ExtraVars are the values of -e.
	ExtraVars []string
	// Limit is like Ansible's --limit, for the runs that the request names.
	Limit []pattern.Term
	// AsTyped marks the request as one command that is about to be run in Dir. Settings and guesses add nothing to it.
	AsTyped    bool
	Snapshot   *source.File
	RunScripts bool
	// Release, if set, overrides the settings and the project's pin.
	Release *release.Release
	// RuleNames are the rules that the settings may name.
	RuleNames []string
	// OnlyProject, if set, is the folder of the one project to load. Unlike Paths, it changes no evidence.
	OnlyProject string
	// Choose, if set, picks the one inventory to load where the request names none.
	Choose func(found []*project.Inventory) (*project.Inventory, error)
	// Opened, if set, is called with each workspace that is loaded for the request or for a copy of it.
	Opened func(*Workspace)
}

// Workspace holds everything that was loaded for a request.
type Workspace struct {
	*project.Loader
	Request Request
	// Given are the absolute paths that the user named. With none, the whole project is meant.
	Given []string
	// Projects are those with something to check.
	Projects  []*project.Project
	Unchecked []diag.Unchecked

	ctx context.Context
	// hasSearched is set unless the user named both the inventory and the playbooks, which needs no walk of the tree.
	hasSearched   bool
	mentions      mentionIndex
	groupHolders  func() map[string][]groupHolder
	extraFiles    []*playbook.File
	layout        func() *layout
	inactiveKinds memo.Map[string, convention.InactiveKind]
	loadedOnce    memo.Map[*project.Inventory, bool]
	owners        owners
	// files is the first half of layout.
	files func() (*layout, []candidate)
}

// Open finds and loads what r asks for. With ErrNothingToCheck it still returns the workspace, which has no project.
func Open(ctx context.Context, r Request) (*Workspace, error) {
	w := &Workspace{Loader: r.newLoader(), Request: r, ctx: ctx}
	files := lists.Keep(r.Playbooks, func(name string) bool { return !w.isInstalledName(r.Dir, name) })
	for _, path := range slices.Concat(r.Paths, files, slices.DeleteFunc(slices.Clone(r.Sources), r.isHostList)) {
		abs, err := project.Locate(r.Tree, r.Dir, path)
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
	w.ExtraVars = w.extraFiles
	w.Root = w.findRoot()
	var err error
	if w.Settings, err = settings.Load(r.Tree, w.Root, r.RuleNames, r.Getenv); err != nil {
		return nil, err
	}
	if r.DefaultPaths && len(r.Paths)+len(r.Sources)+len(r.Playbooks) == 0 {
		w.Request.Paths, w.Given = w.Settings.Paths, w.Settings.Paths
	}
	if err = w.locateInstalled(); err != nil {
		return nil, err
	}
	w.files, w.layout = sync.OnceValues(w.findFiles), sync.OnceValue(w.findLayout)
	w.PlaybookDirs = sync.OnceValue(w.playbookDirs)
	w.groupHolders = sync.OnceValue(w.findGroupHolders)
	if err = w.choose(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && !errors.Is(err, ErrNothingToCheck) {
		return nil, err
	}
	if r.Opened != nil {
		r.Opened(w)
	}
	return w, err
}

func (r Request) newLoader() *project.Loader {
	l := &project.Loader{Tree: r.Tree, Dir: r.Dir, Getenv: r.Getenv, Release: r.Release, AnsibleRunsHere: r.AsTyped}
	l.Library = playbook.NewLibrary(r.Tree)
	l.Library.MayAppear = l.MayAppear
	l.PlaybookDirs = func() []string { return nil }
	return l
}

// paths returns those of Given that are to be searched.
func (w *Workspace) paths() []string { return w.Given[:len(w.Request.Paths)] }

func (r Request) isHostList(src string) bool {
	return strings.Contains(src, ",") && r.Tree.Entry(source.Abs(r.Dir, src)).Kind == source.Missing
}

// findRoot returns the working directory's root, unless the paths plainly belong to another project.
func (w *Workspace) findRoot() string {
	own := w.Upward(w.Dir, settings.FileName, project.ConfigName, ".git")
	if len(w.Given) == 0 {
		return cmp.Or(own, w.Dir)
	}
	start := w.Given[0]
	if !w.Tree.IsDir(start) {
		start = filepath.Dir(start)
	}
	if theirs := w.Upward(start, settings.FileName); theirs != "" && (own == "" || source.Within(own, theirs)) {
		return theirs
	}
	if len(w.Request.Paths) == 0 || own != "" && source.Within(own, start) {
		return cmp.Or(own, w.Dir)
	}
	if theirs := w.Upward(start, settings.FileName, project.ConfigName, ".git"); theirs != "" {
		return theirs
	}
	if own != "" || source.Within(w.Dir, start) {
		return cmp.Or(own, w.Dir)
	}
	return homeOf(string(filepath.Separator), start)
}

// Covers reports whether path is among what the user asked to have checked.
func (w *Workspace) Covers(path string) bool {
	return len(w.Given) == 0 ||
		slices.ContainsFunc(w.Given, func(given string) bool { return source.Within(given, path) })
}

// AllPlaybooks returns every playbook of the workspace, whether or not it is checked.
func (w *Workspace) AllPlaybooks() []*playbook.File {
	return memo.Parallel(w.layout().playbooks, w.Library.Playbook)
}

// CodeLeftOut returns the code of the playbooks that the request did not ask for.
func (w *Workspace) CodeLeftOut(p *project.Project) []*playbook.File {
	if len(w.Given) == 0 {
		return nil
	}
	isLeftOut := func(program *playbook.Program) bool { return p.Reached(program) == nil }
	programs := lists.Keep(w.entries(w.layout().playbooks), isLeftOut)
	codeOf := func(program *playbook.Program) []*playbook.File { return project.CodeOf(w.ctx, program) }
	return slices.Concat(memo.Parallel(programs, codeOf)...)
}

// AllVarsFolders returns the folders named group_vars or host_vars, or a misspelling of those, even if nothing reads
// them.
func (w *Workspace) AllVarsFolders() []string { return w.layout().varsFolders }

// CheckedVarsFolders returns those of AllVarsFolders in a project that the request asks to have checked.
func (w *Workspace) CheckedVarsFolders(p *project.Project) []string {
	if !w.hasSearched || len(p.Pairs) == 0 || w.layout().byProject[p.Dir] == nil {
		return nil
	}
	return lists.Keep(w.layout().byProject[p.Dir].varsFolders, w.Covers)
}

// IsLinkedTo reports whether a link in another folder leads to a playbook that the user did not name.
func (w *Workspace) IsLinkedTo(path string) bool { return w.hasSearched && w.layout().linkedTo[path] }
