package diff

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// membership compares the groups of one inventory, as its runs leave them.
type membership struct {
	comparer *flow.Comparer
	old, new *version
	declared memo.Map[string, bool]
	// edited returns the groups that the inventory's sources define differently, and those above them.
	edited func() []string
}

func newMembership(comparer *flow.Comparer, before, after *version) *membership {
	m := &membership{comparer: comparer, old: before, new: after}
	m.edited = sync.OnceValue(func() []string {
		return slices.DeleteFunc(
			union(before.groupNames(), after.groupNames()),
			func(name string) bool { return !m.isEdited(name) },
		)
	})
	return m
}

// isEdited reports whether the sources give a group other hosts, or the same hosts in another order.
func (m *membership) isEdited(group string) bool {
	return m.declared.Get(group, func() bool {
		was, existed := m.old.GroupHosts(group)
		is, exists := m.new.GroupHosts(group)
		return existed != exists || !slices.EqualFunc(was, is, func(a, b inventory.HostID) bool {
			return m.old.HostName(a) == m.new.HostName(b)
		})
	})
}

// differs reports whether code that lists a group may see another list.
func (m *membership) differs(before, after *flow.Run, group string) bool {
	if m.isEdited(group) {
		return true
	}
	if len(before.Joins)+len(after.Joins) == 0 {
		return false
	}
	existed, was := before.Group(group)
	exists, is := after.Group(group)
	// Hosts join a group in the order of the play that adds them.
	isReordered := m.new.Group(group) == nil && is.Possible.Len() > 1 &&
		slices.ContainsFunc(after.Joins, func(j *flow.Join) bool {
			return m.isReordered(before, j.Play)
		})
	return existed != exists || was.Possible.Len() != is.Possible.Len() || !m.moved(before, after, group).Empty() ||
		isReordered
}

// isReordered reports whether the hosts that a play keeps are in another order in the inventory.
func (m *membership) isReordered(before *flow.Run, play *flow.Play) bool {
	return slices.ContainsFunc(append(play.Groups(), inventory.All), func(group string) bool {
		if !m.isEdited(group) {
			return false
		}
		was, _ := m.old.GroupHosts(group)
		is, _ := m.new.GroupHosts(group)
		oldNames, newNames := before.HostNames(was), play.Run().HostNames(is)
		return !slices.Equal(
			without(oldNames, without(oldNames, newNames)), without(newNames, without(newNames, oldNames)),
		)
	})
}

// moved returns the hosts that join or leave a group, by their new numbers.
func (m *membership) moved(before, after *flow.Run, group string) flow.Hosts {
	_, was := before.Group(group)
	_, is := after.Group(group)
	var moved flow.Hosts
	for _, pair := range [][2]flow.Hosts{{was.Sure, is.Sure}, {was.Possible, is.Possible}} {
		old := m.comparer.Renumber(pair[0], before, after)
		moved = moved.Or(old.Without(pair[1])).Or(pair[1].Without(old))
	}
	return moved
}

// changedGroups returns all groups for which differs holds.
func (m *membership) changedGroups(before, after *flow.Run) []string {
	var joined []string
	for _, run := range []*flow.Run{before, after} {
		for _, join := range run.Joins {
			joined = append(append(joined, join.Group), run.Parents(join.Group)...)
		}
	}
	joined = slices.DeleteFunc(union(joined, nil), func(group string) bool { return !m.differs(before, after, group) })
	return union(m.edited(), joined)
}
