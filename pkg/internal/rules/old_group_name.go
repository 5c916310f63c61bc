package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

var oldGroupName = &Rule{
	Name: "old-group-name",
	Doc: Doc{
		Summary: "An inventory has a group's old name, which works only as long as the playbooks translate it.",
		Why: "A compatibility play or an alias table moves the hosts to the new name, and correcting the name changes no play. " +
			"Such bridges get removed, and then the plays skip those hosts in silence. Where no playbook is there to tell, the " +
			"renames of the settings and the profile decide. This is a warning.",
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
		Limits: "A playbook without the bridge makes this a `group-mismatch` only if you name it, or it lies in the same folder " +
			"as one with the bridge.",
		Fix: "Renames the group in the inventory and its `group_vars`. With no playbook to check against, that needs `--unsafe-fixes`.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, m := range c.mismatches {
				if m.trial != nil && c.isHarmlessOldName(m) {
					p.report(c.oldName(m.alike.Name, m.used, c.bridgeDetails(m), true))
				}
			}
			for _, r := range p.Profile.Renames {
				if c.newNameFor(r.Old) == r.New {
					p.report(c.oldName(r.Old, r.New, lines("no playbook here shows which of the two is expected; name one with -p"), false))
				}
			}
		}
	},
}

func (c *cluster) isHarmlessOldName(m *mismatch) bool {
	return m.trial.isCovered() || c.isIdle(m) && c.isOldName(m.alike.Name, m.used)
}

func (c *cluster) oldName(old, name string, details []string, safe bool) diag.Finding {
	f := c.renameFinding(old, name, safe)
	f.Severity, f.Message, f.Details = diag.Warning, fmt.Sprintf("group %q is now called %q", old, name), details
	return f
}

func (c *cluster) bridgeDetails(m *mismatch) []string {
	if len(m.trial.bridged) == 0 {
		return lines("the group has no hosts, so no play changes yet")
	}
	joins := m.trial.bridged[0].Joins
	bridge := joins[slices.IndexFunc(joins, func(j *flow.Join) bool { return j.Group == m.used })].Task.Span
	details := lines("it works only because %s translates it", c.pass.rel(bridge.Path()))
	var others []string
	for _, ch := range m.trial.changes {
		others = append(others, c.pass.rel(ch.run.Program.Path))
	}
	if len(others) > 0 {
		details = append(details, fmt.Sprintf("%s %s not", diag.List(others), diag.Agree(len(others), "does", "do")))
	}
	return details
}

// newNameFor returns what the profile calls a group of the inventory now, if no code says which names it goes by.
func (c *cluster) newNameFor(group string) string {
	renames := c.pass.Profile.Renames
	i := slices.IndexFunc(renames, func(r similar.Rename) bool { return r.Old == group })
	if i < 0 || c.Group(group) == nil || c.Group(group).Place().File == nil || len(c.hostsOf(renames[i].New)) > 0 {
		return ""
	}
	isNamed := func(run *flow.Run) bool {
		names := c.pass.codeOf(run.Program).groups.of
		return slices.ContainsFunc(renames, func(r similar.Rename) bool { return names[r.Old] != nil || names[r.New] != nil })
	}
	if slices.ContainsFunc(c.runs, isNamed) || c.explained[group] {
		return ""
	}
	return renames[i].New
}
