package rules

import (
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var unparsedPlaybook = &Rule{
	Name: "unparsed-playbook",
	Doc: Doc{
		Summary: "A playbook is not valid YAML.",
		Why: "Ansible refuses it, and none of its names can be checked. That is certain if another playbook imports it. Otherwise it " +
			"may be a leftover or a template, so it is certain only for the run.",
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
		Limits: "A file of tasks or variables that does not parse is listed as unchecked instead.",
	},
	run: func(p *pass) {
		for _, program := range p.Programs {
			for i, file := range program.Playbooks {
				if file.Syntax == nil || file.Syntax.Limit {
					continue
				}
				f := diag.Finding{
					Grounds: diag.Grounds{Certainty: diag.CertainIfRun, Evidence: p.EvidenceOf(program)}, Span: file.Syntax.Span, Name: filepath.Base(file.Path),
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
