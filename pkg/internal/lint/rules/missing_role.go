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
		Summary: "A play names a role by a path that does not exist.",
		Why: "Ansible rejects the whole playbook. It is an error if a role next to that path has a similar name or " +
			"you name the run, and otherwise a warning. Under an include, the run fails only when a host reaches it, " +
			"which is a warning.",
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
		Limits: "A role that is named without a path may be installed elsewhere, and is listed as not checked. A " +
			"path that git ignores, or that is in a submodule that is not checked out, is a note.",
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
		Grounds: diag.Grounds{Certainty: diag.CertainIfRun, Evidence: p.EvidenceOf(program)},
		Span:    broken.Target.Span(),
		Name:    target,
		Message: fmt.Sprintf("the role %q does not exist", target),
		Details: lines("Ansible rejects the whole playbook"),
	}
	if matches := similar.NewIndex(broken.Beside, nil).Find(target); len(matches) > 0 {
		f.Certainty = diag.Certain
		f.Suggestion = matches[0].Name
		f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	}
	if broken.Dynamic {
		f.Certainty = diag.Likely
		f.Details = lines("the run fails when a host reaches this include")
	}
	if f.Suggestion == "" && p.Workspace.MayAppear(broken.Path) {
		f.Certainty = diag.Likely
		f.Doubt = diag.UnreadSource.Because("it may be installed there")
	} else if doubt := p.folderDoubt(broken.Path); doubt.Exists() && len(broken.Beside) == 0 {
		f.Certainty = diag.Likely
		f.Doubt = doubt
	}
	return f
}
