package rules

import (
	"fmt"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

var brokenImport = &Rule{
	Name: "broken-import",
	Doc: Doc{
		Summary: "`import_playbook` names a file that is not there, or playbooks import each other in a circle.",
		Why: "Ansible refuses the whole playbook. This is an error. It is a warning if the playbook is one of many that were only " +
			"found, and no file has a name like the missing one.",
		Wrong: `-- inventory/hosts.ini --
web1
-- site.yml --
- import_playbook: web.yaml
-- web.yml --
- hosts: all
`,
		Right: `-- inventory/hosts.ini --
web1
-- site.yml --
- import_playbook: web.yml
-- web.yml --
- hosts: all
`,
		Limits: "A templated name, a collection that is not installed, and a folder that is missing or empty, as a submodule is " +
			"before its checkout, are listed as unchecked instead.",
	},
	run: func(p *pass) {
		for _, program := range p.Programs {
			for _, broken := range program.Broken {
				target := broken.Target.Source
				f := diag.Finding{
					Severity: diag.Error, Span: broken.Target.Span(), Name: target,
					Message: fmt.Sprintf("the imported playbook %q is not there", target), Details: lines("Ansible refuses the whole playbook"),
				}
				if broken.Cycle {
					f.Message = fmt.Sprintf("importing %q goes round in a circle", target)
				} else if near := project.NearPath(p.Tree(), broken.Path); near != "" && near != f.Span.Path() {
					f.Suggestion = source.Rel(filepath.Dir(f.Span.Path()), near)
					f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
				}
				if !broken.Cycle && f.Suggestion == "" && p.workspace.Evidence(program.Path) == diag.Aside && !p.isNamed(program) {
					soften(&f, "nothing names this playbook, and the file may be installed or generated")
				}
				p.report(f)
			}
		}
	},
}
