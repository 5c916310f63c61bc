package rules

import (
	"fmt"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

var invalidHostName = &Rule{
	Name: "invalid-host-name",
	Doc: Doc{
		Summary: "A host has a name that the project does not allow in its group.",
		Why: "Kubespray names each node after its host, and Kubernetes accepts only lower-case letters, digits, " +
			"hyphens and dots. The patterns come from `host_names` in the profile or the settings.",
		Wrong: `-- .invcheck.yml --
version: 1
host_names:
  - {groups: [nodes], pattern: '[a-z0-9.-]+', reason: a node is named after its host}
-- inventory/hosts.ini --
[nodes]
Worker_1
`,
		Right: `-- .invcheck.yml --
version: 1
host_names:
  - {groups: [nodes], pattern: '[a-z0-9.-]+', reason: a node is named after its host}
-- inventory/hosts.ini --
[nodes]
worker-1
`,
		Limits: "Inventory templates are not checked. In each inventory, the 100th and later findings are merged " +
			"into one.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, rule := range p.Profile.HostNames {
				if !s.Template {
					p.checkHostNames(s, rule)
				}
			}
		}
	},
}

func (p *pass) checkHostNames(s *names.Scope, rule settings.HostNameRule) {
	const maxFindings = 100
	var seen flow.Hosts
	exempt := sync.OnceValue(func() func(inventory.HostID) bool { return p.Exempt(s.Inventory, rule.Unless) })
	reported := map[source.Span]bool{} // The hosts of a range share one place.
	for _, group := range rule.Groups {
		for _, h := range s.HostsOf(group) {
			if seen.Has(h) {
				continue
			}
			seen.Add(h)
			name, at := s.HostName(h), s.HostPlace(h)
			if rule.Pattern.MatchString(name) || reported[at] {
				continue
			}
			if s.HasFaultAbout(name) || s.Group(name) != nil || exempt()(h) {
				continue
			}
			reported[at] = true
			f := about(s, diag.Likely)
			f.Span = at
			f.Name = name
			f.Details = []string{rule.Reason}
			f.Message = fmt.Sprintf("host name %q is not allowed in group %q", name, group)
			if plain := strings.ReplaceAll(strings.ToLower(name), "_", "-"); rule.Pattern.MatchString(plain) {
				f.Suggestion = plain
				f.Details = append(f.Details, "write "+plain)
			}
			if len(reported) >= maxFindings {
				f.Cause = fmt.Sprint(p.rule.Name, " ", s.Name, " ", rule.Pattern)
			}
			p.report(f)
		}
	}
}
