package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var undeclaredGroup = &Rule{
	Name: inventory.RuleUndeclaredGroup,
	Doc: Doc{
		Summary: "An INI file names a child, or sets variables for a group, that has no section.",
		Why: "A child and a `:vars` section need a group that is declared in the same file or in a source that loads earlier, " +
			"and the files of a folder load by name. Otherwise Ansible fails the file, and if no other source parses, no " +
			"group joins `all`. This is certain.",
		Wrong: `-- inventory/hosts.ini --
[databases]
db1

[production:children]
database
-- site.yml --
- hosts: production
`,
		Right: `-- inventory/hosts.ini --
[databases]
db1

[production:children]
databases
-- site.yml --
- hosts: production
`,
		Limits: "Where other inventories are layered, or a folder further up has one with groups and no hosts, one that nothing names may be a layer too, and is excused. " +
			"After a script or a plugin that was not run, any name may exist, so none is reported. In a template, neither is " +
			"a name that a placeholder could declare.",
		Fix: "Corrects a name that differs only in case or separators, or by a known rename. A plural or a typo needs " +
			"`--unsafe-fixes`.",
	},
}
