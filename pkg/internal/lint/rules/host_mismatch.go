package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var hostMismatch = &Rule{
	Name: "host-mismatch",
	Doc: Doc{
		Summary: "Code names a host that is defined nowhere, and that looks like an inventory host or `localhost`.",
		Why: "Ansible knows a host only by its inventory name, so `web1` is not `web1.example.com`. The play is " +
			"skipped, the test is false, or the lookup fails, so this is an error. In `delegate_to` it is a warning: " +
			"the name may resolve, although the task then lacks the host's variables. An unguarded `hostvars` lookup " +
			"of a name with no look-alike is also a warning.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1.example.com
-- site.yml --
- hosts: web1
`,
		Right: `-- inventory/hosts.ini --
[web]
web1.example.com
-- site.yml --
- hosts: web1.example.com
`,
		Limits: "Names that differ in digits alone are not compared. An inventory with a script or plugin may have " +
			"any host.",
		Fix: "With `--unsafe-fixes`, corrects the name.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, m := range s.Mismatches {
				if m.IsHost {
					p.reportName(misspeltHost(s, m))
				}
			}
			for _, name := range s.Code.Hosts.Names {
				uses := lists.Keep(s.Code.Hosts.Of(name), func(use *playbook.Use) bool {
					return use.Kind == playbook.HostLookup && !use.Guarded
				})
				if len(uses) == 0 || !s.IsUnknownHost(name) || s.IsMisspelt(name) {
					continue
				}
				if s.HostStatus(name).Status == names.Unread {
					continue
				}
				f := about(s, diag.Likely)
				f.Evidence = min(s.Evidence, p.EvidenceAt(uses[0].Span.Path()))
				f.Doubt = s.HostDoubt(name)
				f.Span = uses[0].Span
				f.Name = name
				f.Related = placesOf(uses)
				f.Message = fmt.Sprintf("host %q is in no inventory", name)
				f.Details = []string{effectOf(uses[0], name)}
				p.reportName(f)
			}
		}
	},
}

func misspeltHost(s *names.Scope, m *names.Mismatch) diag.Finding {
	isDelegate := func(use *playbook.Use) bool { return use.Kind == playbook.Delegate }
	first := m.Uses[max(slices.IndexFunc(m.Uses, func(use *playbook.Use) bool { return !isDelegate(use) }), 0)]
	f := about(s, diag.Certain)
	f.Evidence = m.Evidence
	f.Span = first.Span
	f.Name = m.Used
	f.Suggestion = m.Right()
	f.Related = placesOf(m.Uses)
	f.Message = "host " + m.String()
	f.Details = []string{effectOf(first, m.Right())}
	f.Take(rewrite.InCode(m.Uses, m.Right()), false)
	if isDelegate(first) && !inventory.IsLocalhost(m.Right()) {
		f.Certainty = diag.Likely
	}
	if m.Unread != "" {
		f.Certainty = diag.Likely
		f.Fix = nil
		f.Details = append(f.Details, "this is not certain: "+m.Unread)
	}
	return f
}
