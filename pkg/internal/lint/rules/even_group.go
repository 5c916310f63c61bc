package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

var evenGroup = &Rule{
	Name: "even-group",
	Doc: Doc{
		Summary: "A group that needs an odd number of hosts has an even one.",
		Why: "A quorum of four survives no more failures than one of three, and Kubespray refuses an even number of etcd hosts. " +
			"The groups come from `odd_sized_groups` in the profile or the settings.",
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
		Limits: "An empty group, and an inventory with a script or plugin, are not judged.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, name := range p.Profile.OddSized {
				if n := len(s.HostsOf(name)); n > 0 && n%2 == 0 && s.IsComplete() {
					f := about(s, diag.Likely)
					f.Span, f.Name, f.Message = s.Group(name).Place(), name, fmt.Sprintf("group %q has %d hosts, and needs an odd number", name, n)
					f.Details = lines("a quorum of %d survives no more failures than one of %d", n, n-1)
					p.report(f)
				}
			}
		}
	},
}
