package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var ignoredSource = &Rule{
	Name: inventory.RuleIgnoredSource,
	Doc: Doc{
		Summary: "A file in an inventory folder has a name that Ansible skips.",
		Why: "Ansible silently skips some extensions in a folder: `.cfg` and `.txt` by default, and also `.ini` up " +
			"to ansible-core 2.18. It is a warning if the file has hosts that no other source has, and an error if " +
			"nothing else in its folder is read. It is a note if no host is lost, or if `inventory_ignore_patterns` " +
			"is the cause.",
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
		Limits: "Backups and documents, such as `.bak`, `.orig` and `.md`, are not reported. The release comes from " +
			"`--ansible-core`, the settings or the version that the project pins. The default is the newest.",
	},
}
