package project

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

// UnknownHost returns the error for a host name that the user typed and the inventory lacks. added are the hosts that a
// run creates.
func (inv *Inventory) UnknownHost(name string, added []string) error {
	if inv.Group(name) != nil {
		return fmt.Errorf("%q is a group, and one host is needed", name)
	}
	if near, ok := similar.Closest(name, slices.Concat(added, inv.HostNames())); ok {
		return fmt.Errorf("the inventory has no host %q; did you mean %q?", name, near)
	}
	if inv.Open {
		return fmt.Errorf("the inventory has no host %q, unless a source that was not read defines it; "+
			"--snapshot adds those", name)
	}
	return fmt.Errorf("the inventory has no host %q", name)
}
