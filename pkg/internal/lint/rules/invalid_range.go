package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var invalidRange = &Rule{
	Name: inventory.RuleInvalidRange,
	Doc: Doc{
		Summary: "A range of hosts is malformed, runs backwards, or is too large.",
		Why: "Any `[` in a host name starts a range, `[start:end]` or `[start:end:step]`. Ansible rejects the file " +
			"for `[1-3]` or `[01:100]`, and silently creates no hosts for `[3:1]`. Each is an error.",
		Wrong: `-- inventory/hosts.ini --
[web]
web0
web[3:1]
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.ini --
[web]
web0
web[1:3]
-- site.yml --
- hosts: web
`,
		Limits: "The ranges of one inventory may expand to 2,000,000 hosts, unless `INVCHECK_SIZE_FACTOR` raises " +
			"that. Ansible has no such limit.",
		Fix: "With `--unsafe-fixes`, reverses a range, or replaces its dash with a colon.",
	},
}
