package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// Exempt returns a test for the hosts of inv whose variables waive a requirement of a profile. A templated value counts
// as a waiver, and so does a value that a run or a play sets for all hosts.
func (p *Project) Exempt(inv *Inventory, unless settings.Unless) func(inventory.HostID) bool {
	dirs := []string{""}
	for _, pair := range p.Pairs {
		if pair.Inventory != inv || len(unless) == 0 {
			continue
		}
		if slices.ContainsFunc(unless, func(want settings.VarValue) bool { return runSets(pair, want) }) {
			return func(inventory.HostID) bool { return true }
		}
		dirs = append(dirs, p.dirWithVars(pair.Program))
	}
	var tests []func(inventory.HostID) bool
	for _, dir := range lists.Unique(dirs) {
		for _, want := range unless {
			tests = append(tests, inventorySets(inv, dir, want))
		}
	}
	return func(h inventory.HostID) bool {
		return slices.ContainsFunc(tests, func(test func(inventory.HostID) bool) bool { return test(h) })
	}
}

// dirWithVars returns the folder of a playbook if it has variables beside it, and otherwise "".
func (p *Project) dirWithVars(program *playbook.Program) string {
	if dir := source.Dir(program.Path); p.loader.Holds(dir, inventory.GroupVarsDir, inventory.HostVarsDir) {
		return dir
	}
	return ""
}

// runSets reports whether a run's extra variables, or else the vars of one of its plays or imports, have a value.
func runSets(pair *Pair, want settings.VarValue) bool {
	fits := func(v *playbook.Var) bool {
		return v != nil && v.Data != nil &&
			hasValue(v.Data.Value(func(*playbook.Data) any { return jinja.Unknown{} }), want)
	}
	if extra := pair.ExtraVars[want.Name]; extra != nil {
		return fits(extra)
	}
	return slices.ContainsFunc(pair.Program.Playbooks, func(file *playbook.File) bool {
		return slices.ContainsFunc(file.Plays, func(play *playbook.Play) bool { return fits(play.Vars[want.Name]) })
	})
}

// inventorySets returns a test for the hosts that have a value in the inventory. The variables of a group that the
// inventory lacks count for every host, since the playbooks may create that group.
func inventorySets(inv *Inventory, playbookDir string, want settings.VarValue) func(inventory.HostID) bool {
	type setting struct {
		rank int
		fits bool
	}
	// strongest has the last setting of each group. The key nil is for the groups that hold every host.
	strongest := map[*inventory.Group]setting{}
	for i, layer := range inv.GroupLayers(playbookDir, inv.VarsOnlyGroups(playbookDir)) {
		group := inv.Group(layer.Group)
		if layer.Group == inventory.All {
			group = nil
		}
		for _, v := range layer.Vars {
			if v.Name == want.Name {
				strongest[group] = setting{i + 1, hasValue(v.Value, want)}
			}
		}
	}
	return func(h inventory.HostID) bool {
		best := strongest[nil]
		for _, group := range inv.HostGroups(h) {
			if s := strongest[group]; s.rank > best.rank {
				best = s
			}
		}
		for _, layer := range inv.HostLayers(playbookDir, h) {
			for _, v := range layer.Vars {
				if v.Name == want.Name {
					best.fits = hasValue(v.Value, want)
				}
			}
		}
		return best.fits
	}
}

func hasValue(value any, want settings.VarValue) bool {
	if _, isUnknown := value.(jinja.Unknown); isUnknown || want.Value == "" {
		return true
	}
	text := fmt.Sprint(value)
	return strings.EqualFold(text, want.Value) || jinja.IsTemplated(text) ||
		want.Value == "true" && ansiblecfg.IsTrue(text)
}
