package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var ignoredSource = &Rule{
	Name: inventory.RuleIgnoredSource,
	Doc: Doc{
		Summary: "An inventory file lies in an inventory folder under a name that Ansible skips.",
		Why: "Ansible passes over some endings in a folder without a word: `.cfg` and `.txt` by default, and up to " +
			"ansible-core 2.18 also `.ini`. It is likely if the file has hosts that no other source has, and certain if " +
			"nothing else in its folder is read. It is only possible if no host is lost, or if `inventory_ignore_patterns` is the " +
			"cause.",
		Wrong: `-- ansible.cfg --
[defaults]
inventory = inventory
-- inventory/hosts.ini --
[web]
web1
-- inventory/more.cfg --
[web]
web2
-- site.yml --
- hosts: web
`,
		Right: `-- ansible.cfg --
[defaults]
inventory = inventory
-- inventory/hosts.ini --
[web]
web1
-- inventory/more.ini --
[web]
web2
-- site.yml --
- hosts: web
`,
		Limits: "Backups and documents, such as `.bak`, `.orig` and `.md`, are not reported. The release is that of " +
			"`--ansible-core`, the settings or the project's pin, and else the newest.",
	},
}
