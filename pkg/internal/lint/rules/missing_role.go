package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

var missingRole = &Rule{
	Name: "missing-role",
	Doc: Doc{
		Summary: "A role is given by a path, and nothing is there.",
		Why: "Ansible refuses the whole playbook, or under an include fails when a host gets there. It is certain if a role " +
			"beside that path has a name like it.",
		Wrong: `-- inventory/hosts.ini --
web1
-- roles/web/tasks/main.yml --
- ping:
-- site.yml --
- hosts: all
  roles: [roles/wbe]
`,
		Right: `-- inventory/hosts.ini --
web1
-- roles/web/tasks/main.yml --
- ping:
-- site.yml --
- hosts: all
  roles: [roles/web]
`,
		Limits: "A role that is given by its name may be installed elsewhere, and is listed as unchecked instead. " +
			"A path that git ignores, or in a submodule that is not checked out, gives a note.",
	},
	run: func(p *pass) {
		for _, program := range p.Programs {
			for _, slot := range program.Plays {
				for _, broken := range program.Body(slot.Play).BrokenRoles {
					p.reportName(p.missingRole(program, broken))
				}
			}
		}
	},
}

func (p *pass) missingRole(program *playbook.Program, broken playbook.BrokenRole) diag.Finding {
	target := broken.Target.Source
	f := diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.CertainIfRun, Evidence: p.EvidenceOf(program)}, Span: broken.Target.Span(), Name: target,
		Message: fmt.Sprintf("the role %q is not there", target), Details: lines("Ansible refuses the whole playbook"),
	}
	if matches := similar.NewIndex(broken.Beside, nil).Find(target); len(matches) > 0 {
		f.Certainty, f.Suggestion = diag.Certain, matches[0].Name
		f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	}
	if broken.Dynamic {
		f.Certainty, f.Details = diag.Likely, lines("the run fails when a host gets to this include")
	}
	if f.Suggestion == "" && p.Workspace.MayAppear(broken.Path) {
		f.Certainty, f.Doubt = diag.Likely, diag.UnreadSource.Because("it may be installed there")
	} else if doubt := p.folderDoubt(broken.Path); doubt.Exists() && len(broken.Beside) == 0 {
		f.Certainty, f.Doubt = diag.Likely, doubt
	}
	return f
}
