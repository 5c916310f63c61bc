package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var misspeltPath = &Rule{
	Name: "misspelt-path",
	Doc: Doc{
		Summary: "A command names an inventory or a playbook that does not exist, but a look-alike does.",
		Why: "Ansible rejects a missing playbook. For a missing inventory it only warns, skips the plays, and exits " +
			"0. It is an error, or a warning if another program runs first and may create the file.",
		Wrong: `-- hosts.ini --
web1
-- site.yml --
- hosts: all
-- deploy.sh --
ansible-playbook -i hsots.ini site.yml
`,
		Right: `-- hosts.ini --
web1
-- site.yml --
- hosts: all
-- deploy.sh --
ansible-playbook -i hosts.ini site.yml
`,
		Limits: "A missing file is not reported if git ignores it, if another line may write it, " +
			"or if its only look-alike is a sample to copy.",
	},
	run: func(p *pass) {
		for _, call := range p.Calls {
			for _, path := range call.Misspelt {
				f := diag.Finding{
					Grounds: diag.Grounds{Certainty: diag.Certain, Evidence: call.Evidence},
					Span:    path.Word.Span(), Name: path.Name, Suggestion: path.Suggestion,
				}
				kind := "inventory"
				f.Details = lines("Ansible only warns, and continues without its hosts")
				if path.IsPlaybook {
					kind = "playbook"
					f.Details = lines("Ansible does not start")
				}
				if path.MayBeMade {
					f.Certainty = diag.Likely
					f.Details = append(f.Details, "this is not certain: a program that runs first may create it")
				}
				f.Message = fmt.Sprintf("the %s %q does not exist; did you mean %q?", kind, path.Name, path.Suggestion)
				p.reportPlace(f)
			}
		}
	},
}
