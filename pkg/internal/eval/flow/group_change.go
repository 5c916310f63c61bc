package flow

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// groupChange gathers what one task does to the groups. Nothing shows until the task has run for every host and item.
type groupChange struct {
	play   *Play
	step   *playbook.Step
	next   *state
	joins  []*Join
	byName map[string]*Join
	// joined counts the groups that hosts have joined, directly or from below.
	joined int
}

func (p *Play) startGroupChange(step *playbook.Step) *groupChange {
	return &groupChange{play: p, step: step, next: p.run.state.next(), byName: map[string]*Join{}}
}

// joinFor returns the task's one join for a rendered name.
func (m *groupChange) joinFor(name string) *Join {
	if m.byName[name] == nil {
		m.byName[name] = &Join{Group: name, Task: m.step.Task, Play: m.play}
		m.joins = append(m.joins, m.byName[name])
	}
	return m.byName[name]
}

// join is state.join, under a limit: a loop can make a chain of parents, each of which takes in all below it.
func (m *groupChange) join(name string, join *Join) {
	if m.joined > 3*MaxSteps {
		m.play.run.exhaust(m.step.Task.Span)
		m.next.wild = m.next.wild.or(join.Hosts.atMost(Possible))
		return
	}
	seen := map[string]bool{}
	m.next.join(name, join, seen)
	m.joined += len(seen)
}

// groupName returns the name that to_safe_group_name gives a group.
func (m *groupChange) groupName(rendered string) string {
	pieces := strings.Split(rendered, unknownPart)
	for i, piece := range pieces {
		if i > 0 { // Only the start of the whole name must not be a digit.
			piece = "_" + piece
		}
		pieces[i] = m.play.run.Inventory.GroupName(piece)[min(i, 1):]
	}
	return strings.Join(pieces, unknownPart)
}

// groupBy imitates the group_by action and InventoryManager.add_dynamic_group. A space in a name becomes a hyphen.
func (p *Play) groupBy(step *playbook.Step) {
	m := p.startGroupChange(step)
	var ran Hosts
	p.execute(step, func(s scope, level Level) {
		keys := s.argNames(level, "key")
		if len(keys) != 1 {
			return
		}
		name := m.groupName(strings.ReplaceAll(keys[0], " ", "-"))
		for _, parent := range s.argNames(level, "parents") {
			m.adopt(m.groupName(strings.ReplaceAll(parent, " ", "-")), name)
		}
		s.effects = append(s.effects, func(members Hosts) {
			m.joinFor(name).Hosts.add(reachOf(members, level))
			ran.AddAll(members)
		})
	})
	var grouped Reach
	for _, join := range m.joins {
		join.order = sync.OnceValue(func() []inventory.HostID { return p.Order(join.Hosts.Dormant) })
		grouped.add(join.Hosts)
	}
	m.leaveUngrouped(grouped)
	m.finish(ran)
}

// adopt puts a group under one of the parents that group_by gives.
func (m *groupChange) adopt(parent, child string) {
	g := m.next.named(child)
	if parent != "" && !strings.Contains(parent, unknownPart) && !slices.Contains(g.parents, parent) {
		g.parents = append(slices.Clip(g.parents), parent)
		m.next.set(child, g)
		above := m.next.named(parent)
		above.children = append(above.children, child)
		m.next.set(parent, above)
		if g.exists > Never { // Its earlier members come along.
			earlier := g.order(Dormant)
			m.join(parent, &Join{Group: child, Hosts: g.hosts, order: func() []inventory.HostID { return earlier }})
		}
	}
}

// addHost imitates the add_host action and InventoryManager.add_dynamic_host. The action bypasses the host loop, so it
// runs for one host.
func (p *Play) addHost(step *playbook.Step) {
	m := p.startGroupChange(step)
	var added Hosts
	var grouped Reach
	orders := map[*Join][]inventory.HostID{}
	p.execute(step, func(s scope, level Level) {
		h, known := Anyone, len(m.next.added)
		names := s.argNames(level, playbook.HostArgs...)
		if len(names) != 1 || strings.Contains(names[0], unknownPart) {
			level = min(level, Possible)
		} else {
			h = m.next.addHost(inventory.WithoutPort(names[0]))
		}
		added.Add(h)
		isNew, host, groups := len(m.next.added) > known, reachOf(bitset.Of(h), level), s.addedGroups(level)
		if s.giveVars(h, level); isNew {
			s.giveHostVars(h, m.next.hostName(h))
		}
		if len(groups) > 0 {
			grouped.add(host)
		} else if isNew {
			groups = append(groups, inventory.Ungrouped)
		}
		for _, name := range append(groups, inventory.All) {
			join := m.joinFor(m.groupName(name))
			if join.Hosts.add(host); isNew || name != inventory.All {
				orders[join] = append(orders[join], h)
			}
		}
	})
	for _, join := range m.joins {
		join.order = func() []inventory.HostID { return orders[join] }
	}
	if p.firstAddHost == nil && !added.Without(p.Hosts.Sure).Empty() {
		p.firstAddHost = step
	}
	m.leaveUngrouped(grouped)
	m.finish(added)
}

// addedGroups returns the groups that an add_host names.
func (s scope) addedGroups(level Level) []string {
	arg, isGiven := s.arg(playbook.GroupArgs...)
	if !isGiven {
		return nil
	}
	groups := s.valueNames(arg, level, maxNesting)
	if _, isList := arg.([]any); len(groups) == 1 && !isList { // The items of a list are not split.
		groups = strings.Split(groups[0], ",")
	}
	for i, name := range groups {
		groups[i] = strings.TrimSpace(name)
	}
	return slices.DeleteFunc(groups, func(name string) bool { return name == "" })
}

// giveVars computes the other arguments of an add_host, which become variables of h.
func (s scope) giveVars(h inventory.HostID, level Level) {
	for i, arg := range s.step.Task.Args {
		if slices.Contains(playbook.HostArgs, arg.Name) || slices.Contains(playbook.GroupArgs, arg.Name) {
			continue
		}
		value := s.jinja.Force(s.data(arg.Data))
		s.recordFailures(value, level)
		if _, failed := value.(jinja.Undefined); failed || level < Sure {
			value = jinja.Unknown{}
		}
		if level > Dormant {
			s.rendered = nil
			s.give(h, &s.step.Task.Args[i], value)
		}
	}
}

// giveHostVars gives a new host what its files in host_vars hold.
func (s scope) giveHostVars(h inventory.HostID, name string) {
	for _, file := range s.play.run.Program.Playbooks {
		for _, layer := range s.play.run.state.fleet.AddedHostLayers(filepath.Dir(file.Path), name) {
			for _, v := range layer.Vars {
				s.play.run.own(h, v.Name)
			}
		}
	}
}

// leaveUngrouped takes hosts that have joined a group out of ungrouped, as InventoryData.reconcile_inventory does.
func (m *groupChange) leaveUngrouped(grouped Reach) {
	if ungrouped := m.next.named(inventory.Ungrouped); ungrouped.hosts.Dormant.Overlaps(grouped.Dormant) {
		ungrouped.hosts = ungrouped.hosts.without(grouped)
		m.next.set(inventory.Ungrouped, ungrouped)
	}
}

// finish applies the joins. hosts are all that the task dealt with.
func (m *groupChange) finish(hosts Hosts) {
	if len(m.joins) == 0 {
		return
	}
	for _, join := range m.joins {
		if strings.Contains(join.Group, unknownPart) {
			m.joinUnknown(join)
		} else {
			m.join(join.Group, join)
			m.play.run.Joins = append(m.play.run.Joins, join)
		}
	}
	// With other values, a templated name would come out differently.
	for _, use := range m.step.Task.Made {
		if use.Kind == playbook.Made && playbook.IsSpecific(use.Family) {
			m.next.addFamily(use.Family, reachOf(hosts, Dormant))
		}
	}
	m.play.commit(m.step, m.next)
}

// joinUnknown applies a join whose group has an unknown part in its name.
func (m *groupChange) joinUnknown(join *Join) {
	for _, parent := range m.next.named(join.Group).parents {
		m.join(parent, join)
	}
	delete(m.next.revisions, join.Group)
	if glob, hosts := globOf(join.Group), join.Hosts.atMost(Possible); playbook.IsSpecific(glob) {
		m.next.addFamily(glob, hosts)
	} else {
		m.next.wild = m.next.wild.or(hosts)
	}
}
