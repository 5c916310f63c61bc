package project

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// UnrunVarsPlugins returns the vars plugins that may give the inventory's hosts more variables in the plays of
// playbookDir. One that the configuration enables has a Name, and a folder of them has none.
func (inv *Inventory) UnrunVarsPlugins(playbookDir string) (plugins []diag.Unchecked) {
	for _, name := range inv.Config.VarsPlugins {
		if jinja.ShortName(name) != "host_group_vars" {
			reason := "the vars plugin " + name + " is not run, and may set any variable"
			plugins = append(plugins, diag.Unchecked{Path: inv.Name, Reason: reason, Name: name})
		}
	}
	for _, dir := range slices.Compact(append(slices.Clip(inv.VarsDirs), playbookDir)) {
		if path := filepath.Join(dir, "vars_plugins"); inv.tree.IsDir(path) {
			const reason = "its plugins are not run, and may set any variable"
			plugins = append(plugins, diag.Unchecked{Path: path, Reason: reason})
		}
	}
	return plugins
}
