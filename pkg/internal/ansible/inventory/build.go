package inventory

import (
	"errors"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

const (
	priorityVar     = "ansible_group_priority"
	defaultPriority = 1
)

// groupName returns the name that Ansible gives to a group that is written as name.
func (l *loader) groupName(name string) string {
	if l.config.GroupNames.Replaces() {
		return SafeName(name)
	}
	return name
}

// addGroup returns the group that m names, and makes it if it is new.
func (l *loader) addGroup(m Mention) *Group {
	name := l.groupName(m.Name)
	g := l.groupByName[name]
	if g == nil {
		g = &Group{Name: name, index: int32(len(l.groups)), priority: defaultPriority}
		l.groups = append(l.groups, g)
		if l.groupByName[name] = g; !groupCount.Allows(len(l.groups)) && !l.stopped {
			l.refuse(sourceFault(m.Span.Path(), "has more than %v", groupCount))
			l.openForOversized(m.Span.Path())
			l.stopped = true // The limit also applies during error recovery.
		}
	}
	if m.Span.File != nil {
		g.Mentions = append(g.Mentions, m)
	}
	return g
}

// addChild puts child under parent, unless that closes a cycle.
func (l *loader) addChild(parent, child *Group, at source.Span) {
	switch {
	case l.edges[[2]*Group{parent, child}]:
	case child.Name == All:
		l.refuse(newFault(RuleGroupCycle, at, All, `"all" cannot be a child of %s, since it holds every group`,
			quote(parent.Name)).
			detail("Ansible aborts on this; list the child groups by name"))
	case IsDescendant(parent, child):
		l.refuse(cycleFault(parent, child, at))
		l.cycles++
		l.stopped = l.stopped || l.cycles > maxFindings // Each needs a search, and no more would be shown.
	default:
		l.link(parent, child)
	}
}

func (l *loader) link(parent, child *Group) {
	l.edges[[2]*Group{parent, child}] = true
	parent.Children = append(parent.Children, child)
	child.Parents = append(child.Parents, parent)
}

func cycleFault(parent, child *Group, at source.Span) *fault {
	if parent == child {
		return newFault(RuleGroupCycle, at, child.Name, "group %s is its own child", quote(child.Name)).
			detail(stopsReading)
	}
	f := newFault(RuleGroupCycle, at, child.Name,
		"group %s cannot be a child of %s, which it already holds", quote(child.Name), quote(parent.Name))
	up := newSearch(parent, parents)
	for up.from[child] == nil && up.step() {
	}
	for g := child; g != parent; g = up.from[g] {
		under := up.from[g]
		if i := slices.IndexFunc(under.Mentions,
			func(m Mention) bool { return m.Kind == Child && m.Parent == g.Name }); i >= 0 {
			f.relate(under.Mentions[i].Span, "%s is a child of %s", quote(under.Name), quote(g.Name))
		}
	}
	return f.detail(stopsReading)
}

// setGroupVars sets a group's variables. ansible_group_priority is stored separately.
func (l *loader) setGroupVars(g *Group, vars ...Var) {
	for _, v := range vars {
		if v.Name != priorityVar {
			g.vars = append(g.vars, v)
		} else if priority, ok := toPriority(v.Value); ok {
			g.priority = priority
		} else {
			l.refuse(newFault(RuleSyntax, v.Key, priorityVar,
				"%s of group %s is not a whole number", priorityVar, quote(g.Name)).detail(stopsReading))
		}
		if l.stopped {
			return
		}
	}
}

// toPriority converts as Python's int() does.
func toPriority(v any) (int64, bool) {
	if text, ok := value.AsText(v); ok {
		return pythonInt(text)
	}
	switch v {
	case false:
		return 0, true
	case true:
		return 1, true
	}
	f, ok := toFloat(v)
	return int64(f), ok
}

// hostEntry is an entry in a list of hosts, with its port removed and its ranges expanded.
type hostEntry struct {
	names []string
	port  int64
	at    source.Span
}

// parseHostEntry parses a host as INI, YAML and TOML write it. The result is valid until the next call.
func (l *loader) parseHostEntry(text string, at source.Span) hostEntry {
	name, port := splitPort(text, true)
	entry := hostEntry{port: port, at: at}
	switch {
	case name == "":
		l.refuse(newFault(RuleSyntax, at, "", "a host's name is empty").detail(stopsReading))
	case strings.IndexByte(name, '[') < 0:
		l.oneName[0] = name
		entry.names = l.oneName[:]
	default:
		entry.names = l.expand(name, at)
	}
	return entry
}

func (l *loader) expand(name string, at source.Span) []string {
	names, err := expandRanges(name, l.rangeBudget)
	l.rangeBudget -= int64(len(names))
	if err == nil {
		return names
	}
	f := newFault(RuleInvalidRange, at, label(name), "host %s %v", quote(label(name)), err)
	bad, _ := errors.AsType[*rangeError](err)
	if bad != nil && bad.right != "" && label(name) == name {
		f.suggest(strings.Replace(name, "["+bad.wrong+"]", "["+bad.right+"]", 1), false)
	}
	switch {
	case bad != nil && bad.silent:
		l.report(diag.Certain, f.detail("Ansible silently creates no host for it"))
	case errors.Is(err, errTooManyHosts):
		l.refuse(f)
	default:
		l.refuse(f.detail(stopsReading))
	}
	if l.recovering && f.Suggestion != "" {
		names, _ = expandRanges(f.Suggestion, l.rangeBudget)
		l.rangeBudget -= int64(len(names))
	}
	return names
}

// addHosts adds the hosts of entry to g. The port applies only to new hosts.
func (l *loader) addHosts(g *Group, entry hostEntry, vars varSource) {
	at, ranged := l.place(entry.at), len(entry.names) > 1
	if ranged {
		l.reserve(2 * len(entry.names))
	}
	for _, name := range entry.names {
		h, isNew := l.addHost(name, at)
		l.join(g, h, at)
		if entry.port != 0 {
			port := Var{Name: portVar, Value: entry.port, Key: entry.at}
			if isNew {
				l.assign(h, varList{port}, ranged)
			} else {
				l.latePorts = append(l.latePorts, latePort{h, port})
			}
		}
		if vars != nil {
			l.setHostVars(h, vars, ranged)
		}
	}
}

func (l *loader) addHost(name string, at place) (h HostID, isNew bool) {
	if h, ok := l.hostByName[name]; ok {
		return h, false
	}
	h = HostID(len(l.hosts))
	l.hosts = append(l.hosts, host{name: name, place: at, lastMember: none, lastAssignment: none})
	l.hostByName[name] = h
	return h, true
}

// reserve allocates space for about n more host entries, assuming that each host is listed twice.
func (l *loader) reserve(n int) {
	if len(l.hosts) == 0 {
		l.hostByName = make(map[string]HostID, n/2)
	}
	l.hosts = slices.Grow(l.hosts, n/2)
	l.assignments = slices.Grow(l.assignments, n/2)
	l.members = slices.Grow(l.members, n)
}

func (l *loader) join(g *Group, h HostID, at place) {
	if l.membership(g, h) != nil {
		return
	}
	if len(g.hosts) == 0 {
		g.firstMember = int32(len(l.members))
	}
	g.hosts = append(g.hosts, h)
	l.members = append(l.members, member{group: g.index, previous: l.hosts[h].lastMember, place: at})
	l.hosts[h].lastMember = int32(len(l.members) - 1)
}

// addMember adds a host to g by name. Ansible looks the name up among groups first, so a group of that name is added
// instead.
func (l *loader) addMember(g *Group, h HostID, at source.Span) {
	if namesake := l.groupByName[l.hosts[h].name]; namesake != nil {
		l.addChild(g, namesake, at)
	} else {
		l.join(g, h, l.place(at))
	}
}

// setHostVars sets a host's variables. Ansible looks the name up among groups first, so a group of that name gets them
// instead.
func (l *loader) setHostVars(h HostID, vars varSource, ranged bool) {
	if g := l.groupByName[l.hosts[h].name]; g != nil {
		list := vars.appendTo(nil)
		for _, v := range list {
			l.misdirectedVars[g] = append(l.misdirectedVars[g], v.Name)
		}
		l.setGroupVars(g, list...)
		return
	}
	l.assign(h, vars, ranged)
}

func (l *loader) assign(h HostID, vars varSource, ranged bool) {
	l.assignments = append(l.assignments, assignment{vars: vars, previous: l.hosts[h].lastAssignment, shared: ranged})
	l.hosts[h].lastAssignment = int32(len(l.assignments) - 1)
}

func (l *loader) place(at source.Span) place {
	if n := len(l.files); n == 0 || l.files[n-1] != at.File {
		l.files = append(l.files, at.File)
	}
	return place{int32(len(l.files) - 1), int32(at.Start), int32(at.End)}
}

// reconcile is Ansible's final step: groups without a parent go under all, and hosts without a group into ungrouped.
func (l *loader) reconcile() {
	all, ungrouped := l.groupByName[All], l.groupByName[Ungrouped]
	for _, g := range l.groups {
		if g != all && len(g.Parents) == 0 {
			l.link(all, g)
		}
	}
	for i, entry := range l.hosts {
		h := HostID(i)
		grouped, listed := false, false
		for m := entry.lastMember; m != none; m = l.members[m].previous {
			listed = listed || l.members[m].group == ungrouped.index
			grouped = grouped || l.members[m].group > ungrouped.index
		}
		switch {
		case listed && (grouped || len(ungrouped.Parents) > 1):
			l.leftUngrouped.Add(h)
			l.leave(ungrouped, h)
		case listed || grouped:
		case l.groupByName[entry.name] == nil:
			l.join(ungrouped, h, entry.place)
		default: // Ansible looks up the host but finds the group.
			if g := l.groupByName[entry.name]; g != all && !l.edges[[2]*Group{ungrouped, g}] &&
				!IsDescendant(ungrouped, g) {
				l.link(ungrouped, g)
			}
		}
	}
	ungrouped.hosts = slices.DeleteFunc(ungrouped.hosts, l.leftUngrouped.Has)
}

// leave removes g from the list of h's groups.
func (l *loader) leave(g *Group, h HostID) {
	link := &l.hosts[h].lastMember
	for l.members[*link].group != g.index {
		link = &l.members[*link].previous
	}
	*link = l.members[*link].previous
}
