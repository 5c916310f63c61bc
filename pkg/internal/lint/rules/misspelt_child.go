package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var misspeltChild = &Rule{
	Name: inventory.RuleMisspeltChild,
	Doc: Doc{
		Summary: "A YAML or TOML child is a new, empty group that looks like one with hosts.",
		Why: "Naming a child creates it, so Ansible accepts any spelling, and the intended hosts never join the " +
			"parent. This is an error.",
		Wrong: `-- inventory/hosts.yml --
workers:
  hosts:
    node1:
cluster:
  children:
    wokrers:
-- site.yml --
- hosts: cluster
`,
		Right: `-- inventory/hosts.yml --
workers:
  hosts:
    node1:
cluster:
  children:
    workers:
-- site.yml --
- hosts: cluster
`,
		Limits: "A child of `all`, a group that is declared with `{}`, and a child whose look-alike is its sibling " +
			"count as deliberate. If the inventory has a source that was not read, or the group has variables files, " +
			"only differences in case or separators and known renames count.",
		Fix: "With `--unsafe-fixes`, corrects the name. That adds hosts to plays that run today.",
	},
}
