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
		Why:     "It gets the common setup and no role of its own, so the run looks fine. It may have been left out of its group.",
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
		Limits: "A host that the code names, or whose group it names or gives variables, is fine. It is silent where `unused-group` is. " +
			"An inventory gets one finding.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			hosts := p.idleHosts(inv)
			if len(hosts) == 0 {
				continue
			}
			names := lists.Map(hosts, inv.HostName)
			p.reportPlace(diag.Finding{
				Grounds: diag.Grounds{Certainty: diag.Possible, Evidence: inv.Evidence},
				Span:    inv.HostPlace(hosts[0]), Name: names[0], Inventories: namesOf(inv),
				Message: fmt.Sprintf("only plays on all reach %s %s", diag.Agree(len(names), "host", "hosts"), diag.List(names)),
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
		if !u.targeted.Has(h) && !inventory.IsLocalhost(inv.HostName(h)) && !slices.ContainsFunc(inv.DirectGroups(h), isUsed) {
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
