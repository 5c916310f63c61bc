package flow

import (
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/bitset"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
)

// making gathers what one task does to the groups. Nothing shows until the task has run for every host and item.
type making struct {
	play   *Play
	step   *playbook.Step
	next   *state
	joins  []*Join
	byName map[string]*Join
}

func (p *Play) startMaking(step *playbook.Step) *making {
	return &making{play: p, step: step, next: p.run.state.next(), byName: map[string]*Join{}}
}

// joinFor returns the task's one join for a spelt name.
func (m *making) joinFor(name string) *Join {
	if m.byName[name] == nil {
		m.byName[name] = &Join{Group: name, Task: m.step.Task, Play: m.play}
		m.joins = append(m.joins, m.byName[name])
	}
	return m.byName[name]
}

// groupName returns the name that Ansible gives a group.
func (m *making) groupName(spelt string) string {
	pieces := strings.Split(spelt, hole)
	for i, piece := range pieces {
		if i > 0 { // Only the start of the whole name must not be a digit.
			piece = "_" + piece
		}
		pieces[i] = m.play.run.Inventory.GroupName(piece)[min(i, 1):]
	}
	return strings.Join(pieces, hole)
}

func (p *Play) groupBy(step *playbook.Step) {
	m := p.startMaking(step)
	var ran Hosts
	p.execute(step, func(s scope, level Level) {
		keys := s.spellAll(step.Task.Args.Get("key"), level)
		if len(keys) != 1 {
			return
		}
		name := m.groupName(strings.ReplaceAll(keys[0], " ", "-"))
		for _, parent := range s.spellAll(step.Task.Args.Get("parents"), level) {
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
	if ungrouped := m.next.named(inventory.Ungrouped); ungrouped.hosts.Dormant.Overlaps(ran) {
		ungrouped.hosts = ungrouped.hosts.without(grouped)
		m.next.set(inventory.Ungrouped, ungrouped)
	}
	m.finish(ran)
}

func (m *making) adopt(parent, child string) {
	g := m.next.named(child)
	if parent != "" && !strings.Contains(parent, hole) && !slices.Contains(g.parents, parent) {
		g.parents = append(slices.Clip(g.parents), parent)
		m.next.set(child, g)
		if g.exists > Never { // Its earlier members come along.
			earlier := g.order(Dormant)
			m.next.join(parent, &Join{Group: parent, Hosts: g.hosts, order: func() []inventory.HostID { return earlier }}, map[string]bool{})
		}
	}
}

func (p *Play) addHost(step *playbook.Step) {
	m := p.startMaking(step)
	var added Hosts
	orders := map[*Join][]inventory.HostID{}
	p.execute(step, func(s scope, level Level) {
		h := Anyone
		if name := s.spell(step.Task.Args.Get(playbook.HostArgs...), level); strings.Contains(name, hole) {
			level = min(level, Possible)
		} else {
			h = m.next.addHost(inventory.WithoutPort(name))
		}
		added.Add(h)
		groups := s.spellAll(step.Task.Args.Get(playbook.GroupArgs...), level)
		if len(groups) == 1 {
			groups = strings.Split(groups[0], ",")
		}
		for _, name := range append(groups, inventory.All) {
			if name = strings.TrimSpace(name); name != "" {
				join := m.joinFor(m.groupName(name))
				join.Hosts.add(reachOf(bitset.Of(h), level))
				orders[join] = append(orders[join], h)
			}
		}
	})
	for join, order := range orders {
		join.order = func() []inventory.HostID { return order }
	}
	m.finish(added)
}

// finish applies the joins. hosts are all that the task dealt with.
func (m *making) finish(hosts Hosts) {
	if len(m.joins) == 0 {
		return
	}
	for _, join := range m.joins {
		if strings.Contains(join.Group, hole) {
			m.joinUnknown(join)
		} else {
			m.next.join(join.Group, join, map[string]bool{})
			m.play.run.Joins = append(m.play.run.Joins, join)
		}
	}
	// With other values, a templated name would come out differently.
	for _, use := range m.step.Task.Made {
		if use.Kind == playbook.Made && playbook.IsTelling(use.Family) {
			m.next.families = append(m.next.families, family{glob: use.Family, hosts: reachOf(hosts, Dormant)})
		}
	}
	m.play.commit(m.step, m.next)
}

func (m *making) joinUnknown(join *Join) {
	for _, parent := range m.next.named(join.Group).parents {
		m.next.join(parent, join, map[string]bool{})
	}
	delete(m.next.revisions, join.Group)
	if glob, hosts := globOf(join.Group), join.Hosts.atMost(Possible); playbook.IsTelling(glob) {
		m.next.families = append(m.next.families, family{glob: glob, hosts: hosts})
	} else {
		m.next.wild = m.next.wild.or(hosts)
	}
}
