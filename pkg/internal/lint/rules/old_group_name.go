package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var oldGroupName = &Rule{
	Name: "old-group-name",
	Doc: Doc{
		Summary: "An inventory uses a group's old name, which works only as long as the playbooks translate it.",
		Why: "A compatibility play or an alias table moves the hosts to the new name, so correcting the name changes " +
			"no play. When a later release removes that translation, the plays silently skip those hosts. If no " +
			"playbook is available, the renames in the settings and the profile are used.",
		Wrong: `-- inventory/hosts.ini --
[web-servers]
web1
-- site.yml --
- hosts: web-servers
  tasks:
    - group_by: {key: web_servers}
- hosts: web_servers
`,
		Right: `-- inventory/hosts.ini --
[web_servers]
web1
-- site.yml --
- hosts: web-servers
  tasks:
    - group_by: {key: web_servers}
- hosts: web_servers
`,
		Limits: "A playbook without the translation makes this a `group-mismatch` only if you name it, or if it is " +
			"in the same folder as a playbook that has the translation.",
		Fix: "Renames the group in the inventory and its `group_vars`. With no playbook to check against, that needs " +
			"`--unsafe-fixes`.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, m := range s.Mismatches {
				if m.DryRun != nil && isHarmlessOldName(s, m) {
					p.report(p.oldName(s, m.Wrong(), m.Right(), p.compatibilityDetails(m), true))
				}
			}
			if p.reportDeprecatedNames(s.Inventory) {
				continue
			}
			for _, r := range p.Profile.Renames {
				if p.isOldOnlyByProfile(s, r) {
					details := lines("no playbook here shows which of the two is expected; name one with -p")
					p.report(p.oldName(s, r.Old, r.New, details, false))
				}
			}
		}
	},
}

func isHarmlessOldName(s *names.Scope, m *names.Mismatch) bool {
	return m.DryRun.IsCovered() || isEmptyMisspeltGroup(s, m) && s.IsOldName(m.Wrong(), m.Right())
}

func (p *pass) oldName(s *names.Scope, old, name string, details []string, safe bool) diag.Finding {
	f := p.renameFinding(s, old, name, safe)
	f.Message = fmt.Sprintf("group %q is now called %q", old, name)
	f.Details = details
	return f
}

func (p *pass) compatibilityDetails(m *names.Mismatch) []string {
	if len(m.DryRun.CompatibilityRuns) == 0 {
		return lines("the group has no hosts, so no play changes yet")
	}
	joins := m.DryRun.CompatibilityRuns[0].Joins
	task := joins[slices.IndexFunc(joins, func(j *flow.Join) bool { return j.Group == m.Used })].Task
	details := lines("it works only because %s translates it", p.rel(task.Span.Path()))
	others := lists.Map(m.DryRun.Changes, func(ch *names.Change) string { return p.rel(ch.Run.Program.Path) })
	if len(others) > 0 {
		details = append(details, fmt.Sprintf("%s %s not", diag.List(others), diag.Agree(len(others), "does", "do")))
	}
	return details
}

// isOldOnlyByProfile reports whether the inventory uses a group's old name, and no code uses any of the renamed
// groups.
func (p *pass) isOldOnlyByProfile(s *names.Scope, r similar.Rename) bool {
	if g := s.Group(r.Old); g == nil || g.Place().File == nil || len(s.HostsOf(r.New)) > 0 || s.IsMisspelt(r.Old) {
		return false
	}
	return !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		uses := p.CodeOf(run.Program).Groups
		return slices.ContainsFunc(p.Profile.Renames, func(r similar.Rename) bool {
			return uses.Of(r.Old) != nil || uses.Of(r.New) != nil
		})
	})
}
