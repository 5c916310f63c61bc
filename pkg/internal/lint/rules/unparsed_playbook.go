package rules

import (
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var unparsedPlaybook = &Rule{
	Name: "unparsed-playbook",
	Doc: Doc{
		Summary: "A playbook is not valid YAML.",
		Why: "Ansible rejects it, and none of its names can be checked. It is an error if another playbook imports " +
			"it or you name the run. Otherwise it may be unused or a template, so it is a warning.",
		Wrong: `-- inventory/hosts.ini --
web1
-- site.yml --
- hosts: {{ target }}
`,
		Right: `-- inventory/hosts.ini --
web1
-- site.yml --
- hosts: "{{ target }}"
`,
		Limits: "A task or variables file that does not parse is listed as not checked.",
	},
	run: func(p *pass) {
		for _, program := range p.Programs {
			for i, file := range program.Playbooks {
				if file.Syntax == nil || file.Syntax.Limit {
					continue
				}
				f := diag.Finding{
					Grounds: diag.Grounds{Certainty: diag.CertainIfRun, Evidence: p.EvidenceOf(program)},
					Span:    file.Syntax.Span,
					Name:    filepath.Base(file.Path),
					Message: "the playbook does not parse: " + file.Syntax.Message,
				}
				if i > 0 {
					f.Certainty = diag.Certain
				}
				p.report(f)
			}
		}
	},
}
