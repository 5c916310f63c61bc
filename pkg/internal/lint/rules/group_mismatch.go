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
		Why: "Ansible treats the wrong name as an empty group: it skips the play, or the test is false, and the run " +
			"continues. The finding is on the side whose spelling is used nowhere else, and suggests the name that " +
			"Ansible considers valid. invcheck follows the run again with the name corrected to show the effect. It " +
			"is an error, even behind a guard or `!`, or if the playbooks translate the name only in part. It is a " +
			"warning if the misspelt group has no hosts, or if a source that was not read may supply the name. In " +
			"that case, names in other plays and in `group_vars` also count as look-alikes.",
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
		Limits: "A pattern or condition that names both spellings counts as deliberate. So do two spellings that " +
			"each have their own inventory and playbooks. Names are not compared if they differ only in digits, in a " +
			"letter that numbers a series (`zone_a`, `zone_b`), or by two edits.",
		Fix: "Corrects the name everywhere, including `group_vars`. A plural or a typo needs `--unsafe-fixes`. A " +
			"name that a plugin may supply is never changed.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, m := range s.Mismatches {
				switch {
				case m.IsHost:
				case m.DryRun == nil:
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

// inventoryMismatch returns the finding for a group that an inventory misspells.
func (p *pass) inventoryMismatch(s *names.Scope, m *names.Mismatch) diag.Finding {
	f := p.renameFinding(s, m.Wrong(), m.Right(), m.Alike.IsCertain())
	f.Certainty = diag.Certain
	f.Evidence = m.Evidence
	f.Message = "group " + m.String()
	var affected []diag.Related
	if changes := m.DryRun.Changes; len(changes) > 0 {
		f.Details = p.consequence(changes[0])
		affected = changedPlaces(changes[0])
	} else {
		f.Details = lines("the code names %s at %s, and none of them sees this group",
			m.Used, diag.Count(len(m.Uses), "place"))
	}
	if s.IsOldName(m.Right(), m.Wrong()) {
		f.Details = append(f.Details, "these playbooks are older than that group name")
	}
	if isEmptyMisspeltGroup(s, m) {
		f.Certainty = diag.Likely
		f.Evidence = s.SampleEvidence()
		f.Message = fmt.Sprintf("group %q, which is empty, should be %q", m.Wrong(), m.Right())
	}
	f.Related = slices.Concat(affected, placesOf(m.Uses), f.Related)
	return p.lowerIfUnsure(f, m)
}

// isEmptyMisspeltGroup reports whether a misspelt group is harmless for now because it has no hosts.
func isEmptyMisspeltGroup(s *names.Scope, m *names.Mismatch) bool {
	return len(m.DryRun.Changes) == 0 && s.IsComplete() && len(s.HostsOf(m.Wrong())) == 0
}

// renameFinding returns a partial finding that suggests renaming a group of the inventory.
func (p *pass) renameFinding(s *names.Scope, old, name string, safe bool) diag.Finding {
	f := about(s, diag.Likely)
	f.Evidence = s.SampleEvidence()
	f.Span = s.Group(old).Place()
	f.Name = old
	f.Suggestion = name
	f.Cause, f.Weight = misnamedCause(s, old), weightSkipped
	for _, mention := range s.Group(old).Mentions {
		f.Related = append(f.Related, diag.Related{Span: mention.Span})
	}
	f.Take(p.inventoryFixes.Rename(s.Inventory, old, name), safe)
	return f
}

// codeMismatch returns the finding for a group that the code misspells.
func (p *pass) codeMismatch(s *names.Scope, m *names.Mismatch) diag.Finding {
	f, right := about(s, diag.Certain), m.Right()
	f.Evidence = m.Evidence
	f.Span = m.Uses[0].Span
	f.Name = m.Used
	f.Suggestion = right
	f.Message = "group " + m.String()
	f.Details = []string{effectOf(m.Uses[0], right)}
	f.Related = placesOf(m.Uses)
	if declared := s.Group(right); declared != nil {
		message := fmt.Sprintf("where %s is declared", right)
		f.Related = append(f.Related, diag.Related{Span: declared.Place(), Message: message})
	} else if supply, ok := s.MayAddGroup(right); ok && supply.Breadth > inventory.AnyName {
		message := fmt.Sprintf("where a plugin creates %s", right)
		f.Related = append(f.Related, diag.Related{Span: supply.Span, Message: message})
	}
	f.Take(rewrite.InCode(m.Uses, right), m.Alike.IsCertain() && !p.IsDefined(m.Used))
	return p.lowerIfUnsure(f, m)
}

// templateMismatch returns the finding for a group that a template or a Vagrantfile misspells.
func (p *pass) templateMismatch(m names.TemplateMismatch) diag.Finding {
	wrong, right := m.Group.Name, m.Used.Name
	f := diag.Finding{Span: m.Group.Span, Name: wrong, Suggestion: right}
	if m.Template != nil {
		f = p.renameFinding(m.Template, wrong, right, false)
	}
	uses := p.Lookup(right).Uses
	f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: min(p.Workspace.Evidence(f.Span.Path()), diag.Guessed)}
	f.Cause = "misnamed in templates " + wrong // Templates are mostly copies of each other.
	f.Message = fmt.Sprintf("group %q should be %q", wrong, right)
	f.Related = slices.Concat(placesOf(uses), f.Related)
	f.Details = lines("the code names %s at %s, and never %s", right, diag.Count(len(uses), "place"), wrong)
	return f
}

// lowerIfUnsure lowers the certainty of a mismatch if the name may exist or the inventory may be unused.
func (p *pass) lowerIfUnsure(f diag.Finding, m *names.Mismatch) diag.Finding {
	switch {
	case m.Unread != "":
		f.Certainty = diag.Likely
		f.Fix = nil
		f.Obstacle = diag.Related{}
		f.Message = fmt.Sprintf("group %q looks like a typo for %q", m.Wrong(), m.Right())
		f.Details = append(f.Details, "this is not certain: "+m.Unread)
	case m.Configured != nil && f.Certainty == diag.Certain:
		f.Certainty = diag.Likely
		f.Details = append(f.Details, fmt.Sprintf("an error once you give its path: ansible.cfg names %s, which has %s",
			p.rel(m.Configured.Name), m.Used))
	}
	return f
}
