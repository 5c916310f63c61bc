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
		Summary: "A group's list of hosts is the result of a condition.",
		Why: "Up to ansible-core 2.18, `when: groups['web']` is true if the group has hosts. " +
			"From 2.19 on a condition must give a boolean, and the task fails.",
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
		Limits: "It is silent for a release up to 2.18. It does not see a list that comes through a variable, " +
			"nor the setting `allow_broken_conditionals`.",
	},
	run: func(p *pass) {
		if p.Config.Release.TakesTruthyConditions() {
			return
		}
		for _, name := range p.Code.Groups.Names {
			if uses := lists.Keep(p.Code.Groups.Of(name), func(use *playbook.Use) bool { return use.AsCondition }); len(uses) > 0 {
				p.reportName(diag.Finding{
					Grounds: aboutCode(diag.Likely), Span: uses[0].Span, Name: name, Related: placesOf(uses),
					Message: fmt.Sprintf("groups['%s'] is a list, and a condition must give a boolean", name),
					Details: lines("the task fails on ansible-core %s; add | length > 0, or set ansible_core if you run 2.18 or older", p.Config.Release),
				})
			}
		}
	},
}
