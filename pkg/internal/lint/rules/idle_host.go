package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var idleHost = &Rule{
	Name: "idle-host",
	Doc: Doc{
		Summary: "Only plays on `all` reach a host.",
		Why: "The host gets the common setup but no role of its own, so the run looks fine. It may have been left " +
			"out of its group. This is a note.",
		Wrong: `-- inventory/hosts.ini --
web2
[web]
web1
-- site.yml --
- hosts: all
- hosts: web
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
web2
-- site.yml --
- hosts: all
- hosts: web
`,
		Limits: "A host is not reported if the code names it or its group, or if its group has variables. The limits " +
			"of `unused-group` also apply. An inventory gets at most one finding.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			hosts := p.idleHosts(inv)
			if len(hosts) == 0 {
				continue
			}
			names := lists.Map(hosts, inv.HostName)
			noun := diag.Agree(len(names), "host", "hosts")
			p.reportPlace(diag.Finding{
				Grounds: diag.Grounds{Certainty: diag.Possible, Evidence: inv.Evidence},
				Span:    inv.HostPlace(hosts[0]), Name: names[0], Inventories: inventoryNames(inv),
				Message: fmt.Sprintf("only plays on all reach %s %s", noun, diag.List(names)),
			})
		}
	},
}

func (p *pass) idleHosts(inv *project.Inventory) []inventory.HostID {
	u := p.usageOf(inv)
	if u == nil || !u.hasGeneral {
		return nil
	}
	isUnused := map[*inventory.Group]bool{}
	for _, g := range u.unused {
		isUnused[g] = true
	}
	isUsed := func(g *inventory.Group) bool { return isRealGroup(g) && !isUnused[g] }
	var hosts []inventory.HostID
	for h := range inventory.HostID(inv.HostCount()) {
		if u.targeted.Has(h) || inventory.IsLocalhost(inv.HostName(h)) {
			continue
		}
		if !slices.ContainsFunc(inv.DirectGroups(h), isUsed) {
			hosts = append(hosts, h)
		}
	}
	label := func(h inventory.HostID) string {
		first, _, _ := strings.Cut(inv.HostName(h), ".")
		return first
	}
	isMentioned := p.wordsInCode(lists.Map(hosts, label))
	return slices.DeleteFunc(hosts, func(h inventory.HostID) bool { return isMentioned[label(h)] })
}
