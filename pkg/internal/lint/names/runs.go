package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// HoldsWhereverRun tells whether something that holds for a run holds for every inventory that its playbook may be meant for.
// For a named run, there is no other.
func (p *Project) HoldsWhereverRun(run *flow.Run, holds func(*flow.Run) bool) bool {
	return run.Evidence == diag.Named || !slices.ContainsFunc(p.runsOf[run.Program], func(other *flow.Run) bool {
		return !other.Inventory.Sample && !holds(other)
	})
}

// MayGoWithout tells whether an inventory is right to lack a group that a run misses: it is optional, or the other playbooks
// make it. The fault is then the playbook's, on any such inventory. Who names the run asks about that very inventory.
func (p *Project) MayGoWithout(run *flow.Run, group string) bool {
	s := p.scopes[run.Inventory]
	return run.Evidence < diag.Named && !s.Has(group) && (p.Profile.IsOptional(group) || s.made[group])
}

// ShowsAllUses tells whether the inventory is a real one that was read whole, and all the code that may use it is in view.
// Who names a run leaves out the other playbooks.
func (s *Scope) ShowsAllUses() bool {
	return s.IsComplete() && s.Role == "" && s.Generated == nil && !s.HasFaults() && !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return run.Evidence == diag.Named || len(run.Unread)+len(run.Program.Broken) > 0
	})
}

// Essential tells whether the inventory is of no use without a group at which a run fails: plays are for it, only the
// inventory can give it, and several playbooks fail. The fault then rests on the inventory too, as evidence shows.
func (s *Scope) Essential(run *flow.Run, group string) (evidence diag.Evidence, ok bool) {
	p := s.project
	isOptional := p.Profile.IsOptional(group) && !s.HasHost(group) // A host of that name was meant to be the group.
	if isOptional || s.made[group] || !convention.IsNeededThroughout(len(s.failing()[group])) || !slices.ContainsFunc(s.Code.Groups.Of(group), isTarget) {
		return 0, false
	}
	evidence = p.EvidenceAbout(run, group)
	return max(evidence, s.Evidence), evidence > diag.Aside
}

// findFailing gives each missing group the playbooks in use that fail for want of it, beyond doubt.
func (s *Scope) findFailing() map[string]map[*playbook.Program]bool {
	p, failing := s.project, map[string]map[*playbook.Program]bool{}
	for _, run := range s.Runs {
		for _, f := range run.Failures {
			if failing[f.Group][run.Program] || f.MinHosts > 0 || f.Level == flow.Dormant || f.Unread != nil || p.Workspace.Settings.Excluded(f.Span.Path()) {
				continue
			}
			if !s.IsMisspelt(f.Group) && p.EvidenceAbout(run, f.Group) > diag.Aside && !p.FailureDoubt(run, f.Group).Exists() {
				if failing[f.Group] == nil {
					failing[f.Group] = map[*playbook.Program]bool{}
				}
				failing[f.Group][run.Program] = true
			}
		}
	}
	return failing
}
