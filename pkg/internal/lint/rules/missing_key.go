package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var missingKey = &Rule{
	Name: "missing-key",
	Doc: Doc{
		Summary: "A value from the inventory or `-e` is not a key of the table that it indexes, or lacks a key that " +
			"a task reads.",
		Why: "The task fails on an undefined value. A version that the table of checksums does not list is the " +
			"common case. Another is a mapping that replaces a role's default and leaves out one of its keys.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 app_version=v2.4.1
-- site.yml --
- hosts: web
  vars:
    checksums: {2.4.1: 9f2c, 2.3.7: 41ab}
  tasks:
    - debug: msg="{{ checksums[app_version] }}"
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 app_version=2.4.1
-- site.yml --
- hosts: web
  vars:
    checksums: {2.4.1: 9f2c, 2.3.7: 41ab}
  tasks:
    - debug: msg="{{ checksums[app_version] }}"
`,
		Limits: valueLimits,
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.MissingKey) {
			f := p.blameFinding(failure, weightOtherFailure)
			f.Message = fmt.Sprintf("with this value of %s, a task looks up a key that does not exist", f.Name)
			if failure.Name != "" {
				f.Message = fmt.Sprintf("with this value of %s, a task reads the key %q, which does not exist",
					f.Name, failure.Name)
			}
			suggestNearest(&f, failure)
			f.Details = append(f.Details, p.stopsAt(failure))
			p.report(f)
		}
	},
}
