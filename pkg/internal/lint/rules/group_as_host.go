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
		Summary: "A group's name stands where only a host will do.",
		Why: "`delegate_to: web` connects to an address called web, `hostvars['web']` is undefined, and " +
			"`inventory_hostname == 'web'` is never true. The list `groups['web']` does no better in those places.",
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
		for _, s := range p.Scopes {
			for _, name := range s.Code.Hosts.Names {
				uses := lists.Keep(s.Code.Hosts.Of(name), func(use *playbook.Use) bool { return !use.Guarded || !p.Profile.IsOptional(name) })
				if group, _, _ := strings.Cut(name, "["); len(uses) == 0 || !s.IsOnlyGroup(group) {
					continue
				}
				f := about(s, diag.Likely)
				f.Evidence, f.Span, f.Name, f.Related = p.EvidenceAt(uses[0].Span.Path()), uses[0].Span, name, placesOf(uses)
				f.Message = fmt.Sprintf("%q is a group, and only a host will do here", name)
				f.Details = []string{effectOf(uses[0], "its hosts"), insteadOfGroup(uses[0])}
				p.reportName(f)
			}
		}
		for _, name := range p.Code.Groups.Names {
			if uses := lists.Keep(p.Code.Groups.Of(name), func(use *playbook.Use) bool { return use.AsHost }); len(uses) > 0 {
				p.reportName(diag.Finding{
					Grounds: aboutCode(diag.Likely), Span: uses[0].Span, Name: name, Related: placesOf(uses),
					Message: fmt.Sprintf("groups['%s'] is a list, and only one host will do here", name),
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
		return fmt.Sprintf("a pattern is not read here; write {{ groups['%s'][%s }}", group, subscript)
	}
	return fmt.Sprintf("its first host is groups['%s'][0]", use.Name)
}
