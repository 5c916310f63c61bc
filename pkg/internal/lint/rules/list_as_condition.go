package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

var listAsCondition = &Rule{
	Name: "list-as-condition",
	Doc: Doc{
		Summary: "A condition evaluates to a group's list of hosts.",
		Why: "Up to ansible-core 2.18, `when: groups['web']` is true if the group has hosts. Since 2.19 a condition " +
			"must be a boolean, and the task fails.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: all
  tasks:
    - command: reload
      when: groups['web']
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
-- site.yml --
- hosts: all
  tasks:
    - command: reload
      when: groups['web'] | length > 0
`,
		Limits: "Nothing is reported for releases up to 2.18, or with `allow_broken_conditionals`. The rule does " +
			"not see a list that comes through a variable.",
	},
	run: func(p *pass) {
		if p.Config.TruthyConditions {
			return
		}
		for _, name := range p.Code.Groups.Names {
			uses := lists.Keep(p.Code.Groups.Of(name), func(use *playbook.Use) bool { return use.AsCondition })
			if len(uses) > 0 {
				p.reportName(diag.Finding{
					Grounds: aboutCode(diag.Likely), Span: uses[0].Span, Name: name, Related: placesOf(uses),
					Message: fmt.Sprintf("groups['%s'] is a list, but a condition must be a boolean", name),
					Details: lines("the task fails on ansible-core %s; "+
						"add | length > 0, or set ansible_core if you run 2.18 or older", p.Config.Release),
				})
			}
		}
	},
}
