package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var misplacedKey = &Rule{
	Name: inventory.RuleMisplacedKey,
	Doc: Doc{
		Summary: "A key of an inventory is misspelt or at the wrong depth, so Ansible skips or misreads it.",
		Why: "A YAML or TOML group holds only `hosts`, `children` and `vars`. Ansible skips any other key, and says nothing if " +
			"its value is empty, as a host's usually is. A `children` that is indented too far or too little becomes a host, " +
			"a variable or a group, and an INI host under `:vars` becomes a variable. It is certain where hosts or groups " +
			"are lost, and likely where only variables are.",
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
		Limits: "Whether a key was meant as a host, a group or a variable is told from its value. A host that is indented under " +
			"another host is read as a variable, and not reported.",
		Fix: "With `--unsafe-fixes`, corrects a misspelt key.",
	},
}
