package jinja

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

// ipFilterNamed returns the ipaddr, ipv4 or ipv6 filter, under any name that a collection has used for it.
func ipFilterNamed(name string) func(*call) any {
	switch strings.TrimPrefix(strings.TrimPrefix(name, "ansible.utils."), "ansible.netcommon.") {
	case "ipaddr":
		return func(c *call) any { return c.ipFilter(func(netip.Addr) bool { return true }) }
	case "ipv4":
		return func(c *call) any { return c.ipFilter(netip.Addr.Is4) }
	case "ipv6":
		return func(c *call) any { return c.ipFilter(netip.Addr.Is6) }
	}
	return nil
}

// ipFilter answers a query about an address or a network. For a list it keeps the answers that are true.
func (c *call) ipFilter(isOfFamily func(netip.Addr) bool) any {
	query := c.known(c.arg(0, "query", ""))
	answer := func(v any) any {
		address, ok := c.ipAddress(c.text(v))
		if !ok || !isOfFamily(address.Addr()) {
			return false
		}
		return c.ipQuery(address, query)
	}
	if _, isList := c.known(c.subject).([]any); isList {
		return filtered(mapped(c.items(c.subject), answer), c.truthy)
	}
	return answer(c.subject)
}

// ipAddress is an address with the length of its prefix, as in 192.0.2.1/24.
type ipAddress struct {
	netip.Prefix
	written string
}

// oddAddress matches what netaddr may accept and netip does not: a number, leading zeros,
// a mask after the slash, a zone, or white space.
var oddAddress = memo.Regexp(`^\d+(/.*)?$|^([\d.]*\.)?0[\dxX]|/(0\d|.*[.:])|[%\s]`)

// ipAddress parses text, and reports whether it is valid.
func (c *call) ipAddress(text string) (ipAddress, bool) {
	prefix, err := netip.ParsePrefix(text)
	if address, addressErr := netip.ParseAddr(text); addressErr == nil && address.Zone() == "" {
		prefix, err = netip.PrefixFrom(address, address.BitLen()), nil
	}
	if err != nil {
		c.assume(!oddAddress().MatchString(text))
		return ipAddress{}, false
	}
	// netaddr writes the last 32 bits of such an address with dots.
	embedsIPv4 := prefix.Addr().Is4In6() || ipv4Compatible().Contains(prefix.Addr()) && prefix.Addr().As16()[13] != 0
	return ipAddress{prefix, text}, c.assume(!embedsIPv4)
}

func ipv4Compatible() netip.Prefix { return netip.PrefixFrom(netip.IPv6Unspecified(), 96) }

func (c *call) ipQuery(a ipAddress, query any) any {
	if n, ok := query.(int64); ok {
		return a.nth(n)
	}
	hostBits, isNetwork := a.Addr().BitLen()-a.Bits(), a.Prefix == a.Masked()
	orNone := func(holds bool, v string) any {
		if holds {
			return v
		}
		return nil
	}
	switch name := c.text(query); name {
	case "":
		if !strings.Contains(a.written, "/") {
			return a.Addr().String()
		}
		return a.String()
	case "bool":
		return true
	case "net":
		return orNone(isNetwork && hostBits > 0, a.String())
	case "host":
		return orNone(!isNetwork || hostBits <= 1, a.String())
	case "address":
		c.assume(!isNetwork || hostBits <= 1 || a.Addr().Is4()) // Releases differ on an IPv6 network.
		return orNone(!isNetwork || hostBits <= 1, a.Addr().String())
	case "network":
		return a.Masked().Addr().String()
	case "subnet":
		return a.Masked().String()
	case "netmask":
		return net.IP(net.CIDRMask(a.Bits(), a.Addr().BitLen())).String()
	case "prefix":
		return int64(a.Bits())
	case "size":
		return integerArithmetic("**", 2, int64(hostBits))
	default:
		if n, err := strconv.ParseInt(name, 10, 64); err == nil {
			return a.nth(n)
		}
		outer, ok := c.ipAddress(name)
		c.assume(ok)
		return orNone(outer.Bits() <= a.Bits() && outer.Contains(a.Addr()), a.written)
	}
}

// nth returns the address at an offset in the network, with its prefix. A negative offset counts from the end.
func (a ipAddress) nth(n int64) any {
	hostBits := a.Addr().BitLen() - a.Bits()
	if hostBits == 0 || hostBits > 62 && n < 0 {
		return Unknown{}
	}
	if size := int64(1) << min(hostBits, 62); n >= size || n < -size {
		return false
	} else if n < 0 {
		n += size
	}
	bytes := a.Masked().Addr().AsSlice()
	for i := len(bytes) - 1; n > 0; i, n = i-1, n>>8 {
		bytes[i] |= byte(n)
	}
	address, _ := netip.AddrFromSlice(bytes)
	return netip.PrefixFrom(address, a.Bits()).String()
}
