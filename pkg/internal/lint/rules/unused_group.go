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
		Why: "The group may be left over, or a play may use another name for its hosts. It may also exist only for " +
			"`--limit`. This is a note.",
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
		Limits: "A group counts as used if an ancestor or a descendant is used. An inventory gets at most one " +
			"finding. It gets none if you name the playbooks, if a role is not installed, if a play takes its hosts " +
			"from a variable that is passed in, if all plays target all hosts, or if it is an example or test data.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			u := p.usageOf(inv)
			if u == nil {
				continue
			}
			isRemote := func(h inventory.HostID) bool { return !inventory.IsLocalhost(inv.HostName(h)) }
			groups := lists.Keep(u.unused, func(g *inventory.Group) bool {
				return slices.ContainsFunc(g.Direct(), isRemote)
			})
			if len(groups) == 0 {
				continue
			}
			names := lists.Map(groups, func(g *inventory.Group) string { return strconv.Quote(g.Name) })
			noun := diag.Agree(len(names), "group", "groups")
			placeOfGroup := func(g *inventory.Group) diag.Related { return diag.Related{Span: g.Place()} }
			p.reportPlace(diag.Finding{
				Grounds: diag.Grounds{Certainty: diag.Possible, Evidence: inv.Evidence},
				Span:    groups[0].Place(), Name: groups[0].Name, Inventories: inventoryNames(inv),
				Message: fmt.Sprintf("nothing uses %s %s", noun, diag.List(names)),
				Related: lists.Map(groups[1:], placeOfGroup),
			})
		}
	},
}
