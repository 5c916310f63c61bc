package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var misspeltVariable = &Rule{
	Name: "misspelt-variable",
	Doc: Doc{
		Summary: "An inventory sets a misspelt connection variable, and nothing reads it.",
		Why: "Ansible accepts any variable name. With `ansible_hots` or `ansible_pass` it connects as if nothing " +
			"were set: to the wrong address, as the wrong user, or without the password.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 ansible_hots=192.0.2.1
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 ansible_host=192.0.2.1
`,
		Limits: "Only the common connection variables are known. A name that a task, a template or another variable " +
			"mentions is not reported.",
	},
	run: func(p *pass) {
		places := map[*project.Inventory]map[string]source.Span{}
		var names []string
		for _, inv := range p.Inventories {
			places[inv] = p.nearMisses(inv)
			names = slices.AppendSeq(names, maps.Keys(places[inv]))
		}
		isRead := p.wordsInCode(names)
		for _, inv := range p.Inventories {
			for _, name := range slices.Sorted(maps.Keys(places[inv])) {
				if meant := convention.MeantConnectionVar(name); !isRead[name] && !p.isReadByHost(inv, name) {
					p.reportName(diag.Finding{
						Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
						Span:    places[inv][name], Name: name, Suggestion: meant, Inventories: inventoryNames(inv),
						Message: fmt.Sprintf("nothing reads the variable %q", name),
						Details: []string{fmt.Sprintf("did you mean %s?", meant)},
					})
				}
			}
		}
	},
}

// nearMisses returns one place for each name that looks like a connection variable but is not one.
func (p *pass) nearMisses(inv *project.Inventory) map[string]source.Span {
	places := map[string]source.Span{}
	for _, dir := range p.playDirs(inv) {
		for name, settings := range p.groupSettings(inv, dir).byName {
			if convention.MeantConnectionVar(name) != "" {
				places[name] = settings[0].Key
			}
		}
	}
	for name, h := range p.scanHosts(inv).suspects {
		if v, ok := p.ownVar(inv, h, name); ok && name != inventory.PriorityVar {
			places[name] = v.Key
		}
	}
	return places
}

// isReadByHost reports whether a template in the hosts' own variables mentions name. wordsInCode does not search those.
func (p *pass) isReadByHost(inv *project.Inventory, name string) bool {
	isRead := false
	inv.ScanHostVars(nil, func(v inventory.HostVar) {
		isRead = isRead || jinja.IsTemplated(v.Text) && strings.Contains(v.Text, name)
	})
	return isRead
}
