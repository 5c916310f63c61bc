package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

var groupAsHost = &Rule{
	Name: "group-as-host",
	Doc: Doc{
		Summary: "A group's name stands where only a host will do.",
		Why: "`delegate_to: web` connects to an address called web, `hostvars['web']` is undefined, and " +
			"`inventory_hostname == 'web'` is never true. The list `groups['web']` does no better in those places. This is a warning.",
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
				if group, _, _ := strings.Cut(name, "["); c.Group(group) == nil || c.Open || c.mayBeHost(name) || p.isHostElsewhere(name) {
					continue
				}
				uses := lists.Keep(c.code.hosts.of[name], func(use *playbook.Use) bool { return !use.Guarded || !p.Profile.IsOptional(name) })
				if len(uses) > 0 {
					p.reportName(diag.Finding{
						Severity: diag.Warning, Span: uses[0].Span, Name: name, Inventories: c.alone(), Related: placesOf(uses),
						Message: fmt.Sprintf("%q is a group, and only a host will do here", name),
						Details: []string{effectOf(uses[0], "its hosts"), insteadOfGroup(uses[0])},
					})
				}
			}
		}
		for _, name := range p.code.groups.names {
			if uses := lists.Keep(p.code.groups.of[name], func(use *playbook.Use) bool { return use.AsHost }); len(uses) > 0 {
				p.reportName(diag.Finding{
					Severity: diag.Warning, Span: uses[0].Span, Name: name, Related: placesOf(uses),
					Message: fmt.Sprintf("groups['%s'] is a list, and only one host will do here", name),
					Details: lines("its first host is groups['%s'][0]", name),
				})
			}
		}
	},
}

func (c *cluster) mayBeHost(name string) bool {
	isAdded := func(use *playbook.Use) bool { return use.Kind == playbook.HostMade && use.Name == name }
	return c.hasHost(name) || inventory.IsLocalhost(name) ||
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
	if group, subscript, ok := strings.Cut(use.Name, "["); ok {
		return fmt.Sprintf("a pattern is not read here; write {{ groups['%s'][%s }}", group, subscript)
	}
	return fmt.Sprintf("its first host is groups['%s'][0]", use.Name)
}
