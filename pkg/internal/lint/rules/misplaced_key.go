package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var misplacedKey = &Rule{
	Name: inventory.RuleMisplacedKey,
	Doc: Doc{
		Summary: "A key of an inventory is misspelt or at the wrong depth, so Ansible skips or misreads it.",
		Why: "A YAML or TOML group holds only `hosts`, `children` and `vars`. Ansible skips any other key, and does " +
			"so silently if its value is empty, as a host's usually is. A `children` key with the wrong indentation " +
			"becomes a host, a variable or a group, and an INI host under `:vars` becomes a variable. It is an error " +
			"if hosts or groups are lost, and a warning if only variables are.",
		Wrong: `-- inventory/hosts.yml --
web:
  hosts:
    web1:
  web2:
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.yml --
web:
  hosts:
    web1:
    web2:
-- site.yml --
- hosts: web
`,
		Limits: "A key's value decides whether it was meant as a host, a group or a variable. A host that is " +
			"indented under another host is a warning if its name has that host's domain or differs from it only " +
			"in digits. With another name it may be a variable.",
		Fix: "With `--unsafe-fixes`, corrects a misspelt key.",
	},
}
