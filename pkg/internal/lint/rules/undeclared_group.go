package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var undeclaredGroup = &Rule{
	Name: inventory.RuleUndeclaredGroup,
	Doc: Doc{
		Summary: "An INI file names a child, or sets variables for a group, that has no section.",
		Why: "A child or a `:vars` section needs a group that is declared in the same file or in a source that loads " +
			"earlier. The files of a folder load in name order. Otherwise Ansible rejects the file, and if no other " +
			"source parses, no group joins `all`. This is an error.",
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
		Limits: "It is a note if nothing names the inventory and it may be one layer of several: other inventories " +
			"are layered, or a parent folder has one with groups and no hosts. Nothing is reported after a script or " +
			"plugin that was not run, because any name may exist. In a template, a name that a placeholder could " +
			"declare is not reported.",
		Fix: "Corrects a name that differs only in case or separators, or by a known rename. A plural or a typo " +
			"needs `--unsafe-fixes`.",
	},
}
