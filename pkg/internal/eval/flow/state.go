package flow

import (
	"slices"
	"sort"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

// state is the groups at one moment of a run. A task that changes them makes the next state.
type state struct {
	fleet *fleet
	// history is shared by a run's states, each of which sees it up to its own version. It is nil until something
	// changes.
	*history
	version int
	// made are the groups that the inventory lacks.
	made []string
	// families are groups whose names are only partly known.
	families []family
	// wild are the hosts that joined a group whose name is not known at all.
	wild Reach
	// added are the names of the hosts that add_host made. Their numbers follow the inventory's.
	added []string
	// refreshed is set after meta: refresh_inventory, when any group may exist and have more hosts.
	refreshed bool
}

// history is all that a run has changed. Sharing it means that a state need not copy the one before.
type history struct {
	// revisions gives the forms that each group has had, oldest first.
	revisions map[string][]revision
	addedID   map[string]inventory.HostID
}

type revision struct {
	version int
	group
}

type group struct {
	exists Level
	hosts  Reach
	// declared are the inventory's hosts, in order, and joins those that came later.
	declared []inventory.HostID
	joins    []*Join
	// parents and children are those that the run has added.
	parents, children []string
	// name and state say where a group that the run has changed is from.
	name  string
	state *state
}

type family struct {
	glob  string
	hosts Reach
}

// addFamily skips a family that adds nothing, because every missing name is matched against each one.
func (s *state) addFamily(glob string, hosts Reach) {
	if !slices.ContainsFunc(s.families, func(f family) bool { return f.glob == glob && f.hosts.holdsAll(hosts) }) {
		s.families = append(s.families, family{glob, hosts})
	}
}

// next returns the state that follows s, which must be the run's latest.
func (s *state) next() *state {
	next := *s
	if next.version++; next.history == nil {
		next.history = &history{revisions: map[string][]revision{}, addedID: map[string]inventory.HostID{}}
	}
	return &next
}

// changed returns a group if the run has changed it.
func (s *state) changed(name string) (group, bool) {
	if s.history == nil {
		return group{}, false
	}
	revisions := s.revisions[name]
	n := sort.Search(len(revisions), func(i int) bool { return revisions[i].version > s.version })
	if n == 0 {
		return group{}, false
	}
	return revisions[n-1].group, true
}

// allChanged yields the groups that the run has changed.
func (s *state) allChanged(yield func(string, group) bool) {
	if s.history == nil {
		return
	}
	for name := range s.revisions {
		if g, ok := s.changed(name); ok && !yield(name, g) {
			return
		}
	}
}

func (s *state) set(name string, g group) {
	g.name, g.state = name, s
	revisions := s.revisions[name]
	if n := len(revisions); n > 0 && revisions[n-1].version == s.version {
		revisions = revisions[:n-1]
	}
	s.revisions[name] = append(revisions, revision{s.version, g})
}

// named returns a group without what families add to it.
func (s *state) named(name string) group {
	if g, ok := s.changed(name); ok {
		return g
	}
	g, _ := s.fleet.group(name)
	return g
}

func (s *state) group(name string) group {
	g := s.named(name)
	if s.refreshed {
		g.exists, g.hosts = max(g.exists, Possible), g.hosts.or(anyone)
	}
	if g.exists == Sure && s.fleet.Group(name) != nil {
		return g
	}
	for _, f := range s.families {
		if pattern.Glob(f.glob, name) {
			g.exists, g.hosts = max(g.exists, f.hosts.Best()), g.hosts.or(f.hosts)
		}
	}
	if _, ok := s.fleet.MayAddGroup(name); ok {
		g.exists, g.hosts = max(g.exists, Possible), g.hosts.or(anyone)
	}
	return g
}

// order returns the group's hosts of at least that level, as Group.get_hosts lists them.
func (g group) order(level Level) []inventory.HostID {
	hosts := g.hosts.at(level)
	if len(g.joins) == 0 && hosts.Len() >= len(g.declared) {
		return g.declared
	}
	var order []inventory.HostID
	var seen Hosts
	add := func(candidates []inventory.HostID) {
		for _, h := range candidates {
			if h != Anyone && hosts.Has(h) && !seen.Has(h) {
				seen.Add(h)
				order = append(order, h)
			}
		}
	}
	if len(g.joins) > 0 {
		g.state.descend(g.name, add)
	}
	add(g.declared)
	for _, join := range g.joins {
		add(join.order())
	}
	return order
}

// descend visits the hosts that are directly in a group, and then in each group under it, level by level.
func (s *state) descend(top string, visit func([]inventory.HostID)) {
	seen := map[string]bool{}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if declared := s.fleet.Group(name); declared != nil {
			visit(declared.Direct())
			for _, child := range declared.Children {
				queue = append(queue, child.Name)
			}
		}
		g, _ := s.changed(name)
		for _, join := range g.joins {
			if join.Group == name {
				visit(join.order())
			}
		}
		queue = append(queue, g.children...)
	}
}

// join puts hosts into a group and into every group above it.
func (s *state) join(name string, join *Join, seen map[string]bool) {
	if seen[name] {
		return
	}
	seen[name] = true
	g := s.named(name)
	if g.exists == Never && len(g.joins) == 0 {
		s.made = append(s.made, name)
	}
	g.exists, g.hosts = max(g.exists, join.Hosts.Best()), g.hosts.or(join.Hosts)
	g.joins = append(g.joins, join)
	s.set(name, g)
	for _, parent := range s.parentsOf(name) {
		s.join(parent, join, seen)
	}
}

func (s *state) parentsOf(name string) []string {
	g, _ := s.changed(name)
	parents := slices.Clone(g.parents)
	if declared := s.fleet.Group(name); declared != nil {
		for _, parent := range declared.Parents {
			parents = append(parents, parent.Name)
		}
	}
	// A host that joins a group is already in all.
	return slices.DeleteFunc(parents, func(parent string) bool { return parent == inventory.All })
}

// rename gives a group of the inventory another name, or merges it into the group of that name.
func (s *state) rename(r similar.Rename) {
	old := s.named(r.Old)
	merged := s.named(r.New)
	if merged.exists == Never {
		s.made = append(s.made, r.New)
	}
	merged.exists, merged.parents = Sure, s.parentsOf(r.Old)
	s.set(r.New, merged)
	s.set(r.Old, group{})
	s.join(
		r.New,
		&Join{Group: r.New, Hosts: old.hosts, order: func() []inventory.HostID { return old.declared }},
		map[string]bool{},
	)
}

func (s *state) hostID(name string) (inventory.HostID, bool) {
	if h, ok := s.fleet.HostID(name); ok {
		return h, true
	}
	if s.history == nil {
		return 0, false
	}
	h, ok := s.addedID[name]
	return h, ok && int(h) < s.fleet.HostCount()+len(s.added)
}

// anyHostID also knows the implicit localhost.
func (s *state) anyHostID(name string) (inventory.HostID, bool) {
	if h, ok := s.hostID(name); ok {
		return h, true
	}
	return s.fleet.Localhost(name)
}

func (s *state) hostName(h inventory.HostID) string {
	if added := int(h) - s.fleet.HostCount(); added >= 0 {
		return s.added[added]
	}
	return s.fleet.HostName(h)
}

func (s *state) addHost(name string) inventory.HostID {
	h, ok := s.hostID(name)
	if !ok {
		h = inventory.HostID(s.fleet.HostCount() + len(s.added))
		s.added, s.addedID[name] = append(s.added, name), h
	}
	return h
}

// view is a state as a pattern.Graph that holds what is at least of one level.
type view struct {
	*state
	level Level
}

func (v view) GroupNames() []string {
	names := v.fleet.GroupNames()
	if v.history == nil {
		return names
	}
	return slices.DeleteFunc(slices.Concat(names, v.made), v.lacks)
}

// lacks reports whether the run has left a group less sure to exist than the view asks.
func (v view) lacks(name string) bool {
	g, isChanged := v.changed(name)
	return isChanged && g.exists < v.level
}

// Matching implements pattern.GlobCache. The inventory's own names are tested once for all runs.
func (v view) Matching(glob string, matches func(name string) bool) pattern.Names {
	if v.history == nil || v.fleet.uncached { // selectTerm caches the whole selection of an unchanged state.
		return pattern.Matching(v, matches)
	}
	declared := v.fleet.globs.Get(glob, func() globMatches {
		names := pattern.Matching(view{v.fleet.start, Sure}, matches)
		return globMatches{names.Groups, bitset.Of(names.Hosts...)}
	})
	found := pattern.Names{
		Groups: slices.DeleteFunc(slices.Concat(declared.groups, lists.Keep(v.made, matches)), v.lacks),
		Hosts:  slices.Collect(declared.hosts.All()),
	}
	for i, name := range v.added {
		if matches(name) {
			found.Hosts = append(found.Hosts, inventory.HostID(v.fleet.HostCount()+i))
		}
	}
	return found
}

func (v view) GroupHosts(name string) ([]inventory.HostID, bool) {
	if _, isChanged := v.changed(name); !isChanged && v.fleet.Group(name) != nil {
		return v.fleet.GroupHosts(name)
	}
	g := v.group(name)
	return g.order(v.level), g.exists >= v.level
}

func (v view) HostCount() int                                 { return v.fleet.HostCount() + len(v.added) }
func (v view) HostName(h inventory.HostID) string             { return v.hostName(h) }
func (v view) HostID(name string) (inventory.HostID, bool)    { return v.hostID(name) }
func (v view) Localhost(name string) (inventory.HostID, bool) { return v.fleet.Localhost(name) }

// everyone returns all hosts, the implicit localhost too, each at the level at which it exists.
func (s *state) everyone() Reach {
	local, _ := s.fleet.Localhost("localhost")
	return s.named(inventory.All).hosts.or(reachOf(bitset.Of(local), Sure))
}
