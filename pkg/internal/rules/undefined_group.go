package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
)

var undefinedGroup = &Rule{
	Name: "undefined-group",
	Doc: Doc{
		Summary: "Hosts reach a lookup such as `groups['db']`, and neither the inventory nor the run gives that group.",
		Why: "The task fails on an undefined variable, often long after the run began. `default`, `is defined`, `'db' in groups` " +
			"and the play's own pattern are guards, as Ansible evaluates them; a bare `when: groups['db']` is not. It is an " +
			"error if the lookup surely fails in a run that you named, or if an inventory that you gave as a path lacks a group " +
			"that plays target and two or more playbooks look up. Otherwise it is a warning. A lookup behind a feature that is " +
			"switched off is a note, if the group is optional or another inventory has it. So is a guessed pairing with an inventory that lacks most of the playbook's groups.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['cache'] | join(',') }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ groups['cache'] | default([]) | join(',') }}"
`,
		Limits: "An inventory with a script or plugin may have any group; `--snapshot` closes it. A name that is computed from " +
			"facts is not checked. Tags are not followed, except `never`.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, g := range c.gaps {
				if g.breaksLookups() && !p.isMisspeltInCode(g.name) {
					p.reportName(c.undefinedGroup(g))
				}
			}
		}
	},
}

func (c *cluster) judgeLookup(run *flow.Run, f *flow.Failure) diag.Severity {
	p, isAsked := c.pass, run.Evidence == diag.Named || c.Evidence == diag.Named
	switch {
	case p.Profile.IsOperatorSupplied(f.Group) && run.Evidence < diag.Named:
		return diag.Note
	case f.Level == flow.Sure && run.Evidence == diag.Named:
		return diag.Error
	case f.Level == flow.Dormant && (f.MinHosts > 0 || p.Profile.IsOptional(f.Group) || p.Elsewhere().IsCommentedOut(f.Group)):
		return diag.Note
	case c.Sample && !c.Template && run.MakesUnknown(): // Which groups it makes hangs on the hosts that users will put in.
		return diag.Note
	case isAsked:
		return diag.Warning
	case c.Template || p.isPartial() || p.isDefined(f.Group) && (f.Level == flow.Dormant || c.fit(run) < 0):
		return diag.Note
	}
	return diag.Warning
}

func (c *cluster) undefinedGroup(g *gap) diag.Finding {
	f := lookupFinding(c, g.lookups)
	f.Message = fmt.Sprintf("group %q is not in the inventory", g.name)
	if c.pass.codeOf(g.lookups[0].run.Program).made[g.name] {
		f.Message += ", and the run has not made it by this point"
	}
	if len(g.terms) > 0 && !c.pass.Profile.IsOptional(g.name) {
		f.Severity = max(f.Severity, g.terms[0].severity)
		f.Details = append(f.Details, c.skippedPlays(g))
	}
	if c.isEssential(g) {
		f.Severity = diag.Error
	}
	f.Related = slices.Concat(f.Related, c.placesOf(g))
	c.hint(&f)
	return f
}

// isEssential tells whether an inventory that the user asked about can hardly be used without the group.
func (c *cluster) isEssential(g *gap) bool {
	var failing []*playbook.Program
	for _, lookup := range g.lookups {
		if lookup.Level > flow.Dormant && lookup.severity > diag.Note && !slices.Contains(failing, lookup.run.Program) {
			failing = append(failing, lookup.run.Program)
		}
	}
	isOptional := c.pass.Profile.IsOptional(g.name) && !c.hasHost(g.name)
	isNeeded := len(failing) > 1 && slices.ContainsFunc(c.code.groups.of[g.name], isTarget)
	return c.Evidence == diag.Named && isNeeded && !isOptional && !c.made[g.name]
}

// lookupFinding returns a finding at the first of some failures, with no message yet.
func lookupFinding(c *cluster, lookups []failedLookup) diag.Finding {
	first := lookups[0]
	f := diag.Finding{Severity: first.severity, Span: first.Span, Name: first.Group, Inventories: c.alone()}
	outcome := map[flow.Level]string{
		flow.Sure:     "fails at this lookup",
		flow.Possible: "fails at this lookup if a host gets that far",
		flow.Dormant:  "fails at this lookup once the variables switch this code on",
	}
	f.Details = lines("%s %s", c.pass.rel(first.run.Program.Path), outcome[first.Level])
	for _, lookup := range lookups {
		f.Related = append(f.Related, diag.Related{Span: lookup.Span})
	}
	return f
}
