package rules

import (
	"fmt"
	"slices"
	"sort"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var sharedChild = &Rule{
	Name: "shared-child",
	Doc: Doc{
		Summary: "One child group has different hosts under two parents.",
		Why: "Nesting in YAML does not create a new group: `app` under `prod` and `app` under `staging` are the same " +
			"group. Every host is in both parents, so a play on `staging` reaches production, and one parent's " +
			"variables apply to all.",
		Wrong: `-- inventory/hosts.yml --
prod:
  children:
    app:
      hosts: {app-prod1: }
staging:
  children:
    app:
      hosts: {app-stage1: }
`,
		Right: `-- inventory/hosts.yml --
prod:
  children:
    prod_app:
      hosts: {app-prod1: }
staging:
  children:
    staging_app:
      hosts: {app-stage1: }
app:
  children: {prod_app: , staging_app: }
`,
		Limits: "A child that is only named under its second parent, or repeats its hosts there, is not reported. " +
			"Neither are two parents of which one is a descendant of the other.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			for _, g := range inv.Groups() {
				if len(g.Parents) > 1 {
					p.checkSharedChild(inv, g)
				}
			}
		}
	},
}

type hostsMention struct {
	inventory.Mention
	// host is the first host that joins the group there.
	host inventory.HostID
}

// mentionsWithHosts returns the places under a parent where a group gets new hosts.
func mentionsWithHosts(inv *project.Inventory, g *inventory.Group) []hostsMention {
	isFilled := func(m inventory.Mention) bool { return m.Declares && m.Parent != inventory.All }
	if len(lists.Keep(g.Mentions, isFilled)) < 2 {
		return nil
	}
	mentions := slices.SortedFunc(slices.Values(g.Mentions), func(a, b inventory.Mention) int {
		return a.Span.Compare(b.Span)
	})
	var filling []hostsMention
	for _, h := range g.Direct() {
		at := inv.MemberPlace(g, h)
		i := sort.Search(len(mentions), func(i int) bool { return mentions[i].Span.Compare(at) > 0 }) - 1
		isNew := i >= 0 && (filling == nil || filling[len(filling)-1].Span != mentions[i].Span)
		if isNew && isFilled(mentions[i]) && mentions[i].Span.File == at.File {
			filling = append(filling, hostsMention{mentions[i], h})
		}
	}
	return filling
}

func (p *pass) checkSharedChild(inv *project.Inventory, g *inventory.Group) {
	filling := mentionsWithHosts(inv, g)
	i := slices.IndexFunc(filling, func(m hostsMention) bool {
		a, b := inv.Group(filling[0].Parent), inv.Group(m.Parent)
		return a != nil && b != nil && !inventory.IsDescendant(a, b) && !inventory.IsDescendant(b, a)
	})
	if i < 0 {
		return
	}
	first, second := filling[0], filling[i]
	p.reportPlace(diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
		Span:    second.Span, Name: g.Name, Inventories: inventoryNames(inv),
		Message: fmt.Sprintf("group %q has different hosts under %q and %q, but it is one group",
			g.Name, first.Parent, second.Parent),
		Details: []string{fmt.Sprintf("so %s is in %s too, and %s in %s; give each child a name of its own",
			inv.HostName(first.host), second.Parent, inv.HostName(second.host), first.Parent)},
		Related: []diag.Related{{Span: first.Span, Message: "under " + first.Parent}},
	})
}
