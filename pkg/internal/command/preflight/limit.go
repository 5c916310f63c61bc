package preflight

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// findLimitedHosts returns the hosts of the inventory that the limit leaves, or false if there is no limit to go by.
func (k *checker) findLimitedHosts() (flow.Hosts, bool) {
	if k.run.Limit == nil {
		return flow.Hosts{}, false
	}
	result, err := pattern.Match(k.run.Inventory, k.run.Limit)
	isDeclared := func(h inventory.HostID) bool { return h >= 0 } // The implicit localhost is not.
	return bitset.Of(lists.Keep(result.Hosts, isDeclared)...), err == nil
}

// limitLeavesNoHost reports whether Ansible refuses the limit, which it compares with the inventory before any play.
func (k *checker) limitLeavesNoHost() bool {
	hosts, ok := k.limitedHosts()
	return ok && hosts.Empty() && k.run.Inventory.IsComplete() && k.run.Inventory.HostCount() > 0
}

// checkLimitedHosts fails for a host that the limit names and only the plays on all reach, such as a new node that
// nobody has put in a group.
func (k *checker) checkLimitedHosts() {
	limited, ok := k.limitedHosts()
	if !ok || !slices.ContainsFunc(k.run.Plays, k.isForGroup) {
		return
	}
	var served flow.Hosts
	for _, play := range k.run.Plays {
		if slices.ContainsFunc(play.Terms, isSpecific) {
			served.AddAll(play.Hosts.Possible)
		}
	}
	var unserved []string
	for _, term := range k.run.Limit {
		named := k.hostsNamedBy(term).And(limited)
		missed := k.run.HostNames(slices.Collect(named.Without(served).All()))
		missed = slices.DeleteFunc(missed, inventory.IsLocalhost)
		if !named.Overlaps(served) {
			unserved = append(unserved, missed...)
		} else if len(missed) > 0 && k.isWhole() {
			k.warnings = append(k.warnings, fmt.Sprintf("--limit: %q also matches %s, which no play for a group gets",
				term.Text, diag.List(missed)))
		}
	}
	unserved = lists.Unique(unserved)
	switch n := len(unserved); {
	case n == 0:
	case !k.isWhole():
		k.doubtf("--limit: no play is for a group of %s, but not all of the run was read", diag.List(unserved))
	default:
		k.failf("--limit: no play is for a group that %s %s in; the plays are for %s",
			diag.List(unserved), diag.Agree(n, "is", "are"), diag.List(k.targetedGroups()))
	}
}

// isWhole reports whether all the groups and plays of the run are known.
func (k *checker) isWhole() bool {
	return !k.run.Inventory.Open && !slices.ContainsFunc(k.run.Unread, mayHoldPlays)
}

// hostsNamedBy returns the hosts that a term of the limit adds by their own names. A term for a group names none.
func (k *checker) hostsNamedBy(term pattern.Term) flow.Hosts {
	inv, whole := k.run.Inventory, term
	whole.Subscript = nil
	_, isGroup, _ := whole.Select(groupsOnly{inv})
	if term.Op != pattern.Union || isGroup && !inv.HasHost(term.Name) {
		return flow.Hosts{}
	}
	hosts, _, _ := term.Select(inv) // checkTerm reports any error.
	return bitset.Of(hosts...)
}

// groupsOnly is an inventory in which no name matches a host.
type groupsOnly struct{ pattern.Graph }

func (groupsOnly) HostCount() int                         { return 0 }
func (groupsOnly) HostID(string) (inventory.HostID, bool) { return 0, false }

// isSpecific reports whether a term selects some hosts, and not simply all of them or the controller.
func isSpecific(term flow.Term) bool {
	return term.Op != pattern.Exclude && term.Name != inventory.All && term.Name != "*" &&
		!inventory.IsLocalhost(term.Name)
}

// isForGroup reports whether a play does its work on a group that an inventory is expected to have.
func (k *checker) isForGroup(play *flow.Play) bool { return len(k.groupsOf(play)) > 0 }

func (k *checker) groupsOf(play *flow.Play) (groups []string) {
	if play.Play.IsCompatibilityPlay() || play.IsLeftOut(nil) {
		return nil
	}
	for _, term := range play.Terms {
		if isSpecific(term) && !k.run.Inventory.HasHost(term.Name) && !k.Projects[0].Profile.IsOptional(term.Name) {
			groups = append(groups, term.Name)
		}
	}
	return groups
}

func (k *checker) targetedGroups() []string {
	return lists.Unique(slices.Concat(lists.Map(k.run.Plays, k.groupsOf)...))
}

// checkTargetInLimit fails for a host or group that the user gives to a play and the limit then takes away.
// origin says where the term comes from.
func (k *checker) checkTargetInLimit(origin string, play *flow.Play, term flow.Term) {
	limited, ok := k.limitedHosts()
	if !ok || k.run.Inventory.Open {
		return
	}
	hosts := term.Hosts.Sure
	isOutside := !hosts.Empty() && !hosts.Overlaps(limited) && !hosts.Overlaps(play.Hosts.Possible)
	if term.Op == pattern.Union && isOutside && !inventory.IsLocalhost(term.Name) && !play.IsLeftOut(nil) {
		k.failf("%s: %q is outside --limit, so the plays for it are skipped", origin, term.Name)
	}
}
