package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

var groupAsHost = &Rule{
	Name: "group-as-host",
	Doc: Doc{
		Summary: "A group's name stands where only a host will do.",
		Why: "`delegate_to: web` connects to an address called web, `hostvars['web']` is undefined, and " +
			"`inventory_hostname == 'web'` is never true. This is a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[balancer]
lb1
-- site.yml --
- hosts: web
  tasks:
    - command: drain
      delegate_to: balancer
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[balancer]
lb1
-- site.yml --
- hosts: web
  tasks:
    - command: drain
      delegate_to: "{{ groups['balancer'][0] }}"
`,
		Limits: "A name that is a host in any of the project's inventories is left alone, and so is a guarded use of an optional group.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, name := range c.code.hosts.names {
				if c.Group(name) == nil || c.Open || c.mayBeHost(name) || p.isHostElsewhere(name) {
					continue
				}
				uses := keep(c.code.hosts.of[name], func(use *playbook.Use) bool { return !use.Guarded || !p.Profile.IsOptional(name) })
				if len(uses) > 0 {
					p.reportName(diag.Finding{
						Severity: diag.Warning, Span: uses[0].Span, Name: name, Inventories: c.alone(), Related: placesOf(uses),
						Message: fmt.Sprintf("%q is a group, and only a host will do here", name),
						Details: []string{effectOf(uses[0], "its hosts"), insteadOfGroup(uses[0])},
					})
				}
			}
		}
	},
}

func (c *cluster) mayBeHost(name string) bool {
	isAdded := func(use *playbook.Use) bool { return use.Kind == playbook.HostMade && use.Name == name }
	return c.hasHost(name) || project.IsLocalhost(name) ||
		c.code.mayMake(name) && slices.ContainsFunc(c.pass.Files, func(file *playbook.File) bool { return slices.ContainsFunc(file.Uses, isAdded) })
}

func (p *pass) isHostElsewhere(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.Inventories, p.Siblings()), func(inv *project.Inventory) bool {
		_, ok := inv.HostID(name)
		return ok
	})
}

func insteadOfGroup(use *playbook.Use) string {
	if use.Kind == playbook.HostTest {
		return fmt.Sprintf("to test a host's group, write '%s' in group_names", use.Name)
	}
	return fmt.Sprintf("its first host is groups['%s'][0]", use.Name)
}
