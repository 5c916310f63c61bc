package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var wrongType = &Rule{
	Name: "wrong-type",
	Doc: Doc{
		Summary: "A value from the inventory or `-e` has a type that the task cannot use.",
		Why: "`loop` needs a list and `with_dict` a mapping, even in a task that would be skipped. " +
			"The `version` test cannot compare an empty value, nor `v1.2` with `1.2`.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 packages=nginx,curl
-- site.yml --
- hosts: web
  tasks:
    - package: name={{ item }}
      loop: "{{ packages }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 packages="['nginx', 'curl']"
-- site.yml --
- hosts: web
  tasks:
    - package: name={{ item }}
      loop: "{{ packages }}"
`,
		Limits: valueLimits + " The types that other filters and modules need are not checked.",
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.NotAList, flow.NotAMapping, flow.BadVersion) {
			f := p.blameFinding(failure, weightOtherFailure)
			switch failure.Fault {
			case flow.NotAList:
				f.Message = fmt.Sprintf("%s passes %s to a loop, which needs a list", f.Name, failure.Found)
			case flow.NotAMapping:
				f.Message = fmt.Sprintf("%s passes %s to with_dict, which needs a mapping", f.Name, failure.Found)
			default:
				f.Message = fmt.Sprintf("the value of %s cannot be compared with another version", f.Name)
				f.Details = lines("one of them is empty, or has a letter where the other has a number, " +
					"as in v1.2 and 1.2")
			}
			f.Details = append(f.Details, p.stopsAt(failure))
			p.report(f)
		}
	},
}
