package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
)

// Order returns those of the play's hosts that are in among, in the order of InventoryManager.get_hosts.
func (p *Play) Order(among Hosts) []inventory.HostID {
	order := make([]inventory.HostID, 0, among.Len())
	for _, h := range p.caches().order() {
		if among.Has(h) {
			order = append(order, h)
		}
	}
	return order
}

func (p *Play) findOrder() []inventory.HostID {
	order := []inventory.HostID{}
	var seen Hosts
	add := func(hosts []inventory.HostID) {
		for _, h := range hosts {
			if p.Hosts.Dormant.Has(h) && !seen.Has(h) {
				seen.Add(h)
				order = append(order, h)
			}
		}
	}
	for _, level := range []Level{Possible, Dormant} {
		for _, term := range p.Terms {
			if term.Op == pattern.Union {
				hosts, _, _ := term.Select(view{p.start, level})
				add(hosts)
			}
		}
	}
	if len(order) < p.Hosts.Dormant.Len() {
		add(p.start.named(inventory.All).order(Dormant))
	}
	if strings.HasSuffix(p.Play.Order, "sorted") {
		slices.SortFunc(
			order,
			func(a, b inventory.HostID) int { return strings.Compare(p.start.hostName(a), p.start.hostName(b)) },
		)
	}
	if strings.HasPrefix(p.Play.Order, "reverse_") {
		slices.Reverse(order)
	}
	add(slices.Collect(p.Hosts.Dormant.All()))
	return order
}

// FirstHost returns the host that groups[name][0] gives when the run ends, if that is certain.
func (r *Run) FirstHost(group string) (string, bool) {
	g := r.state.group(group)
	sure, possible := g.order(Sure), g.order(Possible)
	if len(sure) == 0 || sure[0] != possible[0] || g.hosts.Possible.Has(Anyone) {
		return "", false
	}
	return r.state.hostName(sure[0]), true
}
