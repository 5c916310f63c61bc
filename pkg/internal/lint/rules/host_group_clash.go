package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var hostGroupClash = &Rule{
	Name: inventory.RuleHostGroupClash,
	Doc: Doc{
		Summary: "A host and a group have the same name.",
		Why: "A play on that name gets only the host, while `!name` and `&name` mean the group. Variables written " +
			"for the host after the group is declared are set on the group. This is a warning, or a note if the host " +
			"is the group's only member and keeps its variables.",
		Wrong: `-- inventory/hosts.ini --
[db]
db ansible_host=192.0.2.5
db2
-- site.yml --
- hosts: db
`,
		Right: `-- inventory/hosts.ini --
[db]
db1 ansible_host=192.0.2.5
db2
-- site.yml --
- hosts: db
`,
		Limits: "Only the groups and hosts of the inventory are compared, not those that a run adds.",
	},
}
