package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var accidentalHost = &Rule{
	Name: inventory.RuleAccidentalHost,
	Doc: Doc{
		Summary: "Something that was not meant as a host is read as one.",
		Why: "Ansible takes any text for a host's name. Groups under a header that lacks `:children` become hosts, and YAML " +
			"hosts without colons run together into one. These are certain, since the real hosts are lost. It is likely for " +
			"a single group among real hosts, a variable outside `:vars`, an invisible character, or a port that stays in " +
			"the name, and possible for a placeholder.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1

[production]
web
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
		Limits: "A host with a group's name counts as a real host if it has variables of its own or is in that group; " +
			"`host-group-clash` reports those.",
		Fix: "With `--unsafe-fixes`, adds `:children` to a section that lists only groups.",
	},
}
