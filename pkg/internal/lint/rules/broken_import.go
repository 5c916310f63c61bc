package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var brokenImport = &Rule{
	Name: "broken-import",
	Doc: Doc{
		Summary: "`import_playbook` or `import_tasks` names a file that does not exist, or playbooks import each " +
			"other in a cycle.",
		Why: "Ansible rejects the whole playbook. This is an error if the playbook is in the folder that Ansible " +
			"runs from or in `playbooks`, or if a file has a similar name. A playbook deeper in the tree may be " +
			"unused, so there it is a warning unless you name the run.",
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
		Limits: "A templated name is listed as not checked. So is a path that git ignores, or that is in a submodule " +
			"that is not checked out or a collection that is not installed. It is a note if a script or the " +
			"documentation mentions the missing folder.",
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
		Grounds: diag.Grounds{Certainty: diag.Certain, Evidence: p.EvidenceOf(program)},
		Span:    broken.Target.Span(),
		Name:    target,
		Message: fmt.Sprintf("the imported playbook %q does not exist", target),
		Details: lines("Ansible rejects the whole playbook"),
	}
	if broken.Cycle {
		f.Message = fmt.Sprintf("importing %q creates an import cycle", target)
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
		Grounds: diag.Grounds{Certainty: diag.Certain, Evidence: p.EvidenceOf(program)},
		Span:    missing.Target.Span(),
		Name:    target,
		Message: fmt.Sprintf("the imported tasks %q do not exist", target),
		Details: lines("Ansible rejects the whole playbook"),
	}
	isEntryPoint := missing.Step.Task.Kind == playbook.ImportRole
	if isEntryPoint {
		f.Message = fmt.Sprintf("the role has no tasks file %q", target)
	}
	if isEntryPoint || !p.suggestPath(&f, missing.Path) {
		if f.Doubt = p.folderDoubt(missing.Path); f.Doubt.Exists() || !p.runsInPlace(program) {
			f.Certainty = diag.CertainIfRun
		}
	}
	if missing.Step.IsUnderInclude() {
		f.Certainty = diag.Likely
		f.Details = lines("the run fails when a host reaches the enclosing include")
	}
	return f
}
