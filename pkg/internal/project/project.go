package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/settings"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/yamlsrc"
)

const wouldNotStart = "Ansible would not start"

// Project is inventories and playbooks whose names belong together.
type Project struct {
	Dir     string
	Config  *ansiblecfg.Config
	Profile *settings.Profile
	// Inventories are those to check.
	Inventories []*Inventory
	// Programs are the entry playbooks of Pairs.
	Programs []*playbook.Program
	Pairs    []Pair
	// Files are all the code: what the programs reach, the inventories' variables, and Unused.
	Files []*playbook.File
	// Unused are the files of roles that no playbook reaches.
	Unused      []*playbook.File
	Index       *playbook.Index
	VarsFolders []*VarsFolder
	Unchecked   []diag.Unchecked
	// Siblings returns the project's other inventories, which give names and are not checked.
	Siblings func() []*Inventory
	// Elsewhere returns the names that any inventory, sample, comment or test scenario of the project defines.
	Elsewhere func() *Names

	workspace *Workspace
	// anchor is a path in the project, where that is not yet known to be Dir.
	anchor      string
	entries     []*playbook.Program
	paired      map[*Inventory]map[*playbook.Program]bool
	spareRoles  []string
	extraFiles  []*playbook.File
	reached     map[*playbook.Program][]*playbook.File
	varsFiles   map[*Inventory][]*playbook.File
	likes       memo.Map[*Inventory, *similar.Index]
	likeAnswers memo.Map[likeKey, []similar.Match]
}

type likeKey struct {
	inventory *Inventory
	name      string
}

// Pair is a playbook with an inventory to run it on.
type Pair struct {
	Inventory *Inventory
	Program   *playbook.Program
	// Named is set when the user paired the two. Otherwise the pair is a guess.
	Named     bool
	ExtraVars playbook.Vars
	// ListedVars is where the settings give this run extra variables, if they do.
	ListedVars source.Span
}

func (w *Workspace) newProject(dir string) *Project {
	p := &Project{Dir: dir, Config: w.config(w.startDir(dir)).Config, workspace: w, anchor: dir, extraFiles: slices.Clip(w.extraFiles)}
	p.paired = map[*Inventory]map[*playbook.Program]bool{}
	p.Siblings = sync.OnceValue(p.findSiblings)
	p.Elsewhere = sync.OnceValue(p.findNames)
	return p
}

func (p *Project) selectInventories(inventories []*Inventory) {
	for _, inv := range inventories {
		inv.selected = true
	}
	p.Inventories = inventories
	p.workspace.load(inventories)
}

func (p *Project) findSiblings() []*Inventory {
	w := p.workspace
	siblings := lists.Keep(w.inventoriesOf(w.layout().projectOf(p.anchor)), func(sibling *Inventory) bool {
		return withSources(p.Inventories, sibling.Sources) == nil
	})
	w.load(siblings)
	return siblings
}

func (p *Project) chooseProfile(programs []*playbook.Program) {
	p.Profile = p.workspace.Settings.Profile(func(group string) bool {
		names := func(file *playbook.File) bool {
			return slices.ContainsFunc(file.Uses, func(use *playbook.Use) bool { return use.Name == group })
		}
		return slices.ContainsFunc(p.Inventories, func(inv *Inventory) bool { return inv.Group(group) != nil }) ||
			slices.ContainsFunc(programs, func(program *playbook.Program) bool { return slices.ContainsFunc(program.Playbooks, names) })
	})
}

func (p *Project) pair(inv *Inventory, program *playbook.Program, named bool, listedVars *yamlsrc.Node) {
	if !named && p.paired[inv][program] {
		return
	}
	if p.paired[inv] == nil {
		p.paired[inv] = map[*playbook.Program]bool{}
	}
	p.paired[inv][program] = true
	pair := Pair{Inventory: inv, Program: program, Named: named}
	var vars *playbook.File
	if listedVars != nil {
		vars, pair.ListedVars = playbook.MappedVars(listedVars), listedVars.Span()
		p.extraFiles = append(p.extraFiles, vars)
	}
	pair.ExtraVars = p.workspace.extraVars(vars)
	p.Pairs = append(p.Pairs, pair)
	if !slices.Contains(p.Programs, program) {
		p.Programs = append(p.Programs, program)
	}
}

// GroupsLike returns the groups of inv that look like name, strongest first.
func (p *Project) GroupsLike(inv *Inventory, name string) []similar.Match {
	return p.likeAnswers.Get(likeKey{inv, name}, func() []similar.Match {
		return p.likes.Get(inv, func() *similar.Index { return similar.NewIndex(inv.knownNames(), p.Profile.Renames) }).Find(name)
	})
}

// Tree returns what the project is read from.
func (p *Project) Tree() *source.Tree { return p.workspace.Tree }

// AllPlaybooks returns every playbook of the workspace, whether or not it is checked.
func (p *Project) AllPlaybooks() []*playbook.File {
	return memo.Parallel(p.workspace.layout().playbooks, p.workspace.Library.Playbook)
}

// Reached returns the code that a program may run.
func (p *Project) Reached(program *playbook.Program) []*playbook.File { return p.reached[program] }

// VarsOf returns the variables that come with an inventory, as code.
func (p *Project) VarsOf(inv *Inventory) []*playbook.File { return p.varsFiles[inv] }

// finish loads the code of the pairs and indexes it.
func (p *Project) finish() error {
	w := p.workspace
	if err := p.checkConfigs(); err != nil {
		return err
	}
	if p.linkPrograms(); w.ctx.Err() != nil {
		return w.ctx.Err()
	}
	p.findVars()
	var all fileSet
	for _, program := range p.Programs {
		all.add(p.reached[program]...)
	}
	for _, inv := range p.Inventories {
		all.add(p.varsFiles[inv]...)
	}
	all.add(p.extraFiles...)
	used := len(all.list)
	for _, files := range memo.Parallel(p.unusedRoles(all), func(dir string) []*playbook.File { return w.Library.Role(dir).Files() }) {
		all.add(files...)
	}
	p.Files, p.Unused = all.list, all.list[used:]
	p.Index = playbook.NewIndex(p.Files)
	p.noteUnchecked()
	return w.ctx.Err()
}

// checkConfigs fails if Ansible would refuse its settings. A search of the whole tree goes on past those of a subfolder.
func (p *Project) checkConfigs() error {
	w := p.workspace
	for _, dir := range p.startDirs() {
		fault, ok := errors.AsType[*ansiblecfg.Error](w.config(dir).err)
		switch {
		case !ok:
		case fault.Span.File == nil:
			return fmt.Errorf("%s: %w", wouldNotStart, fault)
		case len(w.Given) > 0 || !source.Within(dir, fault.Span.Path()) || source.Within(dir, w.Dir):
			return fmt.Errorf("%s: %s: %w", fault.Span.Place(w.Dir), wouldNotStart, fault)
		default:
			reason := fmt.Sprintf("line %d: %s, so %s here", fault.Span.From().Line, fault.Message, wouldNotStart)
			p.Unchecked = append(p.Unchecked, diag.Unchecked{Path: fault.Span.Path(), Reason: reason})
		}
	}
	return nil
}

func (p *Project) startDirs() []string {
	dirs := []string{p.workspace.startDir(p.Dir)}
	for _, inv := range p.Inventories {
		dirs = append(dirs, inv.startDir)
	}
	return dirs
}

// fileSet is a list of files without repeats.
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
			s.has[file], s.list = true, append(s.list, file)
		}
	}
}

func (p *Project) linkPrograms() {
	type job struct {
		program *playbook.Program
		play    *playbook.Play
	}
	var jobs []job
	queued := map[*playbook.Play]bool{}
	for _, program := range p.Programs {
		for _, slot := range program.Plays {
			if !queued[slot.Play] {
				queued[slot.Play], jobs = true, append(jobs, job{program, slot.Play})
			}
		}
	}
	memo.Parallel(jobs, func(j job) bool {
		if p.workspace.ctx.Err() == nil {
			for _, role := range j.program.Body(j.play).Roles {
				role.Files()
			}
		}
		return true
	})
	p.reached = map[*playbook.Program][]*playbook.File{}
	for _, program := range p.Programs {
		if p.workspace.ctx.Err() != nil {
			return
		}
		var files fileSet
		files.add(program.Playbooks...)
		files.add(program.VarsFiles...)
		seen := map[*playbook.Role]bool{}
		for _, slot := range program.Plays {
			body := program.Body(slot.Play)
			files.add(body.Files...)
			for _, role := range body.Roles {
				if !seen[role] {
					seen[role] = true
					files.add(role.Files()...)
				}
			}
		}
		p.reached[program] = files.list
	}
}

func (p *Project) unusedRoles(used fileSet) []string {
	if len(p.spareRoles) == 0 {
		return nil
	}
	inUse := map[string]bool{}
	for _, file := range used.list {
		inUse[filepath.Dir(filepath.Dir(p.workspace.Tree.Real(file.Path)))] = true
	}
	return lists.Keep(p.spareRoles, func(role string) bool { return !inUse[p.workspace.Tree.Real(role)] })
}

func (p *Project) noteUnchecked() {
	note := func(path, reason string) {
		p.Unchecked = append(p.Unchecked, diag.Unchecked{Path: path, Reason: reason})
	}
	for _, inv := range p.Inventories {
		p.Unchecked = append(p.Unchecked, inv.AsRead.Unchecked...)
		if !p.isPaired(inv) && !inv.Template {
			note(inv.Name, "no playbook found for this inventory, so only the inventory itself is checked; name one with -p")
		} else if inv.Given && p.isPassedOver(inv) {
			note(inv.Name, "no play is for a group of this inventory, so it is not checked against most playbooks; name one with -p")
		}
	}
	if len(p.Inventories) == 0 {
		note(p.Dir, "no inventory found, so names are not checked against one; name one with -i")
	}
	// One line for each missing role or limit is enough, wherever else it shows.
	said := map[string]bool{}
	for _, program := range p.Programs {
		p.Unchecked = append(p.Unchecked, program.Unchecked...)
		for _, slot := range program.Plays {
			for _, item := range program.Body(slot.Play).Unchecked {
				if !said[item.Reason] || strings.HasPrefix(item.Reason, "line ") {
					said[item.Reason], p.Unchecked = true, append(p.Unchecked, item)
				}
			}
		}
	}
	for _, file := range p.Files {
		if file.Problem != "" {
			note(file.Path, file.Problem)
		}
	}
	for _, skipped := range p.Config.PassedOver() {
		if source.Within(p.Dir, skipped.Path) {
			note(skipped.Path, skipped.Reason)
		}
	}
}
