package rules

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

var groupAsHost = &Rule{
	Name: "group-as-host",
	Doc: Doc{
		Summary: "A group name is used where a host is required.",
		Why: "`delegate_to: web` connects to an address called web, `hostvars['web']` is undefined, and " +
			"`inventory_hostname == 'web'` is never true. The list `groups['web']` does not work in those places " +
			"either.",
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
		Limits: "A name that is a host in any of the project's inventories is not reported, and neither is a guarded " +
			"use of an optional group.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, name := range s.Code.Hosts.Names {
				uses := lists.Keep(s.Code.Hosts.Of(name), func(use *playbook.Use) bool {
					return !use.Guarded || !p.Profile.IsOptional(name)
				})
				if group, _, _ := strings.Cut(name, "["); len(uses) == 0 || !s.IsOnlyGroup(group) {
					continue
				}
				f := about(s, diag.Likely)
				f.Evidence = p.EvidenceAt(uses[0].Span.Path())
				f.Span = uses[0].Span
				f.Name = name
				f.Related = placesOf(uses)
				f.Message = fmt.Sprintf("%q is a group, but a host is required here", name)
				f.Details = []string{effectOf(uses[0], "its hosts"), insteadOfGroup(uses[0])}
				p.reportName(f)
			}
		}
		for _, name := range p.Code.Groups.Names {
			uses := lists.Keep(p.Code.Groups.Of(name), func(use *playbook.Use) bool { return use.AsHost })
			if len(uses) > 0 {
				p.reportName(diag.Finding{
					Grounds: aboutCode(diag.Likely), Span: uses[0].Span, Name: name, Related: placesOf(uses),
					Message: fmt.Sprintf("groups['%s'] is a list, but a single host is required here", name),
					Details: lines("its first host is groups['%s'][0]", name),
				})
			}
		}
	},
}

func insteadOfGroup(use *playbook.Use) string {
	if use.Kind == playbook.HostTest {
		return fmt.Sprintf("to test a host's group, write '%s' in group_names", use.Name)
	}
	if group, subscript, ok := strings.Cut(use.Name, "["); ok {
		return fmt.Sprintf("patterns do not work here; write {{ groups['%s'][%s }}", group, subscript)
	}
	return fmt.Sprintf("its first host is groups['%s'][0]", use.Name)
}
