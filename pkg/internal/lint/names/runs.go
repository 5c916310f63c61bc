package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// HoldsOnEveryInventory reports whether holds is true on every inventory that the run's playbook may be meant for.
// It is always true for a named run, which has no other inventory.
func (p *Project) HoldsOnEveryInventory(run *flow.Run, holds func(*flow.Run) bool) bool {
	return run.Evidence == diag.Named || !slices.ContainsFunc(p.runsOf[run.Program], func(other *flow.Run) bool {
		return !other.Inventory.Sample && !holds(other)
	})
}

// MayLack reports whether an inventory may validly lack a group that a run needs, because the group is optional or
// other playbooks create it. The playbook is then at fault. It is false for a named run, where the user asks about this
// inventory.
func (p *Project) MayLack(run *flow.Run, group string) bool {
	s := p.scopes[run.Inventory]
	return run.Evidence < diag.Named && !s.Has(group) && (p.Profile.IsOptional(group) || s.made[group])
}

// ShowsAllUses reports whether the inventory is real and was read completely, and all code that may use it was read
// too. A named run leaves out the other playbooks.
func (s *Scope) ShowsAllUses() bool {
	return s.IsComplete() && s.InactiveKind == "" && s.Generated == nil && !s.HasFaults() &&
		!slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
			return run.Evidence == diag.Named || len(run.Unread)+len(run.Program.Broken) > 0
		})
}

// Essential reports whether the inventory is unusable without a group at which a run fails: plays target the group,
// only the inventory can define it, and several playbooks fail. The returned evidence then includes the inventory's.
func (s *Scope) Essential(run *flow.Run, group string) (evidence diag.Evidence, ok bool) {
	p := s.project
	isOptional := p.Profile.IsOptional(group) && !s.HasHost(group) // A host of that name was meant to be the group.
	if isOptional || s.made[group] || !convention.IsNeededThroughout(len(s.failing()[group])) ||
		!slices.ContainsFunc(s.Code.Groups.Of(group), isTarget) {
		return 0, false
	}
	evidence = p.EvidenceAbout(run, group)
	return max(evidence, s.Evidence), evidence > diag.Inactive
}

// findFailing maps each missing group to the playbooks in use that certainly fail without it.
func (s *Scope) findFailing() map[string]map[*playbook.Program]bool {
	p, failing := s.project, map[string]map[*playbook.Program]bool{}
	for _, run := range s.Runs {
		for _, f := range run.Failures {
			if failing[f.Group][run.Program] || f.MinHosts > 0 || f.Level == flow.Dormant || f.Unread != nil ||
				p.Workspace.Settings.Excluded(f.Span.Path()) {
				continue
			}
			if !s.IsMisspelt(f.Group) && p.EvidenceAbout(run, f.Group) > diag.Inactive &&
				!p.FailureDoubt(run, f.Group).Exists() {
				if failing[f.Group] == nil {
					failing[f.Group] = map[*playbook.Program]bool{}
				}
				failing[f.Group][run.Program] = true
			}
		}
	}
	return failing
}
