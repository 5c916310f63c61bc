package rules

import "github.com/invcheck/invcheck/pkg/internal/ansible/inventory"

var invalidGroupName = &Rule{
	Name: inventory.RuleInvalidGroupName,
	Doc: Doc{
		Summary: "A group's name starts with a digit, or has a character other than a letter, a digit or `_`.",
		Why: "By default such a name works, but every run warns without saying where, and `groups.my-group` does not " +
			"find it. The severity depends on `force_valid_group_names`. It is a warning under `never`, and under " +
			"`always`, where Ansible renames the group on load and patterns need the new name. It is a note under " +
			"`silently`, and is not reported under `ignore`.",
		Wrong: `-- inventory/hosts.ini --
[eu-staging]
web1
-- site.yml --
- hosts: eu-staging
`,
		Right: `-- inventory/hosts.ini --
[eu_staging]
web1
-- site.yml --
- hosts: eu_staging
`,
		Limits: "There is no fix, since every use must change too: `invcheck rename` does that.",
	},
}
