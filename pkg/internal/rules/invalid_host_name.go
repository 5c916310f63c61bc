package rules

import (
	"fmt"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/settings"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

var invalidHostName = &Rule{
	Name: "invalid-host-name",
	Doc: Doc{
		Summary: "A host has a name that the project refuses for the members of its group.",
		Why: "Kubespray names each node after its host, and Kubernetes takes only lower-case letters, digits, hyphens and dots. " +
			"The patterns come from `host_names` in the profile or the settings. This is a warning.",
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
		Limits: "Templates of inventories are not judged. At most 100 places are reported for one inventory.",
	},
	run: func(p *pass) {
		for _, c := range p.clusters {
			for _, rule := range p.Profile.HostNames {
				if !c.Template {
					c.checkHostNames(rule)
				}
			}
		}
	},
}

func (c *cluster) checkHostNames(rule settings.HostNameRule) {
	const maxPlaces = 100
	var seen flow.Hosts
	reported := map[source.Span]bool{} // The hosts of a range share one place.
	for _, group := range rule.Groups {
		for _, h := range c.hostsOf(group) {
			if seen.Has(h) {
				continue
			}
			seen.Add(h)
			name, at := c.HostName(h), c.HostPlace(h)
			if rule.Pattern.MatchString(name) || reported[at] || c.explained[name] || c.Group(name) != nil || len(reported) == maxPlaces {
				continue
			}
			reported[at] = true
			f := diag.Finding{
				Severity: diag.Warning, Span: at, Name: name, Inventories: c.alone(),
				Message: fmt.Sprintf("host name %q is not allowed in group %q", name, group), Details: []string{rule.Reason},
			}
			if plain := strings.ReplaceAll(strings.ToLower(name), "_", "-"); rule.Pattern.MatchString(plain) {
				f.Suggestion, f.Details = plain, append(f.Details, "write "+plain)
			}
			c.pass.report(f)
		}
	}
}
