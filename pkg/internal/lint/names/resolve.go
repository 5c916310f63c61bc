// Package names knows where each name is defined and used, what it is in a run, and what is not proved about its absence.
// Every command and the server ask it, so that they agree.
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
	// Scopes are the inventories to check, and then the stand-ins of the playbooks that have none.
	Scopes []*Scope
	// Code is what all the project's files name, and UnusedCode what those name that no playbook reaches.
	Code, UnusedCode *Code

	ctx         context.Context
	scopes      map[*project.Inventory]*Scope
	runsOf      map[*playbook.Program][]*flow.Run
	runsOfCall  map[*project.Call][]*flow.Run
	programCode memo.Map[*playbook.Program, *Code]
	// codes are by the numbers of their files, in order.
	codes          memo.Map[string, *Code]
	fileNumbers    memo.Map[*playbook.File, uint64]
	lastFileNumber atomic.Uint64
	// misspelt are the names that some inventory shows the code to have wrong.
	misspelt        map[string]*Mismatch
	table           table
	loaded          func() map[string]bool
	openInventories func() []*project.Inventory
}

// Scope is one inventory with its runs: all that decides what a name means there.
type Scope struct {
	*project.Inventory
	Runs []*flow.Run
	// Code is what the runs' playbooks and the inventory's own variables name.
	Code       *Code
	Mismatches []*Mismatch

	project *Project
	// made are the groups and hosts that some run makes.
	made       map[string]bool
	madeGroups []string
	// causes gives, for a name that is missing or wrong, the mismatch behind that.
	causes map[string]*Mismatch
	// faults are those in the inventory's own sources for which Ansible refuses or drops something.
	faults []diag.Finding

	madeLike, attestedLike func() *similar.Index
	hostsLike              func() *hostIndex
	unreadBefore           func() map[string]*playbook.Unread
	failing                func() map[string]map[*playbook.Program]bool
	unusedGroups           func() []*inventory.Group
}

// Resolve follows every run of a project. If ctx ends, the result is cut short.
func Resolve(ctx context.Context, w *discover.Workspace, of *project.Project) *Project {
	p := &Project{
		Project: of, Workspace: w, Follower: flow.NewFollower(of), ctx: ctx,
		scopes: map[*project.Inventory]*Scope{}, misspelt: map[string]*Mismatch{},
		runsOf: map[*playbook.Program][]*flow.Run{}, runsOfCall: map[*project.Call][]*flow.Run{},
	}
	p.table.init(p)
	p.loaded, p.openInventories = sync.OnceValue(p.findLoaded), sync.OnceValue(p.findOpenInventories)
	p.Runs = p.Follower.FollowAll(ctx)
	p.Code, p.UnusedCode = p.readCode(p.Files), p.readCode(p.Unused)
	for _, inv := range p.Inventories {
		p.scopeOf(inv)
	}
	for _, run := range p.Runs {
		s := p.scopeOf(run.Inventory)
		s.Runs, p.runsOf[run.Program] = append(s.Runs, run), append(p.runsOf[run.Program], run)
		if run.Call != nil {
			p.runsOfCall[run.Call] = append(p.runsOfCall[run.Call], run)
		}
	}
	memo.Parallel(p.Scopes, (*Scope).resolve)
	for _, s := range p.Scopes {
		for _, m := range s.Mismatches {
			if m.Trial == nil && m.Unread == "" && p.misspelt[m.Used] == nil {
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
		files, s.madeGroups = append(files, p.Reached(run.Program)), append(s.madeGroups, run.Made()...)
		for _, name := range slices.Concat(run.Made(), run.AddedHosts()) {
			s.made[name] = true
		}
	}
	s.madeGroups = slices.Compact(slices.Sorted(slices.Values(s.madeGroups)))
	s.Code, s.faults = p.readCode(append(files, p.VarsOf(s.Inventory))...), s.AsRead.Errors()
	s.madeLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(s.madeGroups, p.Profile.Renames) })
	s.attestedLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(s.attestedNames(), nil) })
	s.hostsLike = sync.OnceValue(func() *hostIndex { return newHostIndex(s.Inventory) })
	s.unusedGroups = sync.OnceValue(s.findUnusedGroups)
	s.unreadBefore, s.failing = sync.OnceValue(s.findUnreadBefore), sync.OnceValue(s.findFailing)
	if !s.Template || len(s.Runs) > 0 {
		s.findMismatches()
		s.findHostMismatches()
	}
	return s
}

// Makes tells whether some run on the inventory makes a group or a host of that name.
func (s *Scope) Makes(name string) bool { return s.made[name] }

// HasFaults tells whether Ansible refuses or drops a part of the inventory's sources.
func (s *Scope) HasFaults() bool { return len(s.faults) > 0 }

// HasFaultAbout tells whether one of those faults is about a name.
func (s *Scope) HasFaultAbout(name string) bool {
	return slices.ContainsFunc(s.faults, func(f diag.Finding) bool { return f.Name == name })
}

// VarsFor returns the entries that are named for name, in the folders of variables that the inventory reads.
func (s *Scope) VarsFor(name string) []rewrite.Place {
	var found []rewrite.Place
	for _, folder := range s.project.VarsFolders {
		if slices.Contains(folder.Inventories, s.Inventory) {
			found = append(found, rewrite.VarsEntries(s.project.Project, folder.Path, name)...)
		}
	}
	return found
}

// UnusedGroups returns the inventory's groups that have members, and that no code names. Callers must not change the slice.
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
