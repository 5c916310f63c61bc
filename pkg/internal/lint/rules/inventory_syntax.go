package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var inventorySyntax = &Rule{
	Name: inventory.RuleSyntax,
	Doc: Doc{
		Summary: "Ansible rejects a line or a key of an inventory.",
		Why: "Ansible stops reading a file at the first mistake, keeps what it has read so far, warns, and " +
			"continues. Examples are a misspelt section suffix, a word that is not `key=value`, a byte order mark in " +
			"INI, YAML that does not parse, `hosts` as a list, and a name such as `no` or `010` that YAML does not " +
			"read as text. Each is an error.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1

[production:chidren]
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
		Limits: "In a file that is not valid YAML or TOML, only the first mistake is found.",
		Fix: "Removes a byte order mark and the padding of a header, turns a `;` comment into a `#` comment and a " +
			"list of plain names into a mapping, and puts a name in quotes. A guess, such as the suffix that was " +
			"meant, needs `--unsafe-fixes`.",
	},
}
