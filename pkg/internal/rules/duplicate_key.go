package rules

import "github.com/invcheck/invcheck/pkg/internal/inventory"

var duplicateKey = &Rule{
	Name: inventory.RuleDuplicateKey,
	Doc: Doc{
		Summary: "A YAML mapping has a key twice, and the last replaces the first.",
		Why: "The two values are not merged: a second `web:` drops every host of the first. Ansible warns of it in YAML, and " +
			"not at all in JSON. It is an error if hosts or groups are lost or `duplicate_dict_key` is `error`, and otherwise " +
			"a warning.",
		Wrong: `-- inventory/hosts.yml --
web:
  hosts:
    web1:
web:
  hosts:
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
		Limits: "Overriding a key that `<<` brings in is not reported, although Ansible warns of that too.",
	},
}
