package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var unparsedSource = &Rule{
	Name: inventory.RuleUnparsedSource,
	Doc: Doc{
		Summary: "No plugin of Ansible's can read an inventory source as a whole.",
		Why: "Ansible picks a parser by a file's extension, and reads every file in an inventory folder. YAML under an `.ini` " +
			"name, a stray `README`, an empty subfolder, a dangling link, a script that is not executable or that fails, an " +
			"unknown plugin, a cloud plugin's file with an ending that it refuses and a `constructed` expression that fails all " +
			"give the same warning. The run then goes on without those hosts, unless an `unparsed_is_failed` setting stops it. " +
			"This is certain. For the `.ini` settings of a script, which hold no hosts, it is only likely.",
		Wrong: `-- inventory/hosts.ini --
web:
  hosts:
    web1:
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.yml --
web:
  hosts:
    web1:
-- site.yml --
- hosts: web
`,
		Limits: "A script is judged only with `--run-scripts`. A plugin with a collection's full name is taken to be installed, " +
			"and so is any plugin once `inventory_plugins` or `ANSIBLE_INVENTORY_PLUGINS` is set.",
		Fix: "With `--unsafe-fixes`, renames a file that has the wrong ending, and corrects a plugin's name.",
	},
}
