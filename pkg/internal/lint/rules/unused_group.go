package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

var unusedGroup = &Rule{
	Name: "unused-group",
	Doc: Doc{
		Summary: "A group has hosts and no variables, and nothing in the project names it.",
		Why:     "It may be left over, or its hosts may be waiting for a play that knows them by another name. It may also just be there for `--limit`.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1
[cache]
web1
-- site.yml --
- hosts: web
`,
		Right: `-- inventory/hosts.ini --
[web]
web1
[cache]
web1
-- site.yml --
- hosts: web
- hosts: cache
`,
		Limits: "A group counts as used if one above or below it is. An inventory gets one finding. It gets none if you name the " +
			"playbooks, if a role is not installed, if a play takes its hosts from a variable that is passed in, if all plays are " +
			"for all hosts, or if it is an example or a test's.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			u := p.usageOf(inv)
			if u == nil {
				continue
			}
			isRemote := func(h inventory.HostID) bool { return !inventory.IsLocalhost(inv.HostName(h)) }
			groups := lists.Keep(u.unused, func(g *inventory.Group) bool { return slices.ContainsFunc(g.Direct(), isRemote) })
			if len(groups) == 0 {
				continue
			}
			names := lists.Map(groups, func(g *inventory.Group) string { return strconv.Quote(g.Name) })
			p.reportPlace(diag.Finding{
				Grounds: diag.Grounds{Certainty: diag.Possible, Evidence: inv.Evidence},
				Span:    groups[0].Place(), Name: groups[0].Name, Inventories: namesOf(inv),
				Message: fmt.Sprintf("nothing uses %s %s", diag.Agree(len(names), "group", "groups"), diag.List(names)),
				Related: lists.Map(groups[1:], func(g *inventory.Group) diag.Related { return diag.Related{Span: g.Place()} }),
			})
		}
	},
}
