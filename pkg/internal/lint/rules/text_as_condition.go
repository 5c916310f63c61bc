package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var textAsCondition = &Rule{
	Name: "text-as-condition",
	Doc: Doc{
		Summary: "A condition gets text from the inventory or `-e` where it needs a boolean.",
		Why: "In an INI file and in `-e name=value`, `false` is text. Up to ansible-core 2.18, and always under " +
			"`not`, such text counts as true. From 2.19 on, a condition whose result is text fails.",
		Wrong: `-- inventory/hosts.ini --
[db]
db1 wipe_data=false
-- site.yml --
- hosts: db
  tasks:
    - command: wipe
      when: wipe_data
`,
		Right: `-- inventory/hosts.ini --
[db]
db1 wipe_data=False
-- site.yml --
- hosts: db
  tasks:
    - command: wipe
      when: wipe_data
`,
		Limits: valueLimits + " Only `when` and `that` are checked. Text that does not look like a boolean is " +
			"reported only if it replaces a boolean default. The failure is an error only if you or the project " +
			"chose the release. With `allow_broken_conditionals`, conditions behave as in 2.18.",
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.TextResult, flow.TextTakenAsTrue) {
			inv := failure.Play.Run().Inventory
			f := p.blameFinding(failure, weightTextCondition)
			f.Message = fmt.Sprintf("%s passes text to a condition, which needs a boolean", f.Name)
			f.Details = lines("the task fails on ansible-core %s; older releases take any text as true",
				inv.Config.Release)
			if failure.Fault == flow.TextTakenAsTrue {
				f.Details = lines("the condition takes any text as true")
				f.Related[0].Message = "tested here"
			}
			if failure.Fault == flow.TextTakenAsTrue ||
				p.Workspace.ReleaseAt(inv.StartDir).Origin == project.FromDefault {
				f.Certainty = min(f.Certainty, diag.Likely)
			}
			const advice = "write True or False without quotes, use JSON with -e, or add | bool to the condition"
			f.Details = append(f.Details, advice)
			p.report(f)
		}
	},
}
