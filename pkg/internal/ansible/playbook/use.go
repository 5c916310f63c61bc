package playbook

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// UseKind says how code names a group or a host, and so what happens if the name is wrong.
type UseKind uint8

const (
	// Lookup is groups['x'], groups.x or an extract from groups. It fails.
	Lookup UseKind = iota
	// Fallback is groups.get('x'), or a lookup with a default.
	Fallback
	// Existence is 'x' in groups, or groups.x is defined.
	Existence
	// Membership is 'x' in group_names, or an intersection with it.
	Membership
	// Term is a term of a host pattern. It may name a host too.
	Term
	// Made is a group that group_by or add_host creates.
	Made
	// HostLookup is hostvars['h'].
	HostLookup
	// HostTest is inventory_hostname == 'h', or 'h' in a list of hosts.
	HostTest
	// Delegate is delegate_to: h.
	Delegate
	// HostMade is a host that add_host creates.
	HostMade
)

// NeedsGroup reports whether the use expects a group that is defined elsewhere.
func (k UseKind) NeedsGroup() bool { return k <= Term }

// NeedsHost reports whether the use expects a host, and not a group.
func (k UseKind) NeedsHost() bool { return k >= HostLookup && k <= Delegate }

// Use is one place that names a group or a host. With no Name, Var or Family, the name is computed.
type Use struct {
	Kind UseKind
	Name string
	// Span is the name, or the expression that gives it.
	Span source.Span
	// Var is the variable that holds the name.
	Var string
	// Via is where the variable is used, when Span is where it gets the name.
	Via source.Span
	// Family is a glob of the names that a partly templated name can take.
	Family string
	// Default is set when Name is only the argument of a default().
	Default bool
	// MinHosts is how many hosts a lookup needs: 1 for groups['x'][0].
	MinHosts int
	// OrEmpty is set for a fallback that does not help, as in groups.get('x', [])[0].
	OrEmpty bool
	// First is set when a lookup takes the group's first host.
	First bool
	// AsHost is set when a lookup's whole list is used where one host is needed.
	AsHost bool
	// AsCondition is set when a lookup's list may be the result of a condition, which must be a boolean from
	// ansible-core 2.19 on.
	AsCondition bool
	// Guarded is set when a condition around the use tests the same name.
	// It is an estimate; only following the run is exact.
	Guarded bool
	// Attribute is set for groups.x and hostvars.x. With a hyphen in Name, Jinja reads a subtraction.
	Attribute bool
	// Term is the parsed term of a pattern.
	Term pattern.Term
	// Play is set for the terms of a play's hosts.
	Play *Play
	// In is the text that holds Span.
	In Snippet

	// filtered is set when a filter or a method comes between a lookup and its default, where older releases fail.
	filtered bool
	node     jinja.Node
	site     *site
}

// IsSpecific reports whether a family's glob has enough fixed text to pick out names.
// A glob such as *-* matches nearly any name.
func IsSpecific(glob string) bool { return strings.Trim(glob, "*_-. ") != "" }

var builtIn = strings.Fields(`inventory_dir inventory_file inventory_hostname inventory_hostname_short group_names
	groups hostvars item omit vars environment role_names role_path role_name playbook_dir`)

// PlayHostsVariables are Ansible's own lists of the hosts of a play.
var PlayHostsVariables = []string{"ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts"}

// ListsPlayHosts reports whether a variable is one of PlayHostsVariables.
func ListsPlayHosts(variable string) bool { return slices.Contains(PlayHostsVariables, variable) }

// IsBuiltIn reports whether Ansible itself may give a variable its value.
func IsBuiltIn(variable string) bool {
	return strings.HasPrefix(variable, "ansible_") || slices.Contains(builtIn, variable)
}

// site is the uses of one expression, one pattern, or the conditions of one task.
type site struct{ uses []*Use }

func join(uses []*Use) {
	shared := &site{uses: uses}
	for _, use := range uses {
		use.site = shared
	}
}

// Beside yields the other uses of the same expression, pattern or conditions.
func (u *Use) Beside(yield func(*Use) bool) {
	if u.site == nil {
		return
	}
	for _, other := range u.site.uses {
		if other != u && !yield(other) {
			return
		}
	}
}

// Verbatim reports whether Span holds just Name, so that an edit may replace it.
func (u *Use) Verbatim() bool { return u.Name != "" && u.Span.Text() == u.Name }

// tests reports whether u, as a condition, shows that the group of other exists.
func (u *Use) tests(other *Use) bool {
	if u.Kind != Fallback && u.Kind != Existence && u.Kind != Membership && u.Kind != HostTest {
		return false
	}
	return u.Name != "" && u.Name == other.Name || u.Var != "" && u.Var == other.Var
}

// guard marks the uses that one of the conditions tests.
func guard(uses, conditions []*Use) {
	for _, use := range uses {
		guards := func(c *Use) bool { return c != use && c.tests(use) }
		use.Guarded = use.Guarded || slices.ContainsFunc(conditions, guards)
	}
}

// named returns a copy of u for one of the names that its variable holds.
func (u *Use) named(name Snippet) *Use {
	named := *u
	named.Name, named.Span, named.In = name.Source, name.Span(), name
	named.Via, named.Default, named.Attribute, named.node = u.Span, false, false, nil
	return &named
}
