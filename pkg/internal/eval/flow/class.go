package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// class is the hosts that an evaluation cannot tell apart. The evaluation is done for one
// host, and every question asked about that host narrows the class to those with the same answer.
type class struct {
	host inventory.HostID
	// The class is the hosts in all of inside and in none of outside, unless it is the host alone.
	inside, outside []Hosts
	alone           bool
	// lacked are definitions of groups that the class is outside of too.
	lacked [][]groupVar
	// other holds the single hosts that the host was told apart from.
	other Hosts
	// textOnly is set while the host's name or own variables only end up in text, and decide nothing.
	textOnly bool
	// ownTexts are the host's name and own values, as far as they were read while textOnly was set.
	ownTexts []string
}

// noteOwn remembers a value that only this host has, and that was read without telling it apart from others.
func (c *class) noteOwn(v any) {
	if !c.textOnly || c.alone {
		return
	}
	text, isScalar := jinja.Str(v)
	if _, isList := v.([]any); isList || !isScalar || jinja.IsTemplated(text) || strings.HasPrefix(text, "{") {
		text = "" // Any name may come out of it.
	}
	if !slices.Contains(c.ownTexts, text) {
		c.ownTexts = append(c.ownTexts, text)
	}
}

// decidesBy puts the host in a class of its own if the name of a group may come from one of its own values.
func (c *class) decidesBy(group string) {
	c.alone = c.alone || slices.ContainsFunc(c.ownTexts, func(own string) bool { return strings.Contains(group, own) })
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

// skipLacked drops the first definitions whose groups surely lack the host. A variable may have a value in hundreds of
// groups, so the class notes them all at once.
func (c *class) skipLacked(definitions []groupVar, at *state) []groupVar {
	n := 0
	for ; n < len(definitions) && definitions[n].layer.Group != inventory.All && !at.mayChange(definitions[n]); n++ {
		if definitions[n].atStart().hosts.Dormant.Has(c.host) {
			break
		}
	}
	if n > 0 && !c.alone {
		c.lacked = append(c.lacked, definitions[:n])
	}
	return definitions[n:]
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
	if !r.Dormant.Has(c.host) { // It holds the other two sets, so one question is enough.
		c.in(r.Dormant)
		return Never
	}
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
	for _, definitions := range c.lacked {
		for i := 0; i < len(definitions) && among.Len() > 1; i++ {
			among = among.Without(definitions[i].atStart().hosts.Dormant)
		}
	}
	return among.Without(c.other)
}
