package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var mistakenMember = &Rule{
	Name: "mistaken-member",
	Doc: Doc{
		Summary: "A group lists a look-alike or the address of a declared host, and that host is in no group.",
		Why: "Ansible creates a new host for any name that a group lists. The new host has none of the variables, " +
			"and the group's plays skip the declared host.",
		Wrong: `-- inventory/hosts.ini --
node1 ansible_host=192.0.2.1
[workers]
192.0.2.1
`,
		Right: `-- inventory/hosts.ini --
node1 ansible_host=192.0.2.1
[workers]
node1
`,
		Limits: "A member with its own variables counts as a separate host. Names that differ in a number are not " +
			"look-alikes.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			if f, ok := p.mistakenMembers(inv); ok {
				f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence}
				p.reportPlace(f)
			}
		}
	},
}

// loneHosts indexes the ungrouped hosts by the names that a group might list by mistake.
type loneHosts struct {
	inv       *project.Inventory
	byAddress map[string]inventory.HostID
	// digits holds the digits of each name. A look-alike has the same digits, so most hosts need no search.
	digits map[string]bool
	like   *similar.Index
}

func digitsOf(name string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, name)
}

func newLoneHosts(inv *project.Inventory, hosts []inventory.HostID) *loneHosts {
	lone := &loneHosts{inv: inv, byAddress: map[string]inventory.HostID{}, digits: map[string]bool{}}
	for _, h := range hosts {
		lone.digits[digitsOf(inv.HostName(h))] = true
		for _, layer := range inv.HostLayers("", h) {
			for _, v := range layer.Vars {
				if isAddressVar(v.Name) || convention.IsOwnAddressVar(v.Name) {
					lone.byAddress[inventory.ScalarText(v.Value)] = h
				}
			}
		}
	}
	lone.like = similar.NewIndex(lists.Map(hosts, inv.HostName), nil)
	return lone
}

// intendedHost returns the host that a member's name may refer to, and how the two are related.
func (lone *loneHosts) intendedHost(name string) (host, relation string) {
	if h, ok := lone.byAddress[name]; ok {
		return lone.inv.HostName(h), "the address of"
	}
	if lone.digits[digitsOf(name)] {
		if matches := lone.like.Find(name); len(matches) > 0 {
			return matches[0].Name, "a look-alike of"
		}
	}
	return "", ""
}

// mistakenMembers returns one finding for an inventory, because the same mistake is often repeated in every group.
func (p *pass) mistakenMembers(inv *project.Inventory) (f diag.Finding, found bool) {
	ungrouped := lists.Keep(inv.Group(inventory.Ungrouped).Direct(), func(h inventory.HostID) bool {
		return !inventory.IsLocalhost(inv.HostName(h))
	})
	if len(ungrouped) == 0 || len(ungrouped) == inv.HostCount() {
		return f, false
	}
	lone := newLoneHosts(inv, ungrouped)
	withVars := p.scanHosts(inv).withVars
	for h := range inventory.HostID(inv.HostCount()) {
		if withVars.Has(h) {
			continue
		}
		name := inv.HostName(h)
		meant, relation := lone.intendedHost(name)
		if meant == "" {
			continue
		}
		groups := inv.DirectGroups(h)
		isImplicit := func(g *inventory.Group) bool { return !isRealGroup(g) }
		if slices.ContainsFunc(groups, isImplicit) || inv.MemberPlace(groups[0], h) != inv.HostPlace(h) {
			continue // It is declared outside the groups too.
		}
		if found {
			f.Related = append(f.Related, diag.Related{Span: inv.HostPlace(h), Message: relation + " " + meant})
			continue
		}
		declared, _ := inv.HostID(meant)
		found = true
		f = diag.Finding{
			Span: inv.HostPlace(h), Name: name, Suggestion: meant, Inventories: inventoryNames(inv),
			Message: fmt.Sprintf("group %q lists %q, %s host %q, which is in no group",
				groups[0].Name, name, relation, meant),
			Details: lines("Ansible creates a second host without the first one's variables; did you mean %s?", meant),
			Related: []diag.Related{{Span: inv.HostPlace(declared), Message: "declared here"}},
		}
	}
	return f, found
}
