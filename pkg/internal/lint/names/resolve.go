// Package names resolves group and host names: where each is defined and used, what its status is in a run, and why a
// missing name may still exist. All commands and the language server use it, so that they agree.
package names

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Project is a project with its runs followed and its names resolved. It is read-only, and safe for concurrent use.
type Project struct {
	*project.Project
	Workspace *discover.Workspace
	Follower  *flow.Follower
	Runs      []*flow.Run
	// Scopes are the inventories to check, followed by empty inventories for the playbooks that have none.
	Scopes []*Scope
	// Code holds the names in all the project's files, and UnusedCode those in files that no playbook reaches.
	Code, UnusedCode *Code

	ctx         context.Context
	scopes      map[*project.Inventory]*Scope
	runsOf      map[*playbook.Program][]*flow.Run
	runsOfCall  map[*project.Call][]*flow.Run
	programCode memo.Map[*playbook.Program, *Code]
	// codes is keyed by the numbers of the files, in order.
	codes          memo.Map[string, *Code]
	fileNumbers    memo.Map[*playbook.File, uint64]
	lastFileNumber atomic.Uint64
	// replaced holds the uses in Jinja blocks that are never rendered. No Code has them.
	replaced map[*playbook.Use]bool
	// misspelt holds the names that some inventory shows to be typos in the code.
	misspelt         map[string]*Mismatch
	table            table
	loaded           func() map[string]bool
	openInventories  func() []*project.Inventory
	hostVarsAsValues func() map[string]bool
}

// Scope is one inventory with its runs, which together decide what a name means.
type Scope struct {
	*project.Inventory
	Runs []*flow.Run
	// Code holds the names in the runs' playbooks and in the inventory's own variables.
	Code       *Code
	Mismatches []*Mismatch

	project *Project
	// made holds the groups and hosts that some run creates.
	made          map[string]bool
	createdGroups []string
	// causes maps a missing or wrong name to the mismatch that explains it.
	causes map[string]*Mismatch
	// faults are the errors in the inventory's sources that make Ansible reject or drop something.
	faults []diag.Finding

	createdLike, referencedLike func() *similar.Index
	hostsLike                   func() *hostIndex
	unreadBefore                func() map[string]*playbook.Unread
	failing                     func() map[string]map[*playbook.Program]bool
	unusedGroups                func() []*inventory.Group
}

// Resolve follows every run of a project. If ctx is cancelled, the result is incomplete.
func Resolve(ctx context.Context, w *discover.Workspace, of *project.Project) *Project {
	p := &Project{
		Project: of, Workspace: w, Follower: flow.NewFollower(of), ctx: ctx,
		scopes: map[*project.Inventory]*Scope{}, misspelt: map[string]*Mismatch{},
		runsOf: map[*playbook.Program][]*flow.Run{}, runsOfCall: map[*project.Call][]*flow.Run{},
	}
	p.table.init(p)
	p.loaded = sync.OnceValue(p.findLoaded)
	p.openInventories = sync.OnceValue(p.findOpenInventories)
	p.hostVarsAsValues = sync.OnceValue(p.findHostVarsAsValues)
	memo.Together(func() { p.Runs = p.Follower.FollowAll(ctx) }, func() {
		p.replaced = p.Index.ReplacedUses(p.Files, p.Programs)
		p.Code, p.UnusedCode = p.readCode(p.Files), p.readCode(p.Unused)
	})
	for _, inv := range p.Inventories {
		p.scopeOf(inv)
	}
	for _, run := range p.Runs {
		s := p.scopeOf(run.Inventory)
		s.Runs = append(s.Runs, run)
		p.runsOf[run.Program] = append(p.runsOf[run.Program], run)
		if run.Call != nil {
			p.runsOfCall[run.Call] = append(p.runsOfCall[run.Call], run)
		}
	}
	memo.Parallel(p.Scopes, (*Scope).resolve)
	for _, s := range p.Scopes {
		for _, m := range s.Mismatches {
			if m.DryRun == nil && m.Unread == "" && p.misspelt[m.Used] == nil {
				p.misspelt[m.Used] = m
			}
		}
	}
	return p
}

func (p *Project) scopeOf(inv *project.Inventory) *Scope {
	if p.scopes[inv] == nil {
		p.scopes[inv] = &Scope{Inventory: inv, project: p, made: map[string]bool{}, causes: map[string]*Mismatch{}}
		p.Scopes = append(p.Scopes, p.scopes[inv])
	}
	return p.scopes[inv]
}

// Scope returns the scope of an inventory that is checked or run on, and nil for any other.
func (p *Project) Scope(inv *project.Inventory) *Scope { return p.scopes[inv] }

// RunsOf returns the runs of a playbook.
func (p *Project) RunsOf(program *playbook.Program) []*flow.Run { return p.runsOf[program] }

func (s *Scope) resolve() *Scope {
	p := s.project
	files := make([][]*playbook.File, 0, len(s.Runs)+1)
	for _, run := range s.Runs {
		files = append(files, p.Reached(run.Program))
		s.createdGroups = append(s.createdGroups, run.Made()...)
		for _, name := range slices.Concat(run.Made(), run.AddedHosts()) {
			s.made[name] = true
		}
	}
	s.createdGroups = slices.Compact(slices.Sorted(slices.Values(s.createdGroups)))
	s.Code = p.readCode(append(files, p.VarsOf(s.Inventory))...)
	s.faults = s.AsRead.Errors()
	s.createdLike = sync.OnceValue(func() *similar.Index {
		return similar.NewIndex(s.createdGroups, p.Profile.Renames)
	})
	s.referencedLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(s.referencedNames(), nil) })
	s.hostsLike = sync.OnceValue(func() *hostIndex { return newHostIndex(s.Inventory) })
	s.unusedGroups = sync.OnceValue(s.findUnusedGroups)
	s.unreadBefore = sync.OnceValue(s.findUnreadBefore)
	s.failing = sync.OnceValue(s.findFailing)
	if !s.Template || len(s.Runs) > 0 {
		s.findMismatches()
		s.findHostMismatches()
	}
	return s
}

// Makes reports whether some run on the inventory creates a group or a host with that name.
func (s *Scope) Makes(name string) bool { return s.made[name] }

// HasFaults reports whether Ansible refuses or drops a part of the inventory's sources.
func (s *Scope) HasFaults() bool { return len(s.faults) > 0 }

// HasFaultAbout reports whether one of those faults is about a name.
func (s *Scope) HasFaultAbout(name string) bool {
	return slices.ContainsFunc(s.faults, func(f diag.Finding) bool { return f.Name == name })
}

// VarsFor returns the entries for name in the group_vars and host_vars folders that the inventory reads.
func (s *Scope) VarsFor(name string) []rewrite.Place {
	var found []rewrite.Place
	for _, folder := range s.project.VarsFolders {
		if slices.Contains(folder.Inventories, s.Inventory) {
			found = append(found, rewrite.VarsEntries(s.project.Project, folder.Path, name)...)
		}
	}
	return found
}

// UnusedGroups returns the inventory's groups that have members, and that no code names. Callers must not change the
// slice.
func (s *Scope) UnusedGroups() []*inventory.Group { return s.unusedGroups() }

func (s *Scope) findUnusedGroups() []*inventory.Group {
	return lists.Keep(s.Groups(), func(g *inventory.Group) bool {
		isFilled := len(g.Direct())+len(g.Children) > 0 || s.Sample
		isOwn := g.Name != inventory.All && g.Name != inventory.Ungrouped && g.Place().File != nil
		return isOwn && isFilled && s.project.Code.Groups.Of(g.Name) == nil && s.causes[g.Name] == nil
	})
}

// IsChosen reports whether the user or ansible.cfg picked the inventory, so that no other can be the one in use.
func (s *Scope) IsChosen() bool { return s.Configured || s.Evidence == diag.Named }
