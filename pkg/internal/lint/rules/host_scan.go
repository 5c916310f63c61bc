package rules

import (
	"hash/maphash"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// hostScan is the result of one pass over the hosts' own variables. Rules share it because the pass is expensive.
type hostScan struct {
	// suspects holds the first host that sets each variable that looks like a mistake.
	suspects map[string]inventory.HostID
	// withVars are the hosts that set any variable. sharing are those that may share an address with another host.
	withVars, sharing flow.Hosts
}

func isAddressVar(name string) bool { return name == "ansible_host" || name == "ansible_ssh_host" }

func (p *pass) scanHosts(inv *project.Inventory) *hostScan {
	return p.shared.scans.Get(inv, func() *hostScan {
		scan := &hostScan{suspects: map[string]inventory.HostID{}}
		isChecked := map[string]bool{}
		addresses := addressList{seed: maphash.MakeSeed(), first: make(map[uint32]inventory.HostID, inv.HostCount())}
		inv.ScanHostVars(p.playDirs(inv), func(v inventory.HostVar) {
			scan.withVars.Add(v.Host)
			if isAddressVar(v.Name) {
				addresses.add(v.Host, v.Text)
			} else if !isChecked[v.Name] {
				isChecked[v.Name] = true
				if v.Name == inventory.PriorityVar || convention.MeantConnectionVar(v.Name) != "" {
					scan.suspects[v.Name] = v.Host
				}
			}
		})
		if !addresses.hosts.Empty() {
			for h := range inventory.HostID(inv.HostCount()) {
				if !addresses.hosts.Has(h) { // Its name is its address.
					addresses.add(h, inv.HostName(h))
				}
			}
		}
		scan.sharing = addresses.sharing
		return scan
	})
}

// addressList finds the hosts whose address has the same hash as another host's. Hashes take less memory than texts.
type addressList struct {
	seed           maphash.Seed
	first          map[uint32]inventory.HostID
	hosts, sharing flow.Hosts
}

func (l *addressList) add(h inventory.HostID, address string) {
	l.hosts.Add(h)
	hash := uint32(maphash.String(l.seed, address))
	if first, isTaken := l.first[hash]; !isTaken {
		l.first[hash] = h
	} else if first != h {
		l.sharing.Add(first)
		l.sharing.Add(h)
	}
}

// ownVar returns where a host sets a variable for any play, or false.
func (p *pass) ownVar(inv *project.Inventory, h inventory.HostID, name string) (inventory.Var, bool) {
	for _, dir := range p.playDirs(inv) {
		for _, layer := range inv.HostLayers(dir, h) {
			for _, v := range layer.Vars {
				if v.Name == name {
					return v, true
				}
			}
		}
	}
	return inventory.Var{}, false
}

// isRealGroup reports whether g is neither all nor ungrouped.
func isRealGroup(g *inventory.Group) bool {
	return g.Name != inventory.All && g.Name != inventory.Ungrouped
}
