package inventory

// GroupHosts returns a group's hosts and then its descendants', level by level, each once.
// Callers must not change the slice.
func (inv *Inventory) GroupHosts(name string) ([]HostID, bool) {
	g := inv.groupByName[name]
	if g == nil {
		return nil, false
	}
	return inv.hostsOf(g), true
}

func (inv *Inventory) hostsOf(g *Group) []HostID {
	if len(g.Children) == 0 {
		return g.hosts
	}
	g.gather.Do(func() {
		if len(g.hosts) == 0 && len(g.Children) == 1 { // Keeps a long chain of groups linear.
			g.allHosts = inv.hostsOf(g.Children[0])
			return
		}
		seen := newBitset(len(inv.hosts))
		for _, each := range inv.reach([]*Group{g}, children) {
			for _, h := range each.hosts {
				if seen.add(int32(h)) {
					g.allHosts = append(g.allHosts, h)
				}
			}
		}
	})
	return g.allHosts
}

// HostGroups returns every group that h is in, directly or through children, nearest first.
func (inv *Inventory) HostGroups(h HostID) []*Group {
	return inv.reach(inv.DirectGroups(h), parents)
}

func children(g *Group) []*Group { return g.Children }
func parents(g *Group) []*Group  { return g.Parents }

// reach appends to groups, breadth first, all that next leads to.
func (inv *Inventory) reach(groups []*Group, next func(*Group) []*Group) []*Group {
	seen := newBitset(len(inv.groups))
	for _, g := range groups {
		seen.add(g.index)
	}
	for i := 0; i < len(groups); i++ {
		for _, g := range next(groups[i]) {
			if seen.add(g.index) {
				groups = append(groups, g)
			}
		}
	}
	return groups
}

type bitset []uint64

func newBitset(size int) bitset { return make(bitset, size/64+1) }

func (b bitset) has(i int32) bool { return b[i/64]&(1<<(i%64)) != 0 }

// add sets bit i and tells whether it was clear.
func (b bitset) add(i int32) bool {
	added := !b.has(i)
	b[i/64] |= 1 << (i % 64)
	return added
}
