package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var groupCycle = &Rule{
	Name: inventory.RuleGroupCycle,
	Doc: Doc{
		Summary: "A group is its own descendant, or `all` is a child.",
		Why: "Ansible stops reading the source at the line that closes the cycle. If `all` is a child, it aborts the " +
			"whole run. This is an error.",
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
		Limits: "The finding is on the link that Ansible reads last, which may not be the wrong one. It lists the " +
			"other links too.",
	},
}
