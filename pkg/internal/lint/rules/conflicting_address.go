package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var conflictingAddress = &Rule{
	Name: inventory.RuleConflictingAddress,
	Doc: Doc{
		Summary: "One host has two addresses or two ports.",
		Why: "A name is one host, however often it is listed. The last `ansible_host` or `ansible_port` wins, and a " +
			"port after the name counts only where the host first appears. If two machines share a name, Ansible " +
			"never reaches one of them. This is a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
192.0.2.50 ansible_port=2201
192.0.2.50 ansible_port=2202
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 ansible_host=192.0.2.50 ansible_port=2201
web2 ansible_host=192.0.2.50 ansible_port=2202
-- site.yml --
- hosts: web
`,
		Limits: "Overriding one host of a range, or overriding a value in `host_vars`, counts as deliberate. A " +
			"conflict between two files is a note if nothing says that their folder is one inventory.",
	},
}
