package rules

import (
	"hash/maphash"

	"github.com/invcheck/invcheck/pkg/internal/convention"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

// hostScan is what one pass over the hosts' own variables shows. Several rules share it, since a fleet has very many.
type hostScan struct {
	// suspects gives the first host that sets each variable that looks like a slip.
	suspects map[string]inventory.HostID
	// withVars are the hosts that set anything, and sharing those whose address another host may have too.
	withVars, sharing flow.Hosts
}

func isAddressVar(name string) bool { return name == "ansible_host" || name == "ansible_ssh_host" }

func (p *pass) scanHosts(inv *project.Inventory) *hostScan {
	return p.shared.scans.Get(inv, func() *hostScan {
		scan := &hostScan{suspects: map[string]inventory.HostID{}}
		seed, isJudged := maphash.MakeSeed(), map[string]bool{}
		var byAddress map[uint64]inventory.HostID
		inv.ScanHostVars(p.playDirs(inv), func(v inventory.HostVar) {
			scan.withVars.Add(v.Host)
			if !isAddressVar(v.Name) {
				if !isJudged[v.Name] && (v.Name == inventory.PriorityVar || convention.MeantConnectionVar(v.Name) != "") {
					scan.suspects[v.Name] = v.Host
				}
				isJudged[v.Name] = true
				return
			}
			if byAddress == nil {
				byAddress = make(map[uint64]inventory.HostID, inv.HostCount())
			}
			hash := maphash.String(seed, v.Text)
			other, isShared := byAddress[hash]
			if !isShared {
				byAddress[hash] = v.Host
				other, isShared = inv.HostID(v.Text)
			}
			if isShared && other != v.Host {
				scan.sharing.Add(other)
				scan.sharing.Add(v.Host)
			}
		})
		return scan
	})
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

// isRealGroup tells a group that someone has named from the two that every inventory has.
func isRealGroup(g *inventory.Group) bool {
	return g.Name != inventory.All && g.Name != inventory.Ungrouped
}
