package rules

import (
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// usage records which of an inventory's groups and hosts the code refers to.
type usage struct {
	// unused are the groups that have no variables, are not named anywhere, and have no used ancestor or descendant.
	unused []*inventory.Group
	// targeted are the hosts of the plays that select specific hosts. hasGeneral is set if some play targets all hosts.
	targeted   flow.Hosts
	hasGeneral bool
}

// usageOf returns nil unless all the code that may use an inventory was read, and some of it selects specific hosts.
func (p *pass) usageOf(inv *project.Inventory) *usage {
	return p.shared.usages.Get(inv, func() *usage {
		if !p.Scope(inv).ShowsAllUses() {
			return nil
		}
		u, used := new(usage), map[string]bool{}
		for _, play := range p.playsOn(inv) {
			if !slices.ContainsFunc(play.Terms, picksHosts) {
				u.hasGeneral = true
			} else if !inventory.IsLocalhost(play.Play.Pattern()) {
				u.targeted.AddAll(play.Hosts.Dormant)
			}
			if slices.ContainsFunc(play.Terms, func(term flow.Term) bool { return term.Vague }) {
				return nil // The play may be run on any group.
			}
			for _, term := range play.Terms {
				used[term.Name] = true
			}
			isPattern := func(term flow.Term) bool { return !term.IsLiteral() && term.Name != "*" }
			if slices.ContainsFunc(play.Terms, isPattern) {
				for _, name := range play.Groups() {
					used[name] = true
				}
			}
		}
		if sampleHosts(inv, u.targeted) == nil {
			return nil
		}
		u.unused = p.unusedGroups(inv, used)
		return u
	})
}

func picksHosts(term flow.Term) bool {
	return term.Op != pattern.Exclude && term.Name != inventory.All && term.Name != "*"
}

func (p *pass) unusedGroups(inv *project.Inventory, used map[string]bool) []*inventory.Group {
	for _, dir := range p.playDirs(inv) {
		for group := range p.groupSettings(inv, dir).strongest {
			used[group] = true
		}
	}
	s, isUnnamed := p.Scope(inv), map[*inventory.Group]bool{}
	for _, g := range s.UnusedGroups() {
		isUnnamed[g] = true
	}
	for _, g := range inv.Groups() {
		used[g.Name] = used[g.Name] || !isUnnamed[g] && len(g.Direct())+len(g.Children) > 0
	}
	for _, m := range s.Mismatches { // The code means this group, however it spells it.
		used[m.Right()] = true
	}
	unused := withoutRelatives(inv, used)
	maps.Copy(used, p.wordsInCode(lists.Map(unused, func(g *inventory.Group) string { return g.Name })))
	return withoutRelatives(inv, used)
}

// withoutRelatives returns the unused groups that have no used ancestor or descendant.
func withoutRelatives(inv *project.Inventory, used map[string]bool) []*inventory.Group {
	above := map[*inventory.Group]bool{}
	below := map[*inventory.Group]bool{}
	var spread func(g *inventory.Group, seen map[*inventory.Group]bool, up bool)
	spread = func(g *inventory.Group, seen map[*inventory.Group]bool, up bool) {
		if seen[g] {
			return
		}
		seen[g] = true
		next := g.Children
		if up {
			next = g.Parents
		}
		for _, relative := range next {
			spread(relative, seen, up)
		}
	}
	groups := lists.Keep(inv.Groups(), isRealGroup)
	for _, g := range groups {
		if used[g.Name] {
			spread(g, above, true)
			spread(g, below, false)
		}
	}
	return slices.DeleteFunc(groups, func(g *inventory.Group) bool { return above[g] || below[g] })
}
