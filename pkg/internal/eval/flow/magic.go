package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// magic returns one of Ansible's own variables about hosts and groups, as in VariableManager._get_magic_variables.
// They are lazy, so that a question about a host splits its class no further than the answer does.
func (s scope) magic(name string) (any, bool) {
	switch name {
	case "groups":
		return groupsValue{s}, true
	case "hostvars":
		return hostvarsValue{s}, true
	case "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts":
		if p := s.play; s.host != nil && !p.Play.Serial && !p.hasAddedHostAt(s.step) {
			hosts, key := p.Hosts, listKey{name: name}
			if name != "ansible_play_hosts_all" && p.exits != nil {
				hosts, key = p.remaining(hosts, s.step), listKey{}
			}
			return hostList{
				scope: s,
				hosts: hosts,
				key:   key,
				order: func(l Level) []inventory.HostID { return p.Order(hosts.at(l)) },
			}, true
		}
	case "group_names":
		if s.host != nil {
			return groupNames{s}, true
		}
	case "inventory_hostname":
		if s.host != nil {
			return hostName{s}, true
		}
	case "inventory_hostname_short":
		if s.host != nil {
			if full, ok := (hostName{s}).Force().(string); ok {
				short, _, _ := strings.Cut(full, ".")
				return short, true
			}
		}
	default:
		return nil, false
	}
	return jinja.Unknown{}, true
}

func (s scope) state() *state { return s.play.stateAt(s.step) }

// groupsValue is `groups`.
type groupsValue struct{ scope }

func (groupsValue) Force() any { return jinja.Unknown{} }

func (g groupsValue) Contains(item any) (jinja.Truth, bool) {
	name, ok := item.(string)
	if !ok || g.isIgnored(name) {
		return jinja.Maybe, true
	}
	truth := g.truth(g.state().group(name).exists)
	if truth == jinja.False {
		g.noteAbsence(missing{group: name, text: g.text})
	}
	if truth == jinja.False && g.state().wild.Best() >= g.floor() {
		truth = jinja.Maybe
	}
	return truth, true
}

func (g groupsValue) Index(key any, at jinja.Node) (any, bool) {
	if symbol, ok := key.(jinja.Symbol); ok {
		key = symbol.Force()
	}
	name, ok := key.(string)
	use := g.text.UseAt(at, name)
	// hyphen-lookup reports a hyphen that is read as a minus.
	if !ok || use != nil && use.Attribute && use.Name != name {
		return jinja.Unknown{}, true
	}
	if isSpelled := use != nil && use.Name == name && use.Var == ""; !isSpelled && g.class != nil {
		g.class.decidesBy(name)
	}
	if g.isIgnored(name) {
		return jinja.Unknown{}, true
	}
	found := g.state().group(name)
	if found.hosts.Possible.Empty() {
		absence := missing{group: name, text: g.text, at: at}
		if found.exists >= Possible {
			absence.minHosts = 1
		}
		g.noteAbsence(absence)
	}
	list := listKey{state: g.state(), name: name}
	// Later batches, or slower hosts, have not joined yet.
	if (g.play.Play.Serial || g.play.free > playbook.Off) && g.state() != g.play.start {
		found.hosts.Sure = found.hosts.Sure.And(g.play.start.group(name).hosts.Sure)
	}
	cause := &missing{group: name, text: g.text, at: at}
	switch g.truth(found.exists) {
	case jinja.True:
		return hostList{scope: g.scope, hosts: found.hosts, order: found.order, key: list, cause: cause}, true
	case jinja.False:
		undefined := jinja.Undefined{Name: name, Cause: cause}
		if g.state().wild.Best() < g.floor() {
			if use != nil && use.OrEmpty { // The same as its fallback, and it knows where it came from.
				return hostList{
					scope: g.scope,
					order: func(Level) []inventory.HostID { return nil },
					cause: cause,
				}, true
			}
			return undefined, true
		}
		if use == nil || !use.Guarded { // Only a real run knows the group, and so the outcome of its guard.
			g.jinja.Risks = append(g.jinja.Risks, undefined)
		}
	}
	return jinja.Unknown{}, true
}

// hostName is `inventory_hostname`.
type hostName struct{ scope }

func (n hostName) Force() any {
	if n.host.is(n.host.host); n.host.host == Anyone {
		return jinja.Unknown{}
	}
	name := n.play.run.state.hostName(n.host.host)
	n.host.noteOwn(name)
	return name
}

func (n hostName) Equals(other any) (jinja.Truth, bool) {
	name, ok := other.(string)
	if !ok {
		unknown, isUnknown := other.(jinja.Unknown)
		return jinja.Maybe, isUnknown && unknown.Parts == nil // The answer is the same for every host.
	}
	if n.host.is(Anyone) {
		return jinja.Maybe, true
	}
	h, ok := n.state().anyHostID(name)
	return jinja.TruthOf(ok && n.host.is(h) && n.state().hostName(h) == name), true
}

// In splits the class in two, where comparing with each name in turn would split off every host.
func (n hostName) In(names []string) jinja.Truth {
	if len(names) > 0 && n.host.is(Anyone) {
		return jinja.Maybe
	}
	var hosts Hosts
	state := n.state()
	for _, name := range names {
		if h, ok := state.anyHostID(name); ok && state.hostName(h) == name {
			hosts.Add(h)
		}
	}
	return jinja.TruthOf(n.host.in(hosts))
}

// groupNames is `group_names`.
type groupNames struct{ scope }

func (g groupNames) Contains(item any) (jinja.Truth, bool) {
	name, ok := item.(string)
	if !ok {
		return jinja.Maybe, true
	}
	found := g.state().group(name)
	if found.exists == Never {
		found.hosts = g.state().wild
	}
	return g.truth(g.host.level(found.hosts)).And(jinja.TruthOf(name != inventory.All)), true
}

func (g groupNames) Force() any {
	state, h := g.state(), g.host.host
	if g.host.is(Anyone) || g.host.in(state.wild.at(g.floor())) ||
		slices.ContainsFunc(state.families, func(f family) bool { return g.host.in(f.hosts.Possible) }) {
		return jinja.Unknown{}
	}
	var names []string
	if h >= 0 && int(h) < state.fleet.HostCount() {
		g.host.in(*state.fleet.peers()[h])
		for _, declared := range state.fleet.HostGroups(h) {
			if _, isChanged := state.changed(declared.Name); !isChanged {
				names = append(names, declared.Name)
			}
		}
	} else {
		g.host.is(h)
	}
	unsure := false
	for name, changed := range state.allChanged {
		truth := g.truth(g.host.level(changed.hosts))
		if unsure = unsure || truth == jinja.Maybe; truth == jinja.True {
			names = append(names, name)
		}
	}
	if unsure {
		return jinja.Unknown{}
	}
	slices.Sort(names)
	list := []any{}
	for _, name := range names {
		if name != inventory.All {
			list = append(list, name)
		}
	}
	return list
}

// hostvarsValue is `hostvars`.
type hostvarsValue struct{ scope }

func (hostvarsValue) Force() any { return jinja.Unknown{} }

func (v hostvarsValue) Index(key any, _ jinja.Node) (any, bool) {
	s := v.scope
	s.items, s.hostOnly = nil, true
	switch key := key.(type) {
	case hostName:
		s.host = key.host
		return oneHostVars{s}, true
	case string:
		if h, ok := s.state().anyHostID(key); ok {
			s.host = &class{host: h, alone: true}
			return oneHostVars{s}, true
		}
	}
	return jinja.Unknown{}, true
}

// oneHostVars is `hostvars[h]`.
type oneHostVars struct{ scope }

func (oneHostVars) Force() any { return jinja.Unknown{} }

func (v oneHostVars) Index(key any, _ jinja.Node) (any, bool) {
	if name, ok := key.(string); ok {
		if failure, isMissing := v.missingFact(name); isMissing {
			return failure, true
		}
		return v.Lookup(name), true
	}
	return jinja.Unknown{}, true
}
