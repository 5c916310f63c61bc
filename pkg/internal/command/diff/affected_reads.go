package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// This file finds the hosts that a change affects through what their plays read about other hosts.

// undeclaredWithChanges returns the play's hosts that the inventory does not declare, such as localhost, if a variable
// that they may get from group_vars or host_vars has changed.
func (r *runImpact) undeclaredWithChanges(play *flow.Play, reads *playReads) flow.Hosts {
	undeclared := r.targets(play).Without(r.staying)
	if undeclared.Empty() || !r.changesUndeclared(r.viewIn(play), reads, undeclared) {
		return flow.Hosts{}
	}
	return undeclared
}

func (r *runImpact) changesUndeclared(view *viewPair, reads *playReads, hosts flow.Hosts) bool {
	if len(r.undeclaredVarsFiles()) > 0 {
		return true
	}
	if view == nil {
		return false
	}
	for name, groups := range view.editedInGroups {
		if (name == unreadableFiles || reads.has(name)) && slices.ContainsFunc(groups, func(group string) bool {
			_, members := r.run.Group(group)
			return group == inventory.All || members.Possible.Overlaps(hosts) || hosts.Has(flow.Anyone)
		}) {
			return true
		}
	}
	return false
}

// findUndeclaredVarsFiles returns the changed files in host_vars for hosts that only a run or an unread source has.
func (m *impact) findUndeclaredVarsFiles() (paths []string) {
	isAddHost := func(j *flow.Join) bool { return j.Task.Kind == playbook.AddHost }
	hasAddHost := func(run *flow.Run) bool { return slices.ContainsFunc(run.Joins, isAddHost) }
	addsHosts := slices.ContainsFunc(m.new.runs, hasAddHost)
	for _, path := range m.files.FilesUnder(m.files.Past.Top()) {
		_, rest, isHostVars := strings.Cut(source.Rel(m.files.Past.Top(), path), inventory.HostVarsDir+"/")
		entry, _, _ := strings.Cut(rest, "/")
		host := project.VarsName(m.new.Config, source.Entry{Name: entry})
		mayExist := m.new.Open || addsHosts || inventory.IsLocalhost(host)
		if isHostVars && mayExist && !m.new.HasHost(host) && !m.old.HasHost(host) {
			paths = append(paths, path)
		}
	}
	return paths
}

// throughInventory returns the hosts that are affected by what the play reads about their own groups and hostvars.
// affectsAll is set if something that it reads about other hosts has changed.
func (r *runImpact) throughInventory(
	oldRun *flow.Run, play *flow.Play, reads *playReads,
) (hosts flow.Hosts, affectsAll bool) {
	changedGroups := union(r.changedGroups(oldRun), r.uncertain)
	if reads.direct().listsAny(changedGroups) || reads.fleet().listsAny(changedGroups) {
		return hosts, true
	}
	fleet := reads.fleet()
	for _, group := range changedGroups {
		if fleet.anyOwnGroup || slices.Contains(fleet.ownGroups, group) {
			hosts = hosts.Or(r.groups.moved(oldRun, r.run, group))
		}
	}
	comesOrGoes := func(host string) bool { return r.old.HasHost(host) != r.new.HasHost(host) }
	switch {
	case fleet.location && r.old.Name != r.new.Name,
		slices.ContainsFunc(slices.Concat(fleet.hosts, fleet.delegates), comesOrGoes),
		(fleet.anyHost || fleet.anyDelegate) && r.groups.isEdited(inventory.All),
		(fleet.otherHosts || r.sharesFacts) && reads.hasAny(maps.Keys(r.facts)):
		return hosts, true
	}
	view := r.viewIn(play)
	if view == nil {
		return hosts, false
	}
	others, delegated := r.readableHosts(play, fleet), r.hostsNamed(fleet.delegates)
	if fleet.delegatesToMembers {
		delegated = delegated.Or(r.listedHosts(play, fleet))
	}
	if changed := view.changedForAnsible; !changed.Empty() && (fleet.anyDelegate || changed.Overlaps(delegated)) {
		return hosts, true
	}
	if fleet.hostvars { // It shows the inventory's value even where the play overrides it.
		changed := view.changedAmong(reads, nil)
		if changed.Overlaps(others) {
			return hosts, true
		}
		hosts = hosts.Or(changed)
	}
	undeclared := others.Or(delegated).Without(r.staying)
	return hosts, !undeclared.Empty() && r.changesUndeclared(view, reads, undeclared)
}

func (r *runImpact) hostsNamed(names []string) (hosts flow.Hosts) {
	for _, name := range names {
		if h, ok := r.run.HostID(name); ok {
			hosts.Add(h)
		}
	}
	return hosts
}

// readableHosts returns the hosts whose variables a play may take from hostvars.
func (r *runImpact) readableHosts(play *flow.Play, fleet *fleetReads) flow.Hosts {
	if !fleet.otherHosts {
		return flow.Hosts{}
	}
	hosts := r.hostsNamed(fleet.hosts).Or(r.listedHosts(play, fleet))
	if fleet.anyHost {
		_, all := r.run.Group(inventory.All)
		hosts = hosts.Or(all.Possible).Or(r.hostsNamed([]string{"localhost"}))
	}
	return hosts
}

// listedHosts returns the hosts of the groups that a play lists, and its own if it lists those.
func (r *runImpact) listedHosts(play *flow.Play, fleet *fleetReads) (hosts flow.Hosts) {
	groups := fleet.groups
	if fleet.anyGroup {
		groups = []string{inventory.All}
	}
	for _, group := range groups {
		_, members := r.run.Group(group)
		hosts = hosts.Or(members.Possible)
	}
	if fleet.playHosts {
		hosts = hosts.Or(play.Hosts.Possible)
	}
	return hosts
}

// factSources returns the hosts from which a play may read facts, or variables that the run's tasks set.
func (r *runImpact) factSources(play *flow.Play) flow.Hosts {
	if _, all := r.run.Group(inventory.All); all.Possible.Without(r.hosts).Empty() {
		return flow.Hosts{}
	}
	fleet := r.readsOf(play).known()
	isFact := func(key string) bool {
		return convention.IsFactName(key) ||
			slices.ContainsFunc(r.run.Plays, func(p *flow.Play) bool { return p.Body.Facts[key] != nil })
	}
	if !slices.ContainsFunc(fleet.keys, isFact) {
		return flow.Hosts{}
	}
	hosts := r.readableHosts(play, fleet)
	if !slices.ContainsFunc(fleet.hosts, inventory.IsLocalhost) && !r.new.HasHost("localhost") {
		hosts = hosts.Without(r.hostsNamed([]string{"localhost"}))
	}
	return hosts
}
