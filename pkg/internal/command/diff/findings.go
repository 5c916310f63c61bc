package diff

import (
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// newFindings returns, by inventory, the errors and warnings that the revision lacks. The key "" is for those of no inventory.
func (c *comparison) newFindings() map[string][]report.Brief {
	type key struct {
		diag.Identity
		inventory string
		severity  diag.Severity
	}
	keys := func(f diag.Finding) (keys []key) {
		inventories := f.Inventories
		if len(inventories) == 0 {
			inventories = []string{""}
		}
		for _, inv := range inventories {
			keys = append(keys, key{diag.Identify(c.dir, f), inv, f.Severity})
		}
		return keys
	}
	known := map[key]int{}
	for _, f := range c.before.findings {
		for _, k := range keys(f) {
			for ; k.severity >= diag.Warning; k.severity-- { // An error that has become a warning is not new.
				known[k]++
			}
		}
	}
	fresh := map[string][]report.Brief{}
	for _, f := range c.after.findings {
		for _, k := range keys(f) {
			if known[k]--; known[k] >= 0 {
				continue
			}
			if c.after.inventories[k.inventory] == nil {
				k.inventory = ""
			}
			fresh[k.inventory] = append(fresh[k.inventory], report.BriefOf(c.dir, f))
		}
	}
	return fresh
}
