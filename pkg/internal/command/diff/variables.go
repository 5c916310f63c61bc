package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Variables are those that differ for the same hosts.
type Variables struct {
	Hosts   report.Hosts `json:"hosts"`
	Changes []Variable   `json:"changes"`

	isEveryHost bool
}

// Variable names a variable that differs. It never holds the value, since no guess at what is secret is sure enough for a review's comment.
type Variable struct {
	// Name is "" for a file that is encrypted or broken, and so may hold any variable.
	Name string `json:"name"`
	// Encrypted tells the one kind of file from the other.
	Encrypted bool   `json:"encrypted"`
	Status    string `json:"status"`
	// Maybe is set if it hangs on a group that only a real run tells, or on a file that cannot be read.
	Maybe bool `json:"maybe"`
	// Source is "host" or such as "group web". It and the Place are those of the winner, for the first host.
	// A variable that is removed has those at the revision.
	Source string `json:"source"`
	report.Place
	// Playbooks are those in whose runs it differs so, if that is not all of them.
	Playbooks []string `json:"playbooks"`

	// group is that of Source, if any.
	group string
	// allPlaybooks counts those of its hosts, where Playbooks is set.
	allPlaybooks int
}

// variableKey is what the changes of one Variable have in common.
type variableKey struct {
	name, status, source string
	maybe                bool
	// file is set where the name is not.
	file string
}

func (v Variable) key() variableKey {
	key := variableKey{name: v.Name, status: v.Status, source: v.Source, maybe: v.Maybe}
	if v.Name == "" {
		key.file = v.File
	}
	return key
}

// variableChange is a Variable with its hosts, by their numbers in the new inventory.
type variableChange struct {
	Variable
	hosts []inventory.HostID
	// views are those that show it.
	views []*viewPair
}

// variableChanges gathers the changes of one inventory, over all its views.
type variableChanges struct {
	*comparison
	old, new *version
	found    map[variableKey]*variableChange
}

// viewPair is a view of the old inventory, and the same plays' view of the new one.
type viewPair struct {
	*variableChanges
	before, after view
	// playbooks are those whose plays have these views, and hosts are those plays' hosts in the new inventory.
	playbooks []string
	hosts     flow.Hosts
}

// variables compares what the inventory, its group_vars and its host_vars give to the hosts that stay.
func (c *comparison) variables(before, after *version, plays []flow.PlayPair) []Variables {
	if before == nil || after == nil {
		return []Variables{}
	}
	changes := &variableChanges{c, before, after, map[variableKey]*variableChange{}}
	pairs := changes.viewPairs(plays)
	for _, pair := range pairs {
		pair.compare()
	}
	for _, change := range changes.found {
		all := playbooksOf(lists.Keep(pairs, func(p *viewPair) bool { return slices.ContainsFunc(change.hosts, p.hosts.Has) }))
		if own := playbooksOf(change.views); len(own) < len(all) {
			change.Playbooks, change.allPlaybooks = source.RelAll(c.dir, own), len(all)
		}
	}
	changes.settleDoubts()
	return changes.fold()
}

// viewPairs returns the distinct views of the plays. A host that no play gets is compared in all of them.
func (v *variableChanges) viewPairs(plays []flow.PlayPair) []*viewPair {
	var pairs []*viewPair
	declared := make([]inventory.HostID, v.new.HostCount())
	for h := range declared {
		declared[h] = inventory.HostID(h)
	}
	all := bitset.Of(declared...)
	idle := all
	for _, play := range plays {
		if play.Before == nil || play.After == nil {
			continue
		}
		hosts := v.comparer.Renumber(play.Before.Hosts.Possible, play.Before.Run(), play.After.Run()).Or(play.After.Hosts.Possible).And(all)
		if hosts.Empty() {
			continue
		}
		before, after := v.old.viewOf(play.Before), v.new.viewOf(play.After)
		i := slices.IndexFunc(pairs, func(p *viewPair) bool { return p.before.isLike(before) && p.after.isLike(after) })
		if i < 0 {
			i, pairs = len(pairs), append(pairs, &viewPair{variableChanges: v, before: before, after: after})
		}
		pairs[i].playbooks = append(pairs[i].playbooks, play.After.Run().Program.Path)
		pairs[i].hosts.AddAll(hosts)
		idle = idle.Without(hosts)
	}
	if len(pairs) == 0 {
		pairs = []*viewPair{{variableChanges: v, before: v.old.idleView(v.ctx), after: v.new.idleView(v.ctx)}}
	}
	for _, pair := range pairs {
		pair.hosts.AddAll(idle)
		pair.playbooks = union(pair.playbooks, nil)
	}
	return pairs
}

func playbooksOf(pairs []*viewPair) (playbooks []string) {
	for _, pair := range pairs {
		playbooks = union(playbooks, pair.playbooks)
	}
	return playbooks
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
	v := Variable{Name: diag.Mask(d.Name), Status: status, Maybe: maybe, Source: d.Source(), Place: report.PlaceOf(dir, d.Span()), Playbooks: []string{}}
	if d.Origin == flow.OfGroup {
		v.group = d.Owner
	}
	return v
}

func (v *variableChanges) entry(variable Variable) *variableChange {
	key := variable.key()
	if v.found[key] == nil {
		v.found[key] = &variableChange{Variable: variable}
	}
	return v.found[key]
}

// settleDoubts marks a variable that may only have moved into a file that cannot be read, or out of one.
func (v *variableChanges) settleDoubts() {
	var gains, loses flow.Hosts
	for key, change := range v.found {
		for _, h := range change.hosts {
			if key.name == "" && key.status != removed {
				gains.Add(h)
			}
			if key.name == "" && key.status != added {
				loses.Add(h)
			}
		}
	}
	doubted := map[string]flow.Hosts{removed: gains, added: loses}
	for _, change := range slices.Collect(maps.Values(v.found)) {
		if hosts := doubted[change.Status]; change.Name != "" && !change.Maybe && !hosts.Empty() {
			doubt := change.Variable
			doubt.Maybe = true
			entry := v.entry(doubt)
			entry.hosts = append(entry.hosts, lists.Keep(change.hosts, hosts.Has)...)
			change.hosts = slices.DeleteFunc(change.hosts, hosts.Has)
		}
	}
}

// fold puts together the variables that differ for the same hosts, those of the most hosts first.
func (v *variableChanges) fold() []Variables {
	changes := lists.Keep(slices.Collect(maps.Values(v.found)), func(c *variableChange) bool { return len(c.hosts) > 0 })
	for _, change := range changes {
		slices.Sort(change.hosts)
		change.hosts = slices.Compact(change.hosts)
	}
	slices.SortFunc(changes, func(a, b *variableChange) int {
		return cmp.Or(cmp.Compare(len(b.hosts), len(a.hosts)), slices.Compare(a.hosts, b.hosts), compareVariables(a.Variable, b.Variable))
	})
	folded := []Variables{}
	for i, change := range changes {
		if i == 0 || !slices.Equal(change.hosts, changes[i-1].hosts) {
			folded = append(folded, Variables{Hosts: lists.Map(change.hosts, v.new.HostName), isEveryHost: len(change.hosts) == v.new.HostCount()})
		}
		last := &folded[len(folded)-1]
		last.Changes = append(last.Changes, change.Variable)
	}
	return folded
}

func compareVariables(a, b Variable) int {
	rank := func(v Variable) int {
		rank := slices.Index([]string{removed, changed, added}, v.Status)
		if v.Maybe {
			rank += 3
		}
		return rank
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
}
