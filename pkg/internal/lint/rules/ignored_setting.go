package rules

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var ignoredSetting = &Rule{
	Name: "ignored-setting",
	Doc: Doc{
		Summary: "A line of `ansible.cfg` is meant to name the inventory, and Ansible passes over it.",
		Why: "`hostfile` was removed long ago, and Ansible says nothing of an unknown key, of a section such as `[default]`, or of a " +
			"key that is indented or stands in another section. Without `-i` it then reads no inventory, and skips every play.",
		Wrong: `-- ansible.cfg --
[defaults]
hostfile = hosts
-- hosts --
[web]
web1
-- site.yml --
- hosts: web
`,
		Right: `-- ansible.cfg --
[defaults]
inventory = hosts
-- hosts --
[web]
web1
-- site.yml --
- hosts: web
`,
		Limits: "It is not reported if the inventory is set in another way, and is excused if what it names is not there.",
		Fix:    "With `--unsafe-fixes`, corrects the key or the section's name.",
	},
	run: func(p *pass) {
		configs := []*ansiblecfg.Config{p.Config}
		for _, inv := range p.Inventories {
			configs = append(configs, inv.Config)
		}
		for _, config := range slices.Compact(configs) {
			if config.Slip != nil {
				p.report(p.ignoredSetting(config.Slip))
			}
		}
	},
}

func (p *pass) ignoredSetting(slip *ansiblecfg.Slip) diag.Finding {
	written := slip.Span.Text()
	f := diag.Finding{Grounds: aboutCode(diag.Likely), Span: slip.Span, Name: written}
	f.Details = lines("unless it is given -i, Ansible reads no inventory and skips every play")
	switch slip.Kind {
	case ansiblecfg.OtherSection:
		f.Message = fmt.Sprintf("Ansible reads %q only in the section [%s]", written, slip.Want)
	case ansiblecfg.Indented:
		f.Message = fmt.Sprintf("%q is indented, so Ansible reads it as part of the value above", written)
	default:
		f.Suggestion, f.Message = slip.Want, fmt.Sprintf("Ansible does not know %q, which should be %q", written, slip.Want)
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: slip.Span, Text: slip.Want}}}
	}
	if !slices.ContainsFunc(slip.Inventory, func(path string) bool { return p.Tree().Entry(path).Kind != source.Missing }) {
		f.Excuse = "what it names is not there either"
	}
	return f
}
