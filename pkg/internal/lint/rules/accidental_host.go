package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var accidentalHost = &Rule{
	Name: inventory.RuleAccidentalHost,
	Doc: Doc{
		Summary: "Ansible reads something as a host that was not meant to be one.",
		Why: "Ansible accepts any text as a host name. Groups under a header without `:children` become hosts, and " +
			"YAML hosts without colons merge into one. These are errors, because the real hosts are lost. A single " +
			"group among real hosts, a variable outside `:vars`, an invisible character, or a port that stays in the " +
			"name is a warning. A placeholder is a note.",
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
		Limits: "A host with a group's name counts as a real host if it has variables of its own or is in that " +
			"group; `host-group-clash` reports those.",
		Fix: "With `--unsafe-fixes`, adds `:children` to a section that lists only groups.",
	},
}
