package rules

import (
	"fmt"
	"path/filepath"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var missingInventory = &Rule{
	Name: "missing-inventory",
	Doc: Doc{
		Summary: "`ansible.cfg` names an inventory that does not exist, and the project has another.",
		Why:     "Unless it is given `-i`, Ansible warns, reads no hosts from that source, and exits 0.",
		Wrong: `-- ansible.cfg --
[defaults]
inventory = hosts.ini
-- inventory/prod/hosts.ini --
web1
-- site.yml --
- hosts: all
`,
		Right: `-- ansible.cfg --
[defaults]
inventory = inventory/prod/hosts.ini
-- inventory/prod/hosts.ini --
web1
-- site.yml --
- hosts: all
`,
		Limits: "The inventory is listed as not checked if it is outside the repository or in a submodule that is " +
			"not checked out, if git ignores it, or if it may be created from a sample, a template or a script.",
	},
	run: func(p *pass) {
		setting := p.Config.Setting("inventory")
		present := lists.Keep(p.Inventories, func(inv *project.Inventory) bool {
			return inv.Evidence > diag.Inactive && inv.Generated == nil
		})
		if p.Config.Mistake != nil || setting.Span.File == nil || len(present) == 0 {
			return
		}
		for _, path := range lists.Keep(p.Config.Inventory, p.Workspace.Misplaced) {
			dir := filepath.Dir(setting.Span.Path())
			f := diag.Finding{
				Grounds: aboutCode(diag.Likely), Span: setting.Span, Name: source.Rel(dir, path),
				Details: lines("unless it is given -i, Ansible continues without the hosts of this source"),
			}
			f.Message = fmt.Sprintf("the inventory %q does not exist", f.Name)
			if only := present[0]; len(present) == 1 && len(only.Sources) == 1 && !only.Configured {
				f.Suggestion = source.Rel(dir, only.Sources[0])
				f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
			}
			p.report(f)
		}
	},
}
