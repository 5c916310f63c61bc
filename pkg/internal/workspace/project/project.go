package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// Project is a set of inventories and playbooks that share their group and host names.
type Project struct {
	Dir     string
	Config  *ansiblecfg.Config
	Profile *settings.Profile
	// Inventories are those to check.
	Inventories []*Inventory
	Pairs       []*Pair
	Calls       []*Call
	// Siblings returns the project's other inventories, which define names and are not checked.
	Siblings func() []*Inventory
	// Scenarios returns the group and host names of test machines.
	Scenarios func() Scenarios

	// The rest is set by Load.

	// Programs are the entry playbooks of Pairs.
	Programs []*playbook.Program
	// Files are all the code: what the programs reach, the inventories' variables, and Unused.
	Files []*playbook.File
	// Unused are the files that no playbook reaches.
	Unused      []*playbook.File
	Index       *playbook.Index
	VarsFolders []*VarsFolder
	Unchecked   []diag.Unchecked

	loader         *Loader
	reached        map[*playbook.Program][]*playbook.File
	varsFiles      map[*Inventory][]*playbook.File
	expectations   map[*Inventory][]*Expectation
	similarIndexes memo.Map[*Inventory, *similar.Index]
}

// Pair is a run: a playbook with an inventory to run it on.
type Pair struct {
	Inventory *Inventory
	Program   *playbook.Program
	Evidence  diag.Evidence
	// ByDefault is set when the inventory comes only from ansible.cfg, which any -i overrides.
	ByDefault bool
	// Origin says in words where the evidence comes from.
	Origin    string
	ExtraVars playbook.Vars
	// UnreadVars is a file that -e names and that cannot be read, as it is written, or "".
	UnreadVars string
	// ListedVars is where the settings give this run extra variables, or nil.
	ListedVars *source.Span
	// Limit is the run's --limit.
	Limit []pattern.Term
	// Tags is nil unless the run is known to select tags.
	Tags *playbook.TagSelection
	// StartAt is the name or glob of --start-at-task, or "". It needs Tags.
	StartAt string
	// LookupEnv is the run's environment, and nil unless that is known.
	LookupEnv func(name string) (string, bool)
	// Call is where the run is written down, or nil.
	Call *Call
}

// IsExplicit reports whether someone explicitly named this inventory together with this playbook.
func (p Pair) IsExplicit() bool { return p.Evidence >= diag.Stated && !p.ByDefault }

// NewProject returns a project in dir with nothing in it yet.
func (l *Loader) NewProject(dir string) *Project {
	return &Project{Dir: dir, Config: l.ConfigAt(l.StartDir(dir)), loader: l}
}

// Tree returns what the project is read from.
func (p *Project) Tree() *source.Tree { return p.loader.Tree }

// AllInventories returns those that are checked, and then their siblings.
func (p *Project) AllInventories() []*Inventory { return slices.Concat(p.Inventories, p.Siblings()) }

// GroupsLike returns the groups of inv that look like name, strongest first.
func (p *Project) GroupsLike(inv *Inventory, name string) []similar.Match {
	return p.GroupIndex(inv).Find(name)
}

// GroupIndex returns the index in which GroupsLike searches.
func (p *Project) GroupIndex(inv *Inventory) *similar.Index {
	return p.similarIndexes.Get(inv, func() *similar.Index {
		return similar.NewIndex(slices.Concat(inv.GroupNames(), inv.UnreadGroupNames()), p.Profile.Renames)
	})
}

// Reached returns the code that a program may run.
func (p *Project) Reached(program *playbook.Program) []*playbook.File { return p.reached[program] }

// VarsOf returns the variables that come with an inventory, as code.
func (p *Project) VarsOf(inv *Inventory) []*playbook.File { return p.varsFiles[inv] }

// Extras is the code of a project that its playbooks may not reach.
type Extras struct {
	// Vars are the extra variables of its runs.
	Vars []*playbook.File
	// Roles are read even if no play uses them. So are Tasks, Templates and VarsFiles, which are outside any role.
	Roles, Tasks, Templates, VarsFiles []string
}

// Load reads the code of the pairs and indexes it. It fails only if ctx ends.
func (p *Project) Load(ctx context.Context, extras Extras) error {
	if memo.Together(func() { p.linkPrograms(ctx) }, p.findVars); ctx.Err() != nil {
		return ctx.Err()
	}
	var all fileSet
	for _, program := range p.Programs {
		all.add(p.reached[program]...)
	}
	for _, inv := range p.Inventories {
		all.add(p.varsFiles[inv]...)
	}
	all.add(extras.Vars...)
	used := len(all.list)
	all.add(p.loader.ReadRoles(ctx, p.unusedRoles(extras.Roles, all))...)
	all.add(memo.Parallel(p.unreached(extras.Tasks, all), p.loader.Library.TasksFile)...)
	all.add(memo.Parallel(p.unreached(extras.Templates, all), p.loader.Library.TemplateFile)...)
	all.add(memo.Parallel(p.unreached(extras.VarsFiles, all), p.loader.Library.VarsFile)...)
	p.Files, p.Unused = all.list, all.list[used:]
	memo.Together(func() { p.Index = playbook.NewIndex(p.Files) }, p.applyProfiles)
	p.noteUnchecked()
	return ctx.Err()
}

func (p *Project) linkPrograms(ctx context.Context) {
	p.reached = map[*playbook.Program][]*playbook.File{}
	for _, pair := range p.Pairs {
		if _, isKnown := p.reached[pair.Program]; !isKnown {
			p.reached[pair.Program] = nil
			p.Programs = append(p.Programs, pair.Program)
		}
	}
	Link(ctx, p.Programs)
	for _, program := range p.Programs {
		p.reached[program] = CodeOf(ctx, program)
	}
}

func (p *Project) unreached(paths []string, used fileSet) []string {
	if len(paths) == 0 {
		return nil
	}
	isRead := map[string]bool{}
	for _, file := range used.list {
		isRead[p.Tree().Real(file.Path)] = true
	}
	return lists.Keep(paths, func(path string) bool {
		file, err := p.Tree().Read(path)
		if isRead[p.Tree().Real(path)] || err != nil || !strings.Contains(file.Text, "group") {
			return false
		}
		// A file that the code names but does not run is only copied, or belongs to another tool.
		return !slices.ContainsFunc(used.list, func(code *playbook.File) bool {
			return code.Source != nil && strings.Contains(code.Source.Text, filepath.Base(path))
		})
	})
}

func (p *Project) unusedRoles(roles []string, used fileSet) []string {
	if len(roles) == 0 {
		return nil
	}
	inUse := map[string]bool{}
	for _, file := range used.list {
		inUse[source.Dir(source.Dir(p.Tree().Real(file.Path)))] = true
	}
	return lists.Keep(roles, func(role string) bool { return !inUse[p.Tree().Real(role)] })
}

func (p *Project) noteUnchecked() {
	for _, inv := range p.Inventories {
		p.Unchecked = append(p.Unchecked, inv.AsRead.Unchecked...)
	}
	// Report each missing role only once.
	reported := map[string]bool{}
	for _, program := range p.Programs {
		p.Unchecked = append(p.Unchecked, program.Unchecked...)
		for _, slot := range program.Plays {
			for _, item := range program.Body(slot.Play).Unchecked {
				if item.Kind != diag.NotInstalled || !reported[item.Name] {
					reported[item.Name] = true
					p.Unchecked = append(p.Unchecked, item)
				}
			}
		}
	}
	for _, file := range p.Files {
		if file.Problem != "" {
			p.Unchecked = append(p.Unchecked, diag.Unchecked{
				Path: file.Path, Reason: file.Problem, Kind: file.ProblemKind,
			})
		}
	}
	for _, skipped := range p.Config.Skipped() {
		if source.Within(p.Dir, skipped.Path) {
			p.Unchecked = append(p.Unchecked, diag.Unchecked{Path: skipped.Path, Reason: skipped.Reason})
		}
	}
}
