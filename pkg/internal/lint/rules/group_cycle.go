package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var groupCycle = &Rule{
	Name: inventory.RuleGroupCycle,
	Doc: Doc{
		Summary: "A group is among its own descendants, or `all` is a child.",
		Why: "Ansible fails the source at the line that closes the cycle. With `all` as a child it aborts the whole run. This " +
			"is certain.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1

[production:children]
all
-- site.yml --
- hosts: production
`,
		Right: `-- inventory/hosts.ini --
[web]
web1

[production:children]
web
-- site.yml --
- hosts: production
`,
		Limits: "The finding is on the link that Ansible reads last, which need not be the wrong one. The others are listed with " +
			"it.",
	},
}
