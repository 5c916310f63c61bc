package flow

import (
	"fmt"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// fleet is an inventory as sets of hosts, computed on first use and shared by all its runs.
type fleet struct {
	*project.Inventory
	groups     memo.Map[string, group]
	selections memo.Map[string, selection]
	globs      memo.Map[string, globMatches]
	variables  memo.Map[string, *inventoryVars]
	// uncached is that of the Follower.
	uncached bool
	// start is the state in which every run begins.
	start *state
	// peers gives, for each host, the hosts that are in the very same groups.
	peers func() []*Hosts
}

// globMatches are the groups and hosts of an inventory that a glob matches.
type globMatches struct {
	groups []string
	hosts  Hosts
}

func newFleet(inv *project.Inventory, uncached bool) *fleet {
	f := &fleet{Inventory: inv, uncached: uncached}
	f.start, f.peers = &state{fleet: f}, sync.OnceValue(f.findPeers)
	return f
}

// group returns a group as the inventory has it.
func (f *fleet) group(name string) (group, bool) {
	if f.Group(name) == nil {
		return group{}, false
	}
	return f.groups.Get(name, func() group {
		order, _ := f.GroupHosts(name)
		g := group{exists: Sure, declared: order, hosts: reachOf(bitset.Of(order...), Sure)}
		if f.Sample || f.MayFill(f.Group(name)) {
			g.hosts = g.hosts.or(anyone)
		}
		return g
	}), true
}

var anyone = reachOf(bitset.Of(Anyone), Possible)

func (f *fleet) findPeers() []*Hosts {
	peers := make([]*Hosts, f.HostCount())
	bySignature := map[string]*Hosts{}
	var signature []byte
	for h := range inventory.HostID(f.HostCount()) {
		signature = signature[:0]
		for _, g := range f.DirectGroups(h) {
			signature = fmt.Appendf(signature, "%q", g.Name)
		}
		if bySignature[string(signature)] == nil {
			bySignature[string(signature)] = new(Hosts)
		}
		peers[h] = bySignature[string(signature)]
		peers[h].Add(h)
	}
	return peers
}
