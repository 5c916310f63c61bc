package rules

import (
	"fmt"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var brokenImport = &Rule{
	Name: "broken-import",
	Doc: Doc{
		Summary: "`import_playbook` names a file that is not there, or playbooks import each other in a circle.",
		Why: "Ansible refuses the whole playbook. That is certain if the playbook lies where Ansible is run from or in `playbooks`, " +
			"or if a file has a name like the missing one. A playbook deeper in the tree may be a leftover, so there it is certain " +
			"only for the run. A file that git ignores is excused.",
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
				p.report(p.brokenImport(program, broken))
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
	near := project.NearPath(p.Tree(), broken.Path)
	switch {
	case broken.Cycle:
		f.Message = fmt.Sprintf("importing %q goes round in a circle", target)
	case p.Workspace.IsGitIgnored(broken.Path):
		f.Excuse = "git ignores the file, so it may be installed or generated"
	case near != "" && near != f.Span.Path():
		f.Suggestion = source.Rel(filepath.Dir(f.Span.Path()), near)
		f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	case !p.Workspace.IsInUsualPlace(program.Path):
		f.Certainty = diag.CertainIfRun
	}
	return f
}
