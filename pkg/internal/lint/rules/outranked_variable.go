package rules

import (
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

var outrankedVariable = &Rule{
	Name: "outranked-variable",
	Doc: Doc{
		Summary: "A group's variable in an inventory file loses to `group_vars/all` or to a parent's file, for every " +
			"host.",
		Why: "Any file in `group_vars` overrides the group variables in the inventory file, however specific the " +
			"group is. The value that was meant as an exception never applies, and Ansible does not warn.",
		Wrong: `-- inventory/hosts.ini --
[dmz]
edge1
[dmz:vars]
time_server=time.dmz.example.com
-- inventory/group_vars/all.yml --
time_server: time.example.com
`,
		Right: `-- inventory/hosts.ini --
[dmz]
edge1
-- inventory/group_vars/all.yml --
time_server: time.example.com
-- inventory/group_vars/dmz.yml --
time_server: time.dmz.example.com
`,
		Limits: "Equal values are not reported, and neither is a group whose own file sets the variable again. A " +
			"file next to a playbook counts only if every play on the inventory reads such a file.",
	},
	run: func(p *pass) {
		for _, s := range p.Scopes {
			for _, layer := range s.GroupLayers("", nil) {
				for i := 0; layer.Inline && layer.Group != inventory.All && i < len(layer.Vars); i++ {
					p.checkOutranked(s, layer.Group, layer.Vars[i])
				}
			}
		}
	},
}

func (p *pass) checkOutranked(s *names.Scope, group string, v inventory.Var) {
	var winner groupSetting
	for _, dir := range p.playDirs(s.Inventory) {
		if winner = p.groupSettings(s.Inventory, dir).outranks(group, v); winner.layer == nil {
			return
		}
	}
	f := about(s, diag.Likely)
	f.Span = v.Key
	f.Name = v.Name
	f.Related = []diag.Related{{Span: winner.Key, Message: "this one wins"}}
	f.Message = fmt.Sprintf("no host gets %q from group %q: the file of group %q overrides it",
		v.Name, group, winner.layer.Group)
	f.Details = lines("any file in group_vars overrides the inventory file; move the variable to group_vars/%s", group)
	p.reportName(f)
}

// outranks returns the ancestor group's setting that overrides a group's inline variable, or the zero value.
func (s *groupSettings) outranks(group string, v inventory.Var) groupSetting {
	own := s.strongest[group][v.Name]
	if own.Key != v.Key {
		return groupSetting{}
	}
	for _, other := range s.byName[v.Name] {
		if other.layer.Stage <= own.layer.Stage {
			break
		}
		if !other.layer.Inline && inventory.IsDescendant(s.inv.Group(group), s.inv.Group(other.layer.Group)) {
			if loses(s.inv, v.Value, other.Value) {
				return other
			}
			break
		}
	}
	return groupSetting{}
}
