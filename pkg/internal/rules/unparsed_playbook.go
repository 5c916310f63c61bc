package rules

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
)

var unparsedPlaybook = &Rule{
	Name: "unparsed-playbook",
	Doc: Doc{
		Summary: "A playbook is not valid YAML.",
		Why: "Ansible refuses it, and none of its names can be checked. It is an error if you named the playbook or another " +
			"imports it, and a warning if it was only found.",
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
		for _, pair := range p.Pairs {
			for i, file := range pair.Program.Playbooks {
				if file.Syntax == nil || file.Syntax.Limit {
					continue
				}
				f := diag.Finding{
					Severity: diag.Warning, Span: file.Syntax.Span, Name: filepath.Base(file.Path),
					Message: "the playbook does not parse: " + file.Syntax.Message,
				}
				if i > 0 || pair.Evidence == diag.Named || slices.Contains(p.workspace.Given, file.Path) {
					f.Severity = diag.Error
				}
				p.report(f)
			}
		}
	},
}
