package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

var tiedVariable = &Rule{
	Name: "tied-variable",
	Doc: Doc{
		Summary: "A play targets a group, and a host gets a variable from another group only because that name sorts " +
			"later.",
		Why: "A host has the variables of all its groups, whichever one the play names. Among groups of the same " +
			"depth and priority, the last in alphabetical order wins, so a host in both `production` and `staging` " +
			"is deployed as staging.",
		Wrong: `-- inventory/hosts.ini --
[production]
shop
[staging]
shop
-- inventory/group_vars/production.yml --
branch: stable
-- inventory/group_vars/staging.yml --
branch: next
-- site.yml --
- hosts: production
  tasks:
    - debug: msg="{{ branch }}"
`,
		Right: `-- inventory/hosts.ini --
[production]
shop-live ansible_host=shop.example.com
[staging]
shop-preview ansible_host=shop.example.com
-- inventory/group_vars/production.yml --
branch: stable
-- inventory/group_vars/staging.yml --
branch: next
-- site.yml --
- hosts: production
  tasks:
    - debug: msg="{{ branch }}"
`,
		Limits: "The play must name the losing group and not the winning one, and its tasks must read the variable. " +
			"If the result is intended, set `ansible_group_priority` in the inventory file, or make the winner a " +
			"child of the loser.",
	},
	run: func(p *pass) {
		t := &tieFinder{pass: p, depths: inventory.Depths{}, rivals: map[rivalsKey]map[string]flow.Hosts{}}
		for _, run := range p.Runs {
			for _, play := range run.Plays {
				for _, term := range play.Terms {
					isGroup := term.IsLiteral() && term.Name != inventory.All && run.Inventory.Group(term.Name) != nil
					if isGroup && term.Op != pattern.Exclude {
						t.check(run, play, term)
					}
				}
			}
		}
	},
}

type tieFinder struct {
	*pass
	depths inventory.Depths
	rivals map[rivalsKey]map[string]flow.Hosts
}

type rivalsKey struct {
	settings *groupSettings
	group    string
}

// isTie reports whether winner overrides a different value only because of alphabetical order.
func (t *tieFinder) isTie(s *groupSettings, loser, winner groupSetting) bool {
	a := s.inv.Group(loser.layer.Group)
	b := s.inv.Group(winner.layer.Group)
	return loser.competesWith(winner) && a.Name < b.Name && a.Priority() == b.Priority() &&
		t.depths.Of(a) == t.depths.Of(b) && loses(s.inv, loser.Value, winner.Value)
}

// contested returns, for each variable of a group, its hosts that are also in a group that wins a tie.
func (t *tieFinder) contested(s *groupSettings, group string) map[string]flow.Hosts {
	key := rivalsKey{s, group}
	if t.rivals[key] == nil {
		t.rivals[key] = map[string]flow.Hosts{}
		if len(s.strongest[group]) == 0 {
			return nil
		}
		for _, other := range s.neighbours(group) {
			for name, own := range s.strongest[group] {
				if rival, ok := s.strongest[other][name]; ok && t.isTie(s, own, rival) {
					t.rivals[key][name] = t.rivals[key][name].Or(s.hostsOf(other).And(s.hostsOf(group)))
				}
			}
		}
	}
	return t.rivals[key]
}

// winnerOfTie returns the group whose value a host gets instead of loser's, or "" if it is not decided by a tie.
func (t *tieFinder) winnerOfTie(s *groupSettings, play *flow.Play, h inventory.HostID, loser, name string) string {
	variables := play.Variables(h)
	definitions := variables.Definitions(name)
	lost := slices.IndexFunc(definitions, func(d flow.Definition) bool {
		return d.Origin == flow.OfGroup && d.Owner == loser
	})
	if lost < 1 || definitions[0].Origin != flow.OfGroup {
		return ""
	}
	winner := definitions[0].Owner
	isNamed := slices.ContainsFunc(play.Terms, func(term flow.Term) bool { return term.Name == winner })
	winning := s.strongest[winner][name]
	if isNamed || winning.layer == nil || !t.isTie(s, s.strongest[loser][name], winning) {
		return ""
	}
	low, isLowKnown := variables.ValueOf(definitions[lost])
	high, isHighKnown := variables.ValueOf(definitions[0])
	if isLowKnown && isHighKnown && !loses(s.inv, low, high) { // Two templates may have the same result.
		return ""
	}
	return winner
}

// check reports one finding for each group that overrides variables of a term's group.
func (t *tieFinder) check(run *flow.Run, play *flow.Play, term flow.Term) {
	s := t.groupSettings(run.Inventory, play.Body.Dir)
	contested := t.contested(s, term.Name)
	lost, hostOf := map[string][]string{}, map[string]inventory.HostID{}
	for _, name := range slices.Sorted(maps.Keys(contested)) {
		if !strings.HasPrefix(name, "ansible_") && !t.reads().ByTasks(play.Body).Has(name) {
			continue
		}
		for _, h := range sampleHosts(run.Inventory, contested[name].And(play.Hosts.Sure)) {
			if winner := t.winnerOfTie(s, play, h, term.Name, name); winner != "" {
				if lost[winner] = append(lost[winner], name); len(lost[winner]) == 1 {
					hostOf[winner] = h
				}
				break
			}
		}
	}
	for _, winner := range slices.Sorted(maps.Keys(lost)) {
		names := lost[winner]
		f := diag.Finding{
			Span: s.strongest[term.Name][names[0]].Key, Name: names[0], Inventories: inventoryNames(run.Inventory),
			Message: fmt.Sprintf("in a play on %q, %s gets %q from group %q",
				term.Name, run.HostName(hostOf[winner]), names[0], winner),
			Details: lines("the host is in both groups, and the name that sorts last wins; " +
				"ansible_group_priority in the inventory file sets the order"),
			Related: []diag.Related{
				{Span: s.strongest[winner][names[0]].Key, Message: "this one wins"},
				{Span: term.Span, Message: "the play"},
			},
		}
		if len(names) > 1 {
			f.Details = append(f.Details, "the same goes for "+diag.List(names[1:]))
		}
		f.Grounds = diag.Grounds{Certainty: diag.Likely, Evidence: run.Evidence}
		t.reportPlace(f)
	}
}
