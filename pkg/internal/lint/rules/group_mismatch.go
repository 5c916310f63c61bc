package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var groupMismatch = &Rule{
	Name: "group-mismatch",
	Doc: Doc{
		Summary: "Code names a group that the inventory lacks, and the inventory has a look-alike.",
		Why: "Ansible takes the wrong name for an empty group: it skips the play, or the test is false, and the run goes on. The " +
			"finding stands on the side that is alone with its spelling, advises the name that Ansible calls valid, and gives the " +
			"consequence by following the run again with the name corrected. It is certain, also behind a guard or `!`, and when " +
			"the playbooks translate the name only in part. It is only likely if the misspelt group has no hosts, or if a source " +
			"that was not read may give the name; other plays and `group_vars` then serve as look-alikes too.",
		Wrong: `-- inventory/hosts.ini --
[web_servers]
web1
-- site.yml --
- hosts: web-servers
`,
		Right: `-- inventory/hosts.ini --
[web_servers]
web1
-- site.yml --
- hosts: web_servers
`,
		Limits: "A pattern or condition that names both spellings is taken as deliberate. So are two spellings that each " +
			"have an inventory and playbooks of their own. Names that differ in digits alone, in a letter that counts off a series (`zone_a`, `zone_b`), or by two edits, are not compared.",
		Fix: "Corrects every place of the cause, `group_vars` included. A plural or a typo needs `--unsafe-fixes`. A name that a " +
			"plugin may supply is never changed.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, m := range s.Mismatches {
				switch {
				case m.IsHost:
				case m.Trial == nil:
					p.reportName(p.codeMismatch(s, m))
				case !isHarmlessOldName(s, m):
					p.report(p.inventoryMismatch(s, m))
				}
			}
		}
		for _, m := range p.TemplateMismatches() {
			p.report(p.templateMismatch(m))
		}
	},
}

// inventoryMismatch returns the fact that an inventory spells a group wrongly.
func (p *pass) inventoryMismatch(s *names.Scope, m *names.Mismatch) diag.Finding {
	f := p.renameFinding(s, m.Wrong(), m.Right(), m.Alike.IsCertain())
	f.Certainty, f.Evidence, f.Message = diag.Certain, m.Evidence, "group "+m.String()
	var affected []diag.Related
	if changes := m.Trial.Changes; len(changes) > 0 {
		f.Details, affected = p.consequence(changes[0]), changedPlaces(changes[0])
	} else {
		f.Details = lines("the code names %s at %s, and none of them sees this group", m.Used, diag.Count(len(m.Uses), "place"))
	}
	if s.IsOldName(m.Right(), m.Wrong()) {
		f.Details = append(f.Details, "these playbooks are from before the group got that name")
	}
	if isIdle(s, m) {
		f.Certainty, f.Evidence, f.Message = diag.Likely, s.SampleEvidence(), fmt.Sprintf("group %q, which is empty, should be %q", m.Wrong(), m.Right())
	}
	f.Related = slices.Concat(affected, placesOf(m.Uses), f.Related)
	return p.weigh(f, m)
}

// isIdle tells whether a misspelt group does no harm yet, as it has no hosts.
func isIdle(s *names.Scope, m *names.Mismatch) bool {
	return len(m.Trial.Changes) == 0 && s.IsComplete() && len(s.HostsOf(m.Wrong())) == 0
}

// renameFinding returns the part of a fact that says: call this group of the inventory by another name.
func (p *pass) renameFinding(s *names.Scope, old, name string, safe bool) diag.Finding {
	f := about(s, diag.Likely)
	f.Evidence, f.Span, f.Name, f.Suggestion = s.SampleEvidence(), s.Group(old).Place(), old, name
	f.Cause, f.Weight = misnamedCause(s, old), weightSkipped
	for _, mention := range s.Group(old).Mentions {
		f.Related = append(f.Related, diag.Related{Span: mention.Span})
	}
	f.Take(p.inventoryFixes.Rename(s.Inventory, old, name), safe)
	return f
}

// codeMismatch returns the fact that the code spells a group wrongly.
func (p *pass) codeMismatch(s *names.Scope, m *names.Mismatch) diag.Finding {
	f, right := about(s, diag.Certain), m.Right()
	f.Evidence, f.Span, f.Name, f.Suggestion = m.Evidence, m.Uses[0].Span, m.Used, right
	f.Message, f.Details, f.Related = "group "+m.String(), []string{effectOf(m.Uses[0], right)}, placesOf(m.Uses)
	if declared := s.Group(right); declared != nil {
		f.Related = append(f.Related, diag.Related{Span: declared.Place(), Message: fmt.Sprintf("where %s is declared", right)})
	} else if supply, ok := s.MayAddGroup(right); ok && supply.Breadth > inventory.AnyName {
		f.Related = append(f.Related, diag.Related{Span: supply.Span, Message: fmt.Sprintf("where a plugin makes %s", right)})
	}
	f.Take(rewrite.InCode(m.Uses, right), m.Alike.IsCertain() && !p.IsDefined(m.Used))
	return p.weigh(f, m)
}

// templateMismatch returns the fact that a template or a Vagrantfile spells a group wrongly.
func (p *pass) templateMismatch(m names.TemplateMismatch) diag.Finding {
	wrong, right := m.Group.Name, m.Used.Name
	f := diag.Finding{Span: m.Group.Span, Name: wrong, Suggestion: right}
	if m.Template != nil {
		f = p.renameFinding(m.Template, wrong, right, false)
	}
	uses := p.Lookup(right).Uses
	f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: min(p.Workspace.Evidence(f.Span.Path()), diag.Guessed)}
	f.Cause = "misnamed in templates " + wrong // Templates are mostly copies of each other.
	f.Message, f.Related = fmt.Sprintf("group %q should be %q", wrong, right), slices.Concat(placesOf(uses), f.Related)
	f.Details = lines("the code names %s at %s, and never %s", right, diag.Count(len(uses), "place"), wrong)
	return f
}

// weigh lowers the certainty of a mismatch whose name may exist after all, or whose inventory may be out of use.
func (p *pass) weigh(f diag.Finding, m *names.Mismatch) diag.Finding {
	switch {
	case m.Unread != "":
		f.Certainty, f.Fix, f.Obstacle = diag.Likely, nil, diag.Related{}
		f.Message = fmt.Sprintf("group %q looks like a typo for %q", m.Wrong(), m.Right())
		f.Details = append(f.Details, "this is not certain: "+m.Unread)
	case m.Configured != nil && f.Certainty == diag.Certain:
		f.Certainty = diag.Likely
		f.Details = append(f.Details, fmt.Sprintf("an error once you give its path: ansible.cfg names %s, which has %s",
			p.rel(m.Configured.Name), m.Used))
	}
	return f
}
