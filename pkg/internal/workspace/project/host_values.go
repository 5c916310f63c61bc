package project

import (
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
)

// HostValues returns a function for the values that some inventories give to single hosts under a variable's name.
// A project's Files lack most of those. The hosts are looked through only once a name that a source sets is asked for.
func HostValues(inventories []*Inventory) func(name string) []any {
	inline := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, inv := range inventories {
			for _, v := range inv.InlineVars() {
				names[v.Name] = true
			}
		}
		return names
	})
	all := sync.OnceValue(func() map[string][]any {
		values := map[string][]any{}
		for _, inv := range inventories {
			for h := range inventory.HostID(inv.HostCount()) {
				for _, layer := range inv.HostLayers("", h) {
					for _, v := range layer.Vars {
						values[v.Name] = append(values[v.Name], v.Value)
					}
				}
			}
		}
		return values
	})
	return func(name string) []any {
		if !inline()[name] {
			return nil
		}
		return all()[name]
	}
}
