package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
)

// class is the hosts that an evaluation cannot tell apart. The evaluation is done for one
// host, and every question asked about that host narrows the class to those with the same answer.
type class struct {
	host inventory.HostID
	// The class is the hosts in all of inside and in none of outside, unless it is the host alone.
	inside, outside []Hosts
	alone           bool
	// other holds the single hosts that the host was told apart from.
	other Hosts
	// textOnly is set while the host's name or own variables only end up in text, and decide nothing.
	textOnly bool
}

func (c *class) in(hosts Hosts) bool {
	has := hosts.Has(c.host)
	if has && !c.alone {
		c.inside = append(c.inside, hosts)
	} else if !c.alone && !hosts.Empty() {
		c.outside = append(c.outside, hosts)
	}
	return has
}

func (c *class) is(h inventory.HostID) bool {
	if h == c.host {
		c.alone = c.alone || !c.textOnly
		return true
	}
	c.other.Add(h)
	return false
}

func (c *class) level(r Reach) Level {
	for level := Sure; level > Never; level-- {
		if c.in(r.at(level)) {
			return level
		}
	}
	return Never
}

func (c *class) members(among Hosts) Hosts {
	if c.alone {
		return bitset.Of(c.host)
	}
	for _, hosts := range slices.Backward(c.inside) { // Later questions tend to be the narrower ones.
		among = among.And(hosts)
	}
	for _, hosts := range c.outside {
		among = among.Without(hosts)
	}
	return among.Without(c.other)
}
