package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var groupOverlap = &Rule{
	Name: "group-overlap",
	Doc: Doc{
		Summary: "A host is in two groups that must not overlap.",
		Why: "The plays of both groups run on the host, and undo or block each other. The groups come from " +
			"`exclusive_groups` in the settings or a profile, such as `server` and `agent` in the k3s profile.",
		Wrong: `-- .invcheck.yml --
version: 1
exclusive_groups:
  - groups: [primary, replica]
    reason: a replica cannot follow itself
-- inventory/hosts.ini --
[primary]
db1
[replica]
db[1:2]
`,
		Right: `-- .invcheck.yml --
version: 1
exclusive_groups:
  - groups: [primary, replica]
    reason: a replica cannot follow itself
-- inventory/hosts.ini --
[primary]
db1
[replica]
db2
`,
		Limits: "Only names are compared, so one machine under two names is not detected. Groups that a run creates " +
			"are not checked.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			for _, exclusive := range p.Profile.Exclusive {
				for i, first := range exclusive.Groups {
					for _, second := range exclusive.Groups[i+1:] {
						p.checkOverlap(inv, first, second, exclusive.Reason)
					}
				}
			}
		}
	},
}

func (p *pass) checkOverlap(inv *project.Inventory, first, second, reason string) {
	inFirst, _ := inv.GroupHosts(first)
	inSecond, _ := inv.GroupHosts(second)
	shared := lists.Keep(inSecond, bitset.Of(inFirst...).Has)
	if len(shared) == 0 {
		return
	}
	names := lists.Map(shared, inv.HostName)
	p.reportPlace(diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
		Span:    joinPlace(inv, second, shared[0]), Name: names[0], Inventories: inventoryNames(inv),
		Message: fmt.Sprintf("%s %s in both %q and %q",
			diag.List(names), diag.Agree(len(names), "is", "are"), first, second),
		Details: []string{reason},
		Related: []diag.Related{{Span: joinPlace(inv, first, shared[0]), Message: "in " + first}},
	})
}

// joinPlace returns where a host is added to a group or to one of its descendants.
func joinPlace(inv *project.Inventory, group string, h inventory.HostID) source.Span {
	direct := inv.DirectGroups(h)
	isUnder := func(g *inventory.Group) bool { return inventory.IsDescendant(g, inv.Group(group)) }
	if i := slices.IndexFunc(direct, isUnder); i >= 0 {
		return inv.MemberPlace(direct[i], h)
	}
	return inv.HostPlace(h)
}
