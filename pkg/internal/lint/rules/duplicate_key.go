package rules

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var duplicateKey = &Rule{
	Name: inventory.RuleDuplicateKey,
	Doc: Doc{
		Summary: "A YAML mapping has a key twice, and the last replaces the first.",
		Why: "The two values are not merged: a second `web:` drops every host of the first. Ansible warns about this " +
			"in YAML, but not in JSON. It is an error if hosts or groups are lost or `duplicate_dict_key` is " +
			"`error`, and otherwise a warning. A second `hosts:` in a play is also a warning. It usually means that " +
			"a dash is missing, and it drops the first play.",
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
		Limits: "Overriding a key that `<<` merges in is not reported, although Ansible warns about that too. In " +
			"playbooks, only `hosts` is checked.",
	},
	run: func(p *pass) {
		for _, file := range p.Files {
			for _, play := range file.Plays {
				for _, duplicate := range play.Overridden {
					p.report(diag.Finding{
						Grounds: aboutCode(diag.Likely), Span: duplicate.Later.Key.Span(), Name: "hosts",
						Message: `this play has a second "hosts" key, which replaces the first`,
						Details: lines("if this is meant to be a separate play, it needs a dash"),
						Related: []diag.Related{
							{Span: duplicate.Earlier.Key.Span(), Message: "for the key that is dropped"},
						},
					})
				}
			}
		}
	},
}
