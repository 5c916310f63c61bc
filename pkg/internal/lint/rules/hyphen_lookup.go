package rules

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var hyphenLookup = &Rule{
	Name: "hyphen-lookup",
	Doc: Doc{
		Summary: "A name with a hyphen is looked up as `groups.my-group` or `hostvars.my-host`.",
		Why:     "Jinja reads that as `groups.my` minus `group`, and the task fails on an undefined variable.",
		Wrong: `-- ansible.cfg --
[defaults]
force_valid_group_names = ignore
-- inventory/hosts.ini --
[web-eu]
web1
-- site.yml --
- hosts: web-eu
  tasks:
    - debug: msg="{{ groups.web-eu }}"
`,
		Right: `-- ansible.cfg --
[defaults]
force_valid_group_names = ignore
-- inventory/hosts.ini --
[web-eu]
web1
-- site.yml --
- hosts: web-eu
  tasks:
    - debug: msg="{{ groups['web-eu'] }}"
`,
		Limits: "If the inventory spells the group with an underscore, the finding is a `group-mismatch`.",
		Fix:    "With `--unsafe-fixes`, writes the lookup with brackets.",
	},
	run: func(p *pass) {
		p.checkHyphens("groups", p.Code.Groups)
		p.checkHyphens("hostvars", p.Code.Hosts)
	},
}

func (p *pass) checkHyphens(variable string, named names.Uses) {
	for _, name := range named.Names {
		uses := lists.Keep(named.Of(name), func(use *playbook.Use) bool {
			return use.Attribute && strings.Contains(name, "-")
		})
		if len(uses) == 0 || p.IsMisspelt(name) {
			continue
		}
		p.report(diag.Finding{
			Grounds: aboutCode(diag.Likely),
			Span:    uses[0].Span,
			Name:    name,
			Related: placesOf(uses),
			Fix:     rewrite.InCode(uses, name).Fix,
			Message: fmt.Sprintf("Jinja reads %s.%s as a subtraction", variable, name),
			Details: lines("write %s['%s']", variable, name),
		})
	}
}
