package rules

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// groupSetting is the value of a variable in one layer.
type groupSetting struct {
	layer *inventory.Layer
	inventory.Var
}

// groupSettings are the variables of an inventory's groups, as the plays of one folder see them.
type groupSettings struct {
	inv *project.Inventory
	// strongest holds the winning setting by group and variable. byName holds the same settings by variable, highest
	// precedence first.
	strongest map[string]map[string]groupSetting
	byName    map[string][]groupSetting
	hosts     memo.Map[string, flow.Hosts]
}

type settingsKey struct {
	inv         *project.Inventory
	playbookDir string
}

func (p *pass) groupSettings(inv *project.Inventory, playbookDir string) *groupSettings {
	return p.shared.settings.Get(settingsKey{inv, inv.VarsKey(playbookDir)}, func() *groupSettings {
		s := &groupSettings{inv: inv}
		s.strongest = map[string]map[string]groupSetting{}
		s.byName = map[string][]groupSetting{}
		layers := inv.GroupLayers(playbookDir, nil)
		for i, layer := range slices.Backward(layers) {
			if s.strongest[layer.Group] == nil {
				s.strongest[layer.Group] = map[string]groupSetting{}
			}
			for _, v := range slices.Backward(layer.Vars) {
				if own := s.strongest[layer.Group]; own[v.Name].layer == nil {
					own[v.Name] = groupSetting{&layers[i], v}
					s.byName[v.Name] = append(s.byName[v.Name], own[v.Name])
				}
			}
		}
		return s
	})
}

func (s *groupSettings) hostsOf(group string) flow.Hosts {
	return s.hosts.Get(group, func() flow.Hosts {
		hosts, _ := s.inv.GroupHosts(group)
		return bitset.Of(hosts...)
	})
}

// neighbours returns the sorted names of the groups that have variables and share a host with group. It iterates over
// the group's hosts or over the groups with variables, whichever are fewer.
func (s *groupSettings) neighbours(group string) []string {
	shares := map[string]bool{}
	if hosts, _ := s.inv.GroupHosts(group); len(hosts) < len(s.strongest) {
		for _, h := range hosts {
			for _, g := range s.inv.HostGroups(h) {
				if s.strongest[g.Name] != nil {
					shares[g.Name] = true
				}
			}
		}
	} else {
		for other := range s.strongest {
			if s.hostsOf(group).Overlaps(s.hostsOf(other)) {
				shares[other] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(shares))
}

// competesWith reports whether only the order of their groups decides between two settings.
func (s groupSetting) competesWith(other groupSetting) bool {
	a, b := s.layer, other.layer
	return a.Group != b.Group && a.Stage == b.Stage && (a.Inline || a.Part == b.Part)
}

// loses reports whether any part of low is lost when high overrides it. INI's "22" and YAML's 22 are equal.
func loses(inv *project.Inventory, low, high any) bool {
	_, lowIsMap := low.(*value.Map)
	_, highIsMap := high.(*value.Map)
	if lowIsMap && highIsMap && inv.Config.MergeHashes {
		merged := value.Merge(low, high)
		return !reflect.DeepEqual(value.Merge(merged, low), merged)
	}
	_, isBool := high.(bool)
	isSameText := !lowIsMap && fmt.Sprint(low) == fmt.Sprint(high) ||
		isBool && strings.EqualFold(fmt.Sprint(low), fmt.Sprint(high))
	return !isSameText && !reflect.DeepEqual(low, high)
}

// playsOn returns the plays that may get a host of an inventory.
func (p *pass) playsOn(inv *project.Inventory) []*flow.Play {
	var plays []*flow.Play
	for _, run := range p.Scope(inv).Runs {
		mayGetHosts := func(play *flow.Play) bool { return play.Hosts.Best() >= flow.Possible }
		plays = append(plays, lists.Keep(run.Plays, mayGetHosts)...)
	}
	return plays
}

// playDirs returns the folders of the plays that may get a host of an inventory, or "" alone if there is none.
func (p *pass) playDirs(inv *project.Inventory) []string {
	return p.shared.playDirs.Get(inv, func() []string {
		dirs := lists.Map(p.playsOn(inv), func(play *flow.Play) string { return play.Body.Dir })
		if len(dirs) == 0 {
			return []string{""}
		}
		return slices.Compact(slices.Sorted(slices.Values(dirs)))
	})
}

// sampleHosts returns the first few hosts that the inventory declares. It bounds the cost of rules that check hosts one
// by one.
func sampleHosts(inv *project.Inventory, hosts flow.Hosts) []inventory.HostID {
	var sample []inventory.HostID
	for h := range hosts.All() {
		if len(sample) == convention.SampledHosts || int(h) >= inv.HostCount() {
			break
		}
		if h >= 0 {
			sample = append(sample, h)
		}
	}
	return sample
}
