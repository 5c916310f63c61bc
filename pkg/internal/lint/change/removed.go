package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// removal is a name that the change takes out of one inventory, or that no task makes any longer.
type removal struct {
	name   string
	isHost bool
	// at is where the earlier version defines the name.
	at source.Span
	// from is zero for a name that a task made.
	from InventoryPair
	// successor is the new group that has the hosts of the removed one, or nil.
	successor *inventory.Group
}

// removedNames returns a finding for each name that the change removes or renames, and that something still uses.
func (c *Comparison) removedNames() (findings []diag.Finding) {
	pairsOf := map[*project.Project][]InventoryPair{}
	for _, pair := range c.Inventories() {
		if pair.Before != nil {
			pairsOf[pair.Before.Project] = append(pairsOf[pair.Before.Project], pair)
		}
	}
	later := c.laterProjects(pairsOf)
	for _, before := range c.Before.Projects {
		p := c.newProjectChange(before, later[before], pairsOf[before])
		byName := map[string][]removal{}
		for _, r := range p.removals() {
			byName[r.name] = append(byName[r.name], r)
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if f, ok := p.judgeRemoval(byName[name]); ok {
				findings = append(findings, f)
			}
		}
		findings = append(findings, p.retargetedPlays()...)
	}
	return mergeByPlace(findings)
}

// mergeByPlace makes one finding of those that several projects give for the same use of a name.
// It keeps the most certain.
func mergeByPlace(findings []diag.Finding) (merged []diag.Finding) {
	slices.SortStableFunc(findings, func(a, b diag.Finding) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.Name, b.Name), cmp.Compare(b.Certainty, a.Certainty))
	})
	for _, f := range findings {
		if n := len(merged); n > 0 && merged[n-1].Name == f.Name && merged[n-1].Span.Compare(f.Span) == 0 {
			merged[n-1].Inventories = lists.Unique(slices.Concat(merged[n-1].Inventories, f.Inventories))
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// laterProjects returns, for each earlier project, those that now hold its inventories or its playbooks.
func (c *Comparison) laterProjects(
	pairsOf map[*project.Project][]InventoryPair,
) map[*project.Project][]*project.Project {
	holders := map[string][]*project.Project{}
	for _, p := range c.After.Projects {
		for _, program := range p.Programs {
			holders[c.Origin(program.Path)] = append(holders[c.Origin(program.Path)], p)
		}
	}
	later := map[*project.Project][]*project.Project{}
	for _, p := range c.Before.Projects {
		var found []*project.Project
		for _, pair := range pairsOf[p] {
			if pair.After != nil {
				found = append(found, pair.After.Project)
			}
		}
		for _, program := range p.Programs {
			found = append(found, holders[program.Path]...)
		}
		later[p] = lists.Unique(found)
	}
	return later
}

func (p *projectChange) removals() (all []removal) {
	for _, pair := range p.inventories {
		all = append(all, removedFrom(pair)...)
	}
	return append(all, p.noLongerMade()...)
}

func removedFrom(pair InventoryPair) (removals []removal) {
	before, after := pair.Before, pair.After
	isGone := func(name string) bool {
		isBuiltIn := name == inventory.All || name == inventory.Ungrouped || inventory.IsLocalhost(name)
		return !isBuiltIn && (after == nil || !after.Has(name))
	}
	var successors *successors
	for _, g := range before.Groups() {
		if !isGone(g.Name) || g.Place().File == nil {
			continue
		}
		r := removal{name: g.Name, at: g.Place(), from: pair}
		if after != nil {
			if successors == nil {
				successors = newSuccessors(pair)
			}
			r.successor = successors.of(g)
		}
		removals = append(removals, r)
	}
	for _, name := range before.UnreadGroupNames() {
		supply, _ := before.MayAddGroup(name)
		if before.Group(name) == nil && isGone(name) && supply.Span.File != nil {
			removals = append(removals, removal{name: name, at: supply.Span, from: pair})
		}
	}
	for h := range inventory.HostID(before.HostCount()) {
		if name := before.HostName(h); isGone(name) {
			removals = append(removals, removal{name: name, isHost: true, at: before.HostPlace(h), from: pair})
		}
	}
	return removals
}

// noLongerMade returns the names that group_by and add_host made before the change, and do not make after it.
func (p *projectChange) noLongerMade() (removals []removal) {
	seen := map[string]bool{}
	add := func(name string, isHost bool, at source.Span) {
		if name != "" && !seen[name] && !inventory.IsLocalhost(name) && !p.made().has(name) {
			removals = append(removals, removal{name: name, isHost: isHost, at: at})
		}
		seen[name] = true
	}
	for _, program := range programsInUse(p.before) {
		for _, file := range p.before.Reached(program) {
			for _, use := range file.Uses {
				if use.Kind == playbook.Made || use.Kind == playbook.HostMade {
					add(use.Name, use.Kind == playbook.HostMade, use.Span)
				}
			}
		}
	}
	for _, run := range p.Before.NamesOf(p.before).Runs {
		for _, join := range run.Joins {
			isSure := run.Evidence > diag.Inactive && join.Hosts.Best() == flow.Sure
			if isSure && run.Inventory.Group(join.Group) == nil {
				add(join.Group, false, join.Task.Span)
			}
		}
	}
	return removals
}

// successors finds the new name of a removed group among the groups that one inventory gains.
type successors struct {
	InventoryPair
	// byHost has the new groups of each host, and empty those with no hosts.
	byHost map[inventory.HostID][]*inventory.Group
	empty  []*inventory.Group
}

func newSuccessors(pair InventoryPair) *successors {
	s := &successors{InventoryPair: pair, byHost: map[inventory.HostID][]*inventory.Group{}}
	for _, g := range pair.After.Groups() {
		if pair.Before.Group(g.Name) != nil || g.Place().File == nil {
			continue
		}
		hosts := pair.After.HostsOf(g.Name)
		for _, h := range hosts {
			s.byHost[h] = append(s.byHost[h], g)
		}
		if len(hosts) == 0 {
			s.empty = append(s.empty, g)
		}
	}
	return s
}

// of returns the smallest new group that has all the remaining hosts of old, or nil. Of several, it prefers the one
// with the same children, and then the one that is declared closest to where old was.
func (s *successors) of(old *inventory.Group) *inventory.Group {
	var remaining []inventory.HostID
	for _, h := range s.Before.HostsOf(old.Name) {
		if now, stays := s.After.HostID(s.Before.HostName(h)); stays {
			remaining = append(remaining, now)
		}
	}
	var candidates []*inventory.Group
	if len(remaining) > 0 {
		held := map[*inventory.Group]int{}
		for _, h := range remaining {
			for _, g := range s.byHost[h] {
				held[g]++
			}
		}
		candidates = lists.Keep(
			s.byHost[remaining[0]],
			func(g *inventory.Group) bool { return held[g] == len(remaining) },
		)
	} else if len(s.Before.HostsOf(old.Name)) == 0 { // With no hosts to go by, it must take the old group's place.
		candidates = lists.Keep(s.empty, func(g *inventory.Group) bool {
			return distance(old, g) == 0 && len(g.Children) == len(old.Children) && len(g.Parents) == len(old.Parents)
		})
	}
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, func(a, b *inventory.Group) int {
		return cmp.Or(
			cmp.Compare(len(s.After.HostsOf(a.Name)), len(s.After.HostsOf(b.Name))),
			cmp.Compare(difference(len(a.Children), len(old.Children)), difference(len(b.Children), len(old.Children))),
			cmp.Compare(distance(old, a), distance(old, b)),
		)
	})
}

// distance is the number of lines between the declarations of two groups.
func distance(a, b *inventory.Group) int {
	return difference(a.Place().From().Line, b.Place().From().Line)
}

func difference(a, b int) int { return max(a-b, b-a) }
