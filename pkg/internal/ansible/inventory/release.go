package inventory

import "github.com/invcheck/invcheck/pkg/internal/base/release"

// Release returns the release of ansible-core that the inventory was read as.
func (inv *Inventory) Release() release.Release { return inv.config.Release }
