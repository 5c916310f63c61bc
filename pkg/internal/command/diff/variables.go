package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Variables are those that differ for the same hosts.
type Variables struct {
	Hosts   report.Hosts `json:"hosts"`
	Changes []Variable   `json:"changes"`

	isEveryHost bool
}

// Variable names a variable that differs. It never holds the value: no guess at what is secret is safe enough
// for a comment on a pull request.
type Variable struct {
	// Name is "" for a file that is encrypted or broken, and so may hold any variable.
	Name string `json:"name"`
	// Encrypted says which of the two such a file is.
	Encrypted bool   `json:"encrypted"`
	Status    string `json:"status"`
	// Maybe is set if the change depends on what only a real run knows, or on a file that cannot be read.
	Maybe bool `json:"maybe"`
	// Source is such as "host", "group web" or "vars_files". It and the Place are those of the winning definition
	// for the first host. A variable that is removed has those at the revision.
	Source string `json:"source"`
	report.Place
	// Playbooks are those in whose runs it differs, if that is not all of them.
	Playbooks []string `json:"playbooks"`

	origin flow.Origin
	// group is the group of Source, if any.
	group string
	// allPlaybooks counts the playbooks of its hosts, where Playbooks is set.
	allPlaybooks int
}

// rearranged is the status of a variable that is not reported, and may still give another result: its keys are in
// another order, or the same values now depend on other conditions.
const rearranged = "rearranged"

// variableKey is what the changes of one Variable have in common.
type variableKey struct {
	name, status, source string
	maybe                bool
	// file is set where the name and the source do not identify the variable.
	file string
}

func (v Variable) key() variableKey {
	key := variableKey{name: v.Name, status: v.Status, source: v.Source, maybe: v.Maybe}
	if v.Name == "" || v.isFromPlayFile() {
		key.file = v.File
	}
	return key
}

func (v Variable) isFromPlayFile() bool {
	return v.origin == flow.VarsFiles || v.origin == flow.IncludeVars
}

// variableChange is a Variable with its hosts, by their numbers in the new inventory.
type variableChange struct {
	Variable
	// name is the variable's name without masking, or unreadableFiles.
	name      string
	hosts     flow.Hosts
	playbooks map[string]bool
}

// changeSet holds one variableChange for each key.
type changeSet map[variableKey]*variableChange

func (s changeSet) entry(name string, variable Variable) *variableChange {
	key := variable.key()
	if s[key] == nil {
		s[key] = &variableChange{Variable: variable, name: name, playbooks: map[string]bool{}}
	}
	return s[key]
}

// hostsByName has the hosts for which each variable may have changed. unreadableFiles stands for any variable.
type hostsByName map[string]flow.Hosts

func (m hostsByName) add(name string, hosts flow.Hosts) {
	if !hosts.Empty() {
		m[name] = m[name].Or(hosts)
	}
}

// variableChanges compares the variables of one inventory.
type variableChanges struct {
	*comparison
	old, new *version
	// staying are the hosts that both versions declare.
	staying flow.Hosts
	found   changeSet
	// hostsOf has the hosts of each playbook.
	hostsOf map[string]flow.Hosts
	// inPlays has, for each play of the new version, what may have changed for its own hosts.
	inPlays map[*flow.Play]*playChanges
}

// viewIn returns the view of the inventory that a play of the new version has, or nil.
func (v *variableChanges) viewIn(play *flow.Play) *viewPair {
	if changes := v.inPlays[play]; changes != nil {
		return changes.view
	}
	return nil
}

// viewPair is a view of the old inventory, and the same plays' view of the new one.
type viewPair struct {
	*variableChanges
	before, after view
	playbooks     map[string]*playbookChanges
	// changes are those in the inventory's own variables, for all hosts. hostvars shows these.
	changes changeSet
	// changed has their hosts, and changedNames its keys.
	changed      hostsByName
	changedNames *reads.Selection
	// changedForAnsible are the hosts for which one of Ansible's own variables may have changed.
	changedForAnsible flow.Hosts
	// editedInGroups has the groups in which each variable was edited.
	editedInGroups map[string][]string
	// Many variables are defined by the same groups and hosts, and so share their classes.
	classesByName, classesByDefiners memo.Map[string, []flow.Hosts]
}

// compareVariables compares the values that the hosts which stay get in their plays.
func (c *comparison) compareVariables(before, after *version, plays []flow.PlayPair) *variableChanges {
	v := &variableChanges{
		comparison: c, old: before, new: after, found: changeSet{}, hostsOf: map[string]flow.Hosts{},
		inPlays: map[*flow.Play]*playChanges{},
	}
	if before == nil || after == nil {
		return v
	}
	var staying []inventory.HostID
	for h := range inventory.HostID(after.HostCount()) {
		if _, stays := v.oldID(h); stays {
			staying = append(staying, h)
		}
	}
	v.staying = bitset.Of(staying...)
	var views []*viewPair
	idle := v.staying
	for _, play := range plays {
		if play.Before == nil || play.After == nil || c.ctx.Err() != nil {
			continue
		}
		hosts := v.comparer.Renumber(
			play.Before.Hosts.Possible, play.Before.Run(), play.After.Run(),
		).Or(c.targets(play.After))
		if hosts.Empty() {
			continue
		}
		was, is := before.viewOf(play.Before), after.viewOf(play.After)
		i := slices.IndexFunc(views, func(p *viewPair) bool { return p.before.isLike(was) && p.after.isLike(is) })
		if i < 0 {
			i, views = len(views), append(views, v.compareViews(was, is))
		}
		views[i].comparePlay(play, hosts)
		idle = idle.Without(hosts)
	}
	if len(views) == 0 {
		views = []*viewPair{v.compareViews(before.idleView(c.ctx), after.idleView(c.ctx))}
	}
	for _, view := range views {
		view.recordInherited(idle)
	}
	return v
}

// record notes a change for the report.
func (v *variableChanges) record(name string, variable Variable, hosts flow.Hosts, playbooks ...string) {
	if hosts.Empty() || variable.Status == rearranged {
		return
	}
	change := v.found.entry(name, variable)
	change.hosts.AddAll(hosts)
	for _, playbook := range playbooks {
		change.playbooks[playbook] = true
	}
}

// oldID returns the number in the old inventory of a host that both declare.
func (v *variableChanges) oldID(h inventory.HostID) (inventory.HostID, bool) {
	if h < 0 || int(h) >= v.new.HostCount() {
		return 0, false
	}
	if int(h) < v.old.HostCount() && v.old.HostName(h) == v.new.HostName(h) {
		return h, true
	}
	return v.old.HostID(v.new.HostName(h))
}

func variableOf(dir string, d flow.Definition, status string, maybe bool) Variable {
	v := Variable{
		Name: diag.Mask(d.Name), Status: status, Maybe: maybe, Source: d.Source(),
		Place: report.PlaceOf(dir, d.Span()), Playbooks: []string{}, origin: d.Origin,
	}
	if d.Origin == flow.OfGroup {
		v.group = d.Owner
	}
	return v
}

// report returns the changes, with those for the same hosts together and those for the most hosts first.
func (v *variableChanges) report() []Variables {
	for _, change := range v.found {
		all := 0
		for _, hosts := range v.hostsOf {
			if hosts.Overlaps(change.hosts) {
				all++
			}
		}
		if len(change.playbooks) < all {
			change.Playbooks, change.allPlaybooks = source.RelAll(
				v.dir, slices.Sorted(maps.Keys(change.playbooks)),
			), all
		}
	}
	v.markPossibleMoves()
	hasHosts := func(change *variableChange) bool { return !change.hosts.Empty() }
	changes := lists.Keep(slices.Collect(maps.Values(v.found)), hasHosts)
	slices.SortFunc(changes, func(a, b *variableChange) int {
		if a.hosts.Equal(b.hosts) {
			return orderVariables(a.Variable, b.Variable)
		}
		firstOfA, firstOfB := a.hosts.Without(b.hosts).Min(), b.hosts.Without(a.hosts).Min()
		return cmp.Or(cmp.Compare(b.hosts.Len(), a.hosts.Len()), cmp.Compare(firstOfA, firstOfB))
	})
	folded := []Variables{}
	for i, change := range changes {
		if i == 0 || !change.hosts.Equal(changes[i-1].hosts) {
			names := lists.Map(slices.Collect(change.hosts.All()), v.new.HostName)
			folded = append(folded, Variables{Hosts: names, isEveryHost: len(names) == v.new.HostCount()})
		}
		last := &folded[len(folded)-1]
		last.Changes = append(last.Changes, change.Variable)
	}
	return folded
}

// markPossibleMoves sets Maybe for a variable that may only have moved into a file that cannot be read, or out of one.
func (v *variableChanges) markPossibleMoves() {
	var gains, loses flow.Hosts
	for key, change := range v.found {
		if key.name == "" && key.status != removed {
			gains.AddAll(change.hosts)
		}
		if key.name == "" && key.status != added {
			loses.AddAll(change.hosts)
		}
	}
	uncertain := map[string]flow.Hosts{removed: gains, added: loses}
	for _, change := range slices.Collect(maps.Values(v.found)) {
		if hosts := uncertain[change.Status]; change.Name != "" && !change.Maybe && !hosts.Empty() {
			possible := change.Variable
			possible.Maybe = true
			v.found.entry(change.name, possible).hosts.AddAll(change.hosts.And(hosts))
			change.hosts = change.hosts.Without(hosts)
		}
	}
}

func orderVariables(a, b Variable) int {
	rank := func(v Variable) int {
		rank := slices.Index([]string{removed, changed, added}, v.Status)
		if v.Maybe {
			rank += 3
		}
		return rank
	}
	return cmp.Or(
		cmp.Compare(rank(a), rank(b)),
		cmp.Compare(a.Source, b.Source),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.File, b.File),
	)
}
