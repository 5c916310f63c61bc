package project

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// GroupFault is one way in which an inventory differs from what a profile expects.
type GroupFault struct {
	Kind GroupFaultKind
	// Expected is the group's name in the release, and Name the name that the inventory has in its place, if any.
	Expected, Name string
	// IsSameName is set if Name is an old name of the group, or differs only in case and separators.
	IsSameName bool
	// Hosts are those that are in Name and not in Expected, or that are in no group because Expected is missing.
	Hosts []inventory.HostID
	// Unless is the condition under which a missing or empty group is not required.
	Unless settings.Unless
}

// GroupFaultKind is the kind of a GroupFault.
type GroupFaultKind uint8

const (
	// MissingGroup and EmptyGroup are required groups.
	MissingGroup GroupFaultKind = iota
	EmptyGroup
	// UnplacedHosts is a missing group in an inventory with hosts that are in no expected group, and may belong in it.
	UnplacedHosts
	// MisspeltGroup is a misspelling of an expected group, and MisspeltVars is one in group_vars.
	MisspeltGroup
	MisspeltVars
	// DroppedName is an old name that the release no longer supports, and DeprecatedName one that still works.
	DroppedName
	DeprecatedName
)

// comparison compares one inventory with a profile.
type comparison struct {
	*profileMatcher
	inv       *Inventory
	spellings []spelling
	// decidedByCode holds the current names of the groups that are checked against the available playbooks, not the
	// profile.
	decidedByCode map[string]bool
}

// bestRelease returns the newest of the releases that the inventory fits best. The release in use is unknown, so a
// problem is certain only if no release accepts the inventory.
func (c comparison) bestRelease() settings.Version {
	cost := func(release settings.Version) (sum int) {
		for _, fault := range c.faults(release) {
			switch fault.Kind {
			case MissingGroup, EmptyGroup: // A look-alike suggests this release, and a missing group does not.
				sum += 2
			case UnplacedHosts, MisspeltGroup, MisspeltVars, DroppedName:
				sum++
			}
		}
		return sum
	}
	byCost := func(a, b settings.Version) int { return cmp.Compare(cost(a), cost(b)) }
	return slices.MinFunc(c.profile.Releases(), byCost)
}

// entries returns the groups that the profile expects in a release, except those that the available playbooks use.
func (c comparison) entries(release settings.Version) []settings.ExpectedGroup {
	return lists.Keep(c.profile.Expected, func(g settings.ExpectedGroup) bool {
		return g.HoldsIn(release) && !c.decidedByCode[c.profile.CurrentName(g.Name)]
	})
}

// isLeftToCode reports whether the available playbooks use every expected group, so that the profile is not needed.
func (c comparison) isLeftToCode(release settings.Version) bool { return len(c.entries(release)) == 0 }

func (c comparison) faults(release settings.Version) []GroupFault {
	all := c.entries(release)
	var faults []GroupFault
	for _, name := range lists.Unique(lists.Map(all, func(g settings.ExpectedGroup) string { return g.Name })) {
		entries := lists.Keep(all, func(g settings.ExpectedGroup) bool { return g.Name == name })
		if c.code().made[name] {
			continue
		}
		var misnamed []GroupFault
		for _, s := range c.spellings {
			if s.name == name || c.profile.CurrentName(s.meant.Name) != c.profile.CurrentName(name) {
				continue
			}
			if fault, ok := c.misnamed(s, entries, release); ok {
				misnamed = append(misnamed, fault)
			}
		}
		faults = append(faults, misnamed...)
		if !slices.ContainsFunc(misnamed, func(f GroupFault) bool { return f.Kind != MisspeltVars }) {
			faults = append(faults, c.missingOrEmpty(entries)...)
		}
	}
	return faults
}

// misnamed checks a name that the inventory has in place of the group that entries describe.
func (c comparison) misnamed(s spelling, entries []settings.ExpectedGroup, v settings.Version) (GroupFault, bool) {
	expected := entries[0].Name
	fault := GroupFault{Kind: MisspeltGroup, Expected: expected, Name: s.name}
	fault.IsSameName = s.isExact() || s.meant.IsCertain()
	if _, mayBeGroup := c.inv.MayAddGroup(s.name); s.isVarsOnly {
		// The rule unloaded-vars compares group_vars with the groups that the inventory has.
		isOnlyOne := !slices.ContainsFunc(c.spellings, func(other spelling) bool { return other.name == expected })
		fault.Kind = MisspeltVars
		isMade := slices.ContainsFunc(entries, func(g settings.ExpectedGroup) bool { return g.IsMade })
		return fault, isMade && isOnlyOne && !mayBeGroup
	}
	inExpected := bitset.Of(c.inv.HostsOf(expected)...)
	fault.Hosts = lists.Keep(c.inv.HostsOf(s.name), func(h inventory.HostID) bool { return !inExpected.Has(h) })
	if !inExpected.Empty() && len(fault.Hosts) == 0 {
		return fault, false
	}
	if s.isExact() && expected == c.profile.CurrentName(s.name) {
		fault.Kind = DeprecatedName
		isDropped := func(g settings.ExpectedGroup) bool { return v.Compare(g.OldNameUntil) > 0 }
		if len(fault.Hosts) > 0 && slices.ContainsFunc(entries, isDropped) {
			fault.Kind = DroppedName
		}
		return fault, true
	}
	// If the right group exists too, the similar one may be the user's own.
	isOwn := !inExpected.Empty() &&
		(s.meant.Likeness == similar.OneEdit || len(c.withoutExpectedGroup(fault.Hosts)) == 0)
	return fault, !isOwn && !c.inv.HasHost(expected) && !c.mayBeSupplied(expected)
}

// withoutExpectedGroup returns those of hosts that are in no expected group. Being under a group that only gathers
// other expected groups does not count.
func (c comparison) withoutExpectedGroup(hosts []inventory.HostID) []inventory.HostID {
	var placed bitset.Set[inventory.HostID]
	isExpected := func(g *inventory.Group) bool { return slices.Contains(c.names, g.Name) }
	for _, name := range c.names {
		if g := c.inv.Group(name); g != nil && slices.ContainsFunc(g.Children, isExpected) {
			placed.AddAll(bitset.Of(g.Direct()...))
		} else {
			placed.AddAll(bitset.Of(c.inv.HostsOf(name)...))
		}
	}
	return lists.Keep(hosts, func(h inventory.HostID) bool {
		name := c.inv.HostName(h)
		return !placed.Has(h) && !inventory.IsLocalhost(name) && !slices.Contains(c.names, name)
	})
}

// mayBeSupplied reports whether a source that was not read may create a group or put hosts in it.
func (c comparison) mayBeSupplied(name string) bool {
	if g := c.inv.Group(name); g != nil {
		return c.inv.MayFill(g)
	}
	_, ok := c.inv.MayAddGroup(name)
	return ok
}

// missingOrEmpty returns the fault, if there is one, of a required group that is missing or empty.
func (c comparison) missingOrEmpty(entries []settings.ExpectedGroup) []GroupFault {
	name := entries[0].Name
	if len(c.inv.HostsOf(name)) > 0 || c.inv.Sample || c.inv.AsRead.Failed || c.mayBeSupplied(name) {
		return nil
	}
	kind := MissingGroup
	if c.inv.Group(name) != nil {
		kind = EmptyGroup
	}
	for _, g := range entries {
		if g.Required && (kind == MissingGroup || !g.MayBeEmpty) && !c.isWaived(g.Unless) && !c.isInOtherLayer(name) {
			return []GroupFault{{Kind: kind, Expected: name, Unless: g.Unless}}
		}
	}
	for _, g := range entries {
		if !g.TakesOtherHosts || kind != MissingGroup || len(c.decidedByCode) > 0 {
			continue
		}
		others := c.withoutExpectedGroup(c.inv.HostsOf(inventory.All))
		isExplained := slices.ContainsFunc(c.spellings, func(s spelling) bool { return !s.isExact() && !s.isVarsOnly })
		if len(others) == 0 || isExplained || c.isWaived(g.Unless) || c.isInOtherLayer(name) {
			continue
		}
		// A host under a group that gathers the expected ones is surely meant to be part of the project.
		isOther := bitset.Of(others...).Has
		holdsOther := func(parent string) bool { return slices.ContainsFunc(c.inv.HostsOf(parent), isOther) }
		if !slices.ContainsFunc(c.names, holdsOther) {
			kind = UnplacedHosts
		}
		return []GroupFault{{Kind: kind, Expected: name, Hosts: others}}
	}
	return nil
}

func (c comparison) isWaived(unless settings.Unless) bool {
	return slices.ContainsFunc(c.inv.HostsOf(inventory.All), c.project.Exempt(c.inv, unless))
}

// isInOtherLayer reports whether a file beside the inventory has a group, and looks like another part of one cluster:
// no expected group has hosts in both.
func (c comparison) isInOtherLayer(group string) bool {
	return slices.ContainsFunc(c.project.AllInventories(), func(other *Inventory) bool {
		isInBoth := func(name string) bool { return len(other.HostsOf(name)) > 0 && len(c.inv.HostsOf(name)) > 0 }
		return filepath.Dir(other.Name) == filepath.Dir(c.inv.Name) && c.project.Tree().IsFile(other.Name) &&
			len(other.HostsOf(group)) > 0 && !slices.ContainsFunc(c.names, isInBoth)
	})
}
