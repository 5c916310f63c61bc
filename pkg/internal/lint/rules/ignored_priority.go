package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var ignoredPriority = &Rule{
	Name: "ignored-priority",
	Doc: Doc{
		Summary: "`ansible_group_priority` is set where it has no effect.",
		Why: "Ansible orders the groups before it reads `group_vars`, so the priority counts only among a group's " +
			"variables in the inventory file. Even there it only orders groups of the same depth: a deeper group " +
			"still wins.",
		Wrong: `-- inventory/hosts.ini --
[canary]
web1
[web]
web1
-- inventory/group_vars/canary.yml --
ansible_group_priority: 10
`,
		Right: `-- inventory/hosts.ini --
[canary]
web1
[canary:vars]
ansible_group_priority=10
[web]
web1
`,
		Limits: "A file that only repeats the group's priority is not reported. A difference in depth is reported " +
			"only if the group loses a variable because of it, and the winner is not one of its children.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			report := func(f diag.Finding) {
				f.Name = inventory.PriorityVar
				f.Inventories = []string{inv.Name}
				f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence}
				p.reportPlace(f)
			}
			if h, ok := p.scanHosts(inv).suspects[inventory.PriorityVar]; ok {
				v, _ := p.ownVar(inv, h, inventory.PriorityVar)
				report(diag.Finding{
					Span:    v.Key,
					Message: fmt.Sprintf("%s has no effect on host %q", v.Name, inv.HostName(h)),
					Details: []string{"it orders groups; set it among a group's variables in the inventory file"},
				})
			}
			for _, dir := range p.playDirs(inv) {
				s := p.groupSettings(inv, dir)
				for _, f := range slices.Concat(prioritiesInFiles(s), prioritiesBelowDepth(s)) {
					report(f)
				}
			}
		}
	},
}

func prioritiesInFiles(s *groupSettings) []diag.Finding {
	var findings []diag.Finding
	for _, set := range s.byName[inventory.PriorityVar] { // A priority in an inventory file is not listed here.
		if group := set.layer.Group; fmt.Sprint(set.Value) != fmt.Sprint(s.inv.Group(group).Priority()) {
			findings = append(findings, diag.Finding{
				Span:    set.Key,
				Message: fmt.Sprintf("%s of group %q has no effect in group_vars", set.Name, group),
				Details: lines("Ansible orders the groups before it reads these files; " +
					"set it among the group's variables in the inventory file"),
			})
		}
	}
	return findings
}

// prioritiesBelowDepth finds groups with a raised priority that lose a variable to a deeper, lower-priority group.
func prioritiesBelowDepth(s *groupSettings) []diag.Finding {
	var findings []diag.Finding
	depths := inventory.Depths{}
	for _, g := range s.inv.Groups() {
		if g.Priority() <= inventory.DefaultPriority {
			continue
		}
		for _, name := range s.neighbours(g.Name) {
			deeper := s.inv.Group(name)
			if deeper.Priority() >= g.Priority() || depths.Of(deeper) <= depths.Of(g) {
				continue
			}
			if inventory.IsDescendant(deeper, g) {
				continue
			}
			if own, other, ok := s.firstLoss(g.Name, name); ok {
				findings = append(findings, diag.Finding{
					Span: own.Key,
					Message: fmt.Sprintf("group %q loses %q to group %q in spite of its %s",
						g.Name, own.Name, name, inventory.PriorityVar),
					Details: lines("the priority only orders groups of the same depth, and the other group is deeper"),
					Related: []diag.Related{{Span: other.Key, Message: "this one wins"}},
				})
			}
		}
	}
	return findings
}

// firstLoss returns the first variable that differs between two groups and is decided by their order.
func (s *groupSettings) firstLoss(loser, winner string) (lost, won groupSetting, ok bool) {
	for _, name := range slices.Sorted(maps.Keys(s.strongest[loser])) {
		lost = s.strongest[loser][name]
		won, ok = s.strongest[winner][name]
		if ok && lost.competesWith(won) && loses(s.inv, lost.Value, won.Value) {
			return lost, won, true
		}
	}
	return lost, won, false
}
