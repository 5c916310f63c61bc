package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

var ignoredSetting = &Rule{
	Name: "ignored-setting",
	Doc: Doc{
		Summary: "A line of `ansible.cfg` is meant to name the inventory, and Ansible ignores or misreads it.",
		Why: "Ansible silently ignores the removed key `hostfile`, an unknown key, a section such as `[default]`, " +
			"and a key that is indented or in another section. It keeps quotes and a `#` comment as part of " +
			"the path. Without `-i` it then reads no inventory, and skips every play.",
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
		Limits: "It is not reported if the inventory is set in another way. It is a note if the intended path " +
			"does not exist either.",
		Fix: "With `--unsafe-fixes`, corrects the key or the section's name, removes the quotes, " +
			"or starts the comment with `;`.",
	},
	run: func(p *pass) {
		configs := []*ansiblecfg.Config{p.Config}
		for _, inv := range p.Inventories {
			configs = append(configs, inv.Config)
		}
		for _, config := range slices.Compact(configs) {
			if config.Mistake != nil {
				p.report(p.ignoredSetting(config.Mistake))
			}
		}
	},
}

func (p *pass) ignoredSetting(m *ansiblecfg.Mistake) diag.Finding {
	written := m.Span.Text()
	f := diag.Finding{Grounds: aboutCode(diag.Likely), Span: m.Span, Name: cmp.Or(m.Unread, written)}
	f.Details = lines("unless it is given -i, Ansible reads no inventory and skips every play")
	if m.Unread != "" && len(m.Inventory) > 1 {
		f.Details = lines("Ansible warns, and continues without the hosts of this source")
	}
	replacement := m.Want
	switch m.Kind {
	case ansiblecfg.OtherSection:
		f.Message = fmt.Sprintf("Ansible reads %q only in the section [%s]", written, m.Want)
		replacement = ""
	case ansiblecfg.Indented:
		f.Message = fmt.Sprintf("%q is indented, so Ansible reads it as part of the value above", written)
		replacement = ""
	case ansiblecfg.Quoted:
		f.Message = fmt.Sprintf("Ansible does not find %q, because it reads the quotes as part of the path", m.Unread)
	case ansiblecfg.Commented:
		f.Message = fmt.Sprintf("Ansible does not find %q, because it reads the comment as part of the path", m.Unread)
		f.Details = append(f.Details, `put the comment on its own line, or start it with a space and ";"`)
	default:
		f.Suggestion = m.Want
		f.Message = fmt.Sprintf("Ansible does not know %q, which should be %q", written, m.Want)
	}
	if replacement != "" {
		f.Fix = &diag.Fix{Edits: []diag.Edit{{Span: m.Span, Text: replacement}}}
	}
	exists := func(path string) bool { return p.Tree().Entry(path).Kind != source.Missing }
	if !slices.ContainsFunc(m.Inventory, exists) {
		f.Certainty = diag.Possible
		f.Details = append(f.Details, "the intended path does not exist either")
	}
	return f
}
