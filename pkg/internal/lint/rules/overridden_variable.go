package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

var overriddenVariable = &Rule{
	Name: "overridden-variable",
	Doc: Doc{
		Summary: "An inventory's value always loses to `include_vars`, a role's `vars` or `set_fact`.",
		Why: "All three outrank the inventory, even a host's own variables. If one of them sets the variable " +
			"without a condition before every task that reads it, the value never applies.",
		Wrong: `-- inventory/hosts.ini --
[web]
web1 port=8080
-- site.yml --
- hosts: web
  roles: [httpd]
-- roles/httpd/vars/main.yml --
port: 80
-- roles/httpd/tasks/main.yml --
- debug: {var: port}
`,
		Right: `-- inventory/hosts.ini --
[web]
web1 port=8080
-- site.yml --
- hosts: web
  roles: [httpd]
-- roles/httpd/defaults/main.yml --
port: 80
-- roles/httpd/tasks/main.yml --
- debug: {var: port}
`,
		Limits: "Equal values are not reported, and neither are values from the project's sample. Nothing is " +
			"reported while a role is missing, or if the variable may be read through `hostvars`, a computed name or " +
			"a playbook that is not checked.",
	},
	run: func(p *pass) {
		for _, inv := range p.Inventories {
			if inv.HostCount() > 0 && p.reads().SeesAllCode(inv) {
				p.checkOverridden(inv)
			}
		}
	},
}

func (p *pass) checkOverridden(inv *project.Inventory) {
	index, plays := p.reads(), p.playsOn(inv)
	all := sync.OnceValue(func() flow.Hosts { return bitset.Of(inv.HostsOf(inventory.All)...) })
	for _, name := range p.overriddenNames(inv, plays) {
		search := overrideSearch{index: index, name: name, dependents: index.Dependents(name), config: p.Config}
		winners, usedBy := search.inRuns(p.Scope(inv).Runs, all())
		if len(winners) == 0 {
			continue
		}
		isOnlyReadDirectly := sync.OnceValue(func() bool { return index.IsOnlyReadDirectly(name) })
		count := 0
		for s := range p.settingsNamed(inv, name) {
			winner, ok := alwaysBeats(inv, winners, s)
			if !ok || s.hosts.Overlaps(usedBy) || search.loaded[p.Tree().Real(s.Key.Path())] ||
				search.loaded[s.Key.Path()] || index.IsFromSample(reads.SettingOf(s.Var)) || !isOnlyReadDirectly() {
				continue
			}
			p.reportOverridden(inv, s, winner)
			if count++; count == convention.SampledHosts {
				break
			}
		}
	}
}

func (p *pass) reportOverridden(inv *project.Inventory, s hostsSetting, winner override) {
	f := diag.Finding{
		Grounds: diag.Grounds{Certainty: diag.Likely, Evidence: inv.Evidence},
		Span:    s.Key, Name: s.Name, Inventories: inventoryNames(inv),
		Cause:   fmt.Sprint(p.rule.Name, " ", inv.Name, " ", s.Name),
		Message: fmt.Sprintf("the inventory's value of %q always loses to %s", s.Name, winner.source),
		Details: lines("put the winning value in a role's defaults or in group_vars, which the inventory can override"),
		Related: []diag.Related{{Span: winner.Span(), Message: "this value wins"}},
	}
	if winner.task != nil && winner.task.Kind == playbook.IncludeVars {
		f.Related = append(f.Related, diag.Related{Span: winner.task.Span, Message: "loaded here"})
	}
	p.report(f)
}

// overriddenNames returns, in order, the variables of an inventory that some play overrides without a condition.
func (p *pass) overriddenNames(inv *project.Inventory, plays []*flow.Play) []string {
	isSet, found := map[string]bool{}, map[string]bool{}
	for _, s := range p.reads().Settings(inv) {
		isSet[s.Name] = !strings.HasPrefix(s.Name, "ansible_") // Ansible reads those before any task.
	}
	seenBodies := map[*playbook.Body]bool{}
	seenRoles := map[*playbook.Role]bool{}
	for _, play := range plays {
		if seenBodies[play.Body] {
			continue
		}
		seenBodies[play.Body] = true
		for name, steps := range play.Body.Facts {
			setsIt := func(step *playbook.Step) bool { return setBy(step, name) != nil }
			if isSet[name] && slices.ContainsFunc(steps, setsIt) {
				found[name] = true
			}
		}
		for _, role := range play.Body.Roles {
			if seenRoles[role] {
				continue
			}
			seenRoles[role] = true
			for name := range role.Vars() {
				if isSet[name] {
					found[name] = true
				}
			}
		}
	}
	var names []string
	for _, s := range p.reads().Settings(inv) {
		if found[s.Name] && !p.reads().IsFromSample(s) {
			names = append(names, s.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// hostsSetting is an inventory variable and the hosts that it applies to.
type hostsSetting struct {
	inventory.Var
	hosts flow.Hosts
}

func (p *pass) settingsNamed(inv *project.Inventory, name string) iter.Seq[hostsSetting] {
	return func(yield func(hostsSetting) bool) {
		for _, dir := range p.playDirs(inv) {
			groups := p.groupSettings(inv, dir)
			for _, s := range groups.byName[name] {
				if !yield(hostsSetting{s.Var, groups.hostsOf(s.layer.Group)}) {
					return
				}
			}
		}
		for h := range p.hostsByVariable(inv)[name].All() {
			if v, ok := p.ownVar(inv, h, name); ok && !yield(hostsSetting{v, bitset.Of(h)}) {
				return
			}
		}
	}
}

// hostsByVariable returns the hosts that set each variable themselves.
func (p *pass) hostsByVariable(inv *project.Inventory) map[string]flow.Hosts {
	return p.shared.hostsByVariable.Get(inv, func() map[string]flow.Hosts {
		byName := map[string]flow.Hosts{}
		inv.ScanHostVars(p.playDirs(inv), func(v inventory.HostVar) {
			hosts := byName[v.Name]
			hosts.Add(v.Host)
			byName[v.Name] = hosts
		})
		return byName
	})
}

// alwaysBeats returns an override that applies to a setting's hosts, unless any such override has the same value.
func alwaysBeats(inv *project.Inventory, winners []override, s hostsSetting) (winner override, ok bool) {
	for _, other := range winners {
		switch {
		case !other.hosts.Overlaps(s.hosts):
		case !loses(inv, s.Value, other.Data.Written()):
			return override{}, false
		case !ok:
			winner, ok = other, true
		}
	}
	return winner, ok
}
