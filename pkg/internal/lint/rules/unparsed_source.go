package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var unparsedSource = &Rule{
	Name: inventory.RuleUnparsedSource,
	Doc: Doc{
		Summary: "None of Ansible's plugins can read an inventory source.",
		Why: "Ansible picks a parser by a file's extension, and reads every file in an inventory folder. It gives " +
			"the same warning for YAML in an `.ini` file, a stray `README`, an empty subfolder, a broken link, a " +
			"script that is not executable or that fails, an unknown plugin, a cloud plugin's file with a name that " +
			"the plugin rejects, and a `constructed` expression that fails. The run then continues without those " +
			"hosts, unless an `unparsed_is_failed` setting stops it. This is an error. A script's `.ini` settings " +
			"file holds no hosts, so that is a warning.",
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
		Limits: "A script is checked only with `--run-scripts`. A plugin with a fully qualified collection name is " +
			"assumed to be installed, and so is any plugin if `inventory_plugins` or `ANSIBLE_INVENTORY_PLUGINS` is " +
			"set.",
		Fix: "With `--unsafe-fixes`, renames a file that has the wrong suffix, and corrects a plugin's name.",
	},
}
