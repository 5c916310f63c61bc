package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var brokenImport = &Rule{
	Name: "broken-import",
	Doc: Doc{
		Summary: "`import_playbook` or `import_tasks` names a file that is not there, or playbooks import each other in a circle.",
		Why: "Ansible refuses the whole playbook. That is certain if the playbook lies where Ansible is run from or in `playbooks`, " +
			"or if a file has a name like the missing one. A playbook deeper in the tree may be a leftover, so there it is certain " +
			"only for the run.",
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
		Limits: "A templated name is listed as unchecked instead. So is a path that git ignores, in a submodule that is not " +
			"checked out, or in a collection that is not installed. If a script or the manual has the name of the missing folder, it is a note.",
	},
	run: func(p *pass) {
		for _, program := range p.Programs {
			for _, broken := range program.Broken {
				p.report(p.brokenImport(program, broken))
			}
		}
		for program, missing := range p.missingFiles {
			if missing.Step != nil {
				p.reportPlace(p.missingTasks(program, missing))
			}
		}
	},
}

func (p *pass) brokenImport(program *playbook.Program, broken playbook.BrokenImport) diag.Finding {
	target := broken.Target.Source
	f := diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Certain, Evidence: p.EvidenceOf(program)}, Span: broken.Target.Span(), Name: target,
		Message: fmt.Sprintf("the imported playbook %q is not there", target), Details: lines("Ansible refuses the whole playbook"),
	}
	if broken.Cycle {
		f.Message = fmt.Sprintf("importing %q goes round in a circle", target)
	} else if !p.suggestPath(&f, broken.Path) {
		if f.Doubt = p.folderDoubt(broken.Path); f.Doubt.Exists() || !p.runsInPlace(program) {
			f.Certainty = diag.CertainIfRun
		}
	}
	return f
}

func (p *pass) missingTasks(program *playbook.Program, missing playbook.MissingFile) diag.Finding {
	target := missing.Target.Source
	f := diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Certain, Evidence: p.EvidenceOf(program)}, Span: missing.Target.Span(), Name: target,
		Message: fmt.Sprintf("the imported tasks %q are not there", target), Details: lines("Ansible refuses the whole playbook"),
	}
	if !p.suggestPath(&f, missing.Path) {
		if f.Doubt = p.folderDoubt(missing.Path); f.Doubt.Exists() || !p.runsInPlace(program) {
			f.Certainty = diag.CertainIfRun
		}
	}
	if missing.Step.IsUnderInclude() {
		f.Certainty, f.Details = diag.Likely, lines("the run fails when a host gets to the include around it")
	}
	return f
}
