package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var missingFacts = &Rule{
	Name: "missing-facts",
	Doc: Doc{
		Summary: "A task reads a fact of another host, and no play of the run gathers that host's facts.",
		Why: "`hostvars` has facts only for the hosts that an earlier play or task has gathered them from, so the " +
			"task fails. This often happens with `--limit`, which removes the other hosts from every play.",
		Wrong: `-- inventory/hosts.ini --
[db]
db1
[web]
web1
-- site.yml --
- hosts: web
  tasks:
    - debug: msg="{{ hostvars[groups.db[0]].ansible_fqdn }}"
`,
		Right: `-- inventory/hosts.ini --
[db]
db1
[web]
web1
-- site.yml --
- hosts: db
- hosts: web
  tasks:
    - debug: msg="{{ hostvars[groups.db[0]].ansible_fqdn }}"
`,
		Limits: "Only the common facts of the `setup` module are checked. Nothing is reported if a persistent fact " +
			"cache is set in Ansible's settings or by the script that starts the run, or after a `setup` task with " +
			"`delegate_to`. invcheck cannot see a cache that a tool such as AWX adds; set `ANSIBLE_CACHE_PLUGIN` to " +
			"tell it of one.",
	},
	run: func(p *pass) {
		for _, failure := range p.failuresOf(flow.MissingFact) {
			run := failure.Play.Run()
			f := p.failureFinding(failure)
			f.Span, f.Name = failure.At, failure.Host
			f.Message = fmt.Sprintf("a task reads %s of %s, whose facts the run does not gather",
				failure.Name, failure.Host)
			f.Details = []string{p.stopsAt(failure), "gather them in an earlier play, or set a persistent fact cache"}
			switch {
			case failure.LeftOut:
				f.Message = fmt.Sprintf("the limit leaves out %s, and a task reads its fact %s",
					failure.Host, failure.Name)
				f.Details[1] = fmt.Sprintf("add %s to the limit, or set a persistent fact cache", failure.Host)
				if run.Call != nil && len(run.Call.Limit) > 0 && run.Call.Limit[0].Word.Span().File != nil {
					f.Span = run.Call.Limit[0].Word.Span()
				}
			case !p.isIntended(run) && p.valueFailures().runs[run.Inventory] > 1:
				doubt(&f, diag.GuessedRun.Because("nothing shows that this playbook is run by itself"))
			}
			p.reportPlace(f)
		}
	},
}
