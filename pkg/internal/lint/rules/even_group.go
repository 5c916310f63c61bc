package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var evenGroup = &Rule{
	Name: "even-group",
	Doc: Doc{
		Summary: "A group that needs an odd number of hosts has an even number.",
		Why: "A quorum of four survives no more failures than a quorum of three, and Kubespray rejects an even " +
			"number of etcd hosts. The groups come from `odd_sized_groups` in the profile or the settings.",
		Wrong: `-- .invcheck.yml --
version: 1
odd_sized_groups: [zookeeper]
-- inventory/hosts.ini --
[zookeeper]
zk[1:2]
`,
		Right: `-- .invcheck.yml --
version: 1
odd_sized_groups: [zookeeper]
-- inventory/hosts.ini --
[zookeeper]
zk[1:3]
`,
		Limits: "An empty group, and an inventory with a script or plugin, are not checked.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			for _, group := range p.Profile.OddSized {
				hosts := inv.HostsOf(group.Name)
				n := len(hosts)
				if n == 0 || n%2 == 1 || !inv.IsComplete() {
					continue
				}
				if slices.ContainsFunc(hosts, p.Exempt(inv, group.Unless)) {
					continue
				}
				p.report(diag.Finding{
					Grounds:     diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
					Inventories: inventoryNames(inv),
					Span:        inv.Group(group.Name).Place(), Name: group.Name,
					Message: fmt.Sprintf("group %q has %d hosts, and needs an odd number", group.Name, n),
					Details: lines("a quorum of %d survives no more failures than one of %d", n, n-1),
				})
			}
		}
	},
}
