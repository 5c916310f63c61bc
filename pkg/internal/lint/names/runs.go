package names

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// EvidenceOf returns how we know that a playbook is in use, whichever inventory it is run on.
func (p *Project) EvidenceOf(program *playbook.Program) diag.Evidence {
	evidence := p.Workspace.Evidence(program.Path)
	for _, run := range p.runsOf[program] {
		evidence = max(evidence, run.Evidence)
	}
	return evidence
}

// CopyEvidence returns how we know that an inventory or its copies are in use. Users copy an example with its variables
// and its mistakes, so it is if its playbooks are.
func (s *Scope) CopyEvidence() diag.Evidence {
	if !s.Template && s.speaksFor(s.Runs) {
		return max(s.Evidence, diag.Guessed)
	}
	return s.Evidence
}

// EvidenceAt returns how we know that a file of code is in use, which may be among an inventory's variables.
func (p *Project) EvidenceAt(path string) diag.Evidence {
	evidence := p.Workspace.Evidence(path)
	for _, s := range p.Scopes {
		if evidence == diag.Aside && s.Role == convention.Example && s.Inventory.Owns(path) {
			evidence = s.CopyEvidence()
		}
	}
	return evidence
}

// speaksFor tells whether the inventory shows which names there are for one of runs whose playbook is in use.
func (s *Scope) speaksFor(runs []*flow.Run) bool {
	return s.Role.ShowsNames() && slices.ContainsFunc(runs, func(run *flow.Run) bool { return s.project.Workspace.Evidence(run.Program.Path) > diag.Aside })
}

// HoldsWhereverRun tells whether something that holds for a run holds for every inventory that its playbook may be meant for.
// For a named run, there is no other.
func (p *Project) HoldsWhereverRun(run *flow.Run, holds func(*flow.Run) bool) bool {
	return run.Evidence == diag.Named || !slices.ContainsFunc(p.runsOf[run.Program], func(other *flow.Run) bool {
		return !other.Inventory.Sample && !holds(other)
	})
}

// IdleExcuse says why a playbook may be meant to get no host from an inventory, or returns "".
// A project's main playbook has no excuse.
func (p *Project) IdleExcuse(run *flow.Run) string {
	s := p.scopes[run.Inventory]
	if run.IsSpelledOut() || convention.IsMainPlaybook(filepath.Base(run.Program.Path)) {
		return ""
	}
	for _, play := range run.Plays {
		for _, term := range play.Terms {
			if n := p.In(run, term.Name); n.Excuse(Skips) != "" && !play.Play.IsBridge() && (n.Status != Empty || n.doubt != "" || p.Profile.IsOptional(term.Name)) {
				return n.Excuse(Skips)
			}
		}
	}
	if s.Assembled && s.Evidence < diag.Named {
		return "nothing says that the playbook is meant for this inventory"
	}
	return ""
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
	evidence = p.In(run, group).Evidence
	return max(evidence, s.Evidence), evidence > diag.Aside
}

// findFailing gives each missing group the playbooks in use that fail for want of it, with no excuse.
func (s *Scope) findFailing() map[string]map[*playbook.Program]bool {
	p, failing := s.project, map[string]map[*playbook.Program]bool{}
	for _, run := range s.Runs {
		for _, f := range run.Failures {
			if failing[f.Group][run.Program] || f.MinHosts > 0 || f.Level == flow.Dormant || f.Unread != nil || p.Workspace.Settings.Excluded(f.Span.Path()) {
				continue
			}
			if n := p.In(run, f.Group); n.Status != Misspelt && n.Excuse(Fails) == "" && n.Evidence > diag.Aside {
				if failing[f.Group] == nil {
					failing[f.Group] = map[*playbook.Program]bool{}
				}
				failing[f.Group][run.Program] = true
			}
		}
	}
	return failing
}
