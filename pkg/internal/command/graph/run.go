package graph

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// everyGroup returns the groups, and then the missing ones.
func (graph *Graph) everyGroup() []*Group { return slices.Concat(graph.Groups, graph.Missing) }

func (graph *Graph) byName() map[string]*Group {
	groups := make(map[string]*Group, len(graph.Groups))
	for _, g := range graph.everyGroup() {
		groups[g.Name] = g
	}
	return groups
}

// addRuns adds the groups that runs create, the hosts that are certain to join a group, and the plays that use each
// group. Paths are relative to dir.
func (graph *Graph) addRuns(dir string, runs []*flow.Run) {
	groups := graph.byName()
	members := map[*Group]map[string]bool{}
	for _, run := range runs {
		graph.addCreatedGroups(run, groups)
		for _, join := range run.Joins {
			if g := groups[join.Group]; g != nil && g.Name != inventory.All {
				g.addHosts(run.HostNames(slices.Collect(join.Hosts.Sure.All())))
			}
		}
		for _, g := range joinedGroups(run, groups) {
			if members[g] == nil {
				members[g] = map[string]bool{}
			}
			_, hosts := run.Group(g.Name)
			for _, name := range run.HostNames(slices.Collect(hosts.Sure.All())) {
				members[g][name] = true
			}
			g.HostCount, g.Empty = len(members[g]), g.Empty && hosts.Best() < flow.Possible
		}
	}
	graph.addPlays(dir, runs)
}

// addCreatedGroups adds the groups that a run may create with the current values of its variables.
func (graph *Graph) addCreatedGroups(run *flow.Run, groups map[string]*Group) {
	for _, name := range run.Made() {
		if exists, _ := run.Group(name); exists >= flow.Possible && groups[name] == nil {
			groups[name] = &Group{Name: name, RunTime: true}
			graph.Groups = append(graph.Groups, groups[name])
		}
	}
	for _, g := range joinedGroups(run, groups) {
		parents := run.Parents(g.Name)
		if g.RunTime && len(parents) == 0 {
			parents = []string{inventory.All}
		}
		for _, name := range parents {
			parent := groups[name]
			// Ansible stops at a cycle of groups.
			if parent != nil && !slices.Contains(parent.Children, g) && !g.isAncestorOf(parent, map[*Group]bool{}) {
				parent.Children, parent.joinedChildren = append(parent.Children, g), parent.joinedChildren+1
			}
		}
	}
}

// joinedGroups returns the groups that hosts join during a run, and their ancestors.
func joinedGroups(run *flow.Run, groups map[string]*Group) []*Group {
	names := slices.Clone(run.Made())
	for _, join := range run.Joins {
		names = append(names, join.Group)
	}
	var found []*Group
	seen := map[string]bool{}
	for i := 0; i < len(names); i++ {
		if name := names[i]; !seen[name] && groups[name] != nil {
			seen[name], found, names = true, append(found, groups[name]), append(names, run.Parents(name)...)
		}
	}
	return found
}

func (g *Group) isAncestorOf(other *Group, seen map[*Group]bool) bool {
	if g == other || seen[g] {
		return g == other
	}
	seen[g] = true
	return slices.ContainsFunc(g.Children, func(child *Group) bool { return child.isAncestorOf(other, seen) })
}

func (g *Group) addHosts(hosts []string) {
	has := make(map[string]bool, len(g.Hosts))
	for _, host := range g.Hosts {
		has[host] = true
	}
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return has[host] })
	g.Hosts, g.joinedHosts = append(g.Hosts, hosts...), g.joinedHosts+len(hosts)
}
