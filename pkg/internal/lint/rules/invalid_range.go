package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var invalidRange = &Rule{
	Name: inventory.RuleInvalidRange,
	Doc: Doc{
		Summary: "A range of hosts is malformed, runs backwards, or is too large.",
		Why: "Any `[` in a host's name starts a range, `[start:end]` or `[start:end:step]`. Ansible fails the file on `[1-3]` " +
			"or `[01:100]`, and makes no host at all of `[3:1]`, without a word. Each is certain.",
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
		Limits: "The ranges of one inventory may stand for 2,000,000 hosts, unless `INVCHECK_SIZE_FACTOR` raises that. Ansible has no such limit.",
		Fix:    "With `--unsafe-fixes`, turns a range round, or puts a colon for its dash.",
	},
}
