// Package inventory reads inventory sources as ansible-core does, into a graph of groups and hosts,
// and reports what Ansible refuses or misreads in them.
package inventory

import (
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// The groups that every inventory has.
const (
	All       = "all"
	Ungrouped = "ungrouped"
)

// HostID numbers the declared hosts from 0, in order of appearance. An implicit localhost is negative.
type HostID int32

// Inventory is the result of reading some sources as Ansible does. It is read-only and safe for concurrent use.
type Inventory struct {
	// Files are the files that were read as sources, in order.
	Files []string
	// Findings are the faults that Ansible rejects and those that it silently misreads.
	Findings  []diag.Finding
	Unchecked []diag.Unchecked
	// Failed is set when Ansible fails to parse at least one source.
	Failed bool
	// Open is set if some hosts are unknown because a source was not run or read: a script, a plugin, an encrypted file
	// or a file over a size limit.
	Open bool
	// Unread are those sources. Only the names that they may add are uncertain.
	Unread []*Unread
	// Families are names and globs, such as tag_*, of groups that unrun plugins or a template's placeholders may make.
	Families []string
	// Commented are the groups that are commented out.
	Commented []Mention
	// VarsDirs are the folders in which Ansible looks for group_vars and host_vars.
	VarsDirs []string
	// LinkedVars maps group_vars and host_vars to a folder that a tool links under that name, or to "".
	LinkedVars map[string]string

	groups      []*Group
	groupByName map[string]*Group
	hosts       []host
	hostByName  map[string]HostID
	members     []member
	assignments []assignment
	files       []*source.File
	tree        *source.Tree
	config      *ansiblecfg.Config
	byRank      func() []*Group
	varsFiles   memo.Map[string, Layer]
	recovered   *Inventory
	// generatedVars holds the group_vars and host_vars folders of a Generated inventory, by name.
	generatedVars map[string]generatedFolder
	// someParsed is set once Ansible parses a source. An encrypted source does not count, since it needs the password.
	someParsed bool
	// leftUngrouped marks the hosts that the final step took out of ungrouped.
	leftUngrouped bitset.Set[HostID]
	// unlistedVars marks the hosts that a snapshot lists without variables.
	unlistedVars bitset.Set[HostID]
	// snapshotWithVars is the snapshot, if it gives variables to any host.
	snapshotWithVars *source.File
}

// Group is a group of hosts.
type Group struct {
	Name              string
	Parents, Children []*Group
	// Mentions are the places that name the group, in reading order.
	Mentions []Mention

	index int32
	hosts []HostID
	// firstMember is the group's first entry in Inventory.members.
	firstMember int32
	vars        []Var
	priority    int64

	gather   sync.Once
	allHosts []HostID
}

// MentionKind says how a source names a group.
type MentionKind uint8

const (
	// Header declares a group: [web], [web:children], or a top-level key.
	Header MentionKind = iota
	// Child puts a group under Mention.Parent.
	Child
	// VarsHeader is [web:vars].
	VarsHeader
	// Computed is the expression of a plugin, or the script, that made the group. Its text is not the name.
	Computed
)

// Mention is one place that names a group.
type Mention struct {
	// Name is the name as written.
	Name   string
	Span   source.Span
	Kind   MentionKind
	Parent string
	// Declares is set on a Child that also holds the group's content, as in YAML.
	Declares bool
}

// host and member contain no slices, since a large inventory has a million of them.
type host struct {
	name  string
	place place
	// lastMember and lastAssignment start chains in Inventory.members and Inventory.assignments, newest first.
	lastMember, lastAssignment int32
}

// member records that a host is directly in a group.
type member struct {
	group, previous int32
	place           place
}

// none ends a chain.
const none = -1

// place is a source.Span in half the memory. file is an index into Inventory.files.
type place struct{ file, start, end int32 }

func (inv *Inventory) span(p place) source.Span {
	return inv.files[p.file].Span(int(p.start), int(p.end))
}

// Recovered returns the graph that the author of a Failed inventory meant: faulty lines are skipped or corrected, and
// everything else is loaded. For any other inventory it returns inv.
func (inv *Inventory) Recovered() *Inventory {
	if inv.recovered != nil {
		return inv.recovered
	}
	return inv
}

// Errors returns, sorted by position, the faults that Ansible rejects and those that lose hosts.
func (inv *Inventory) Errors() []diag.Finding {
	var faults []diag.Finding
	for _, f := range inv.Findings {
		if isError(f) {
			faults = append(faults, f)
		}
	}
	slices.SortFunc(faults, diag.Compare)
	return faults
}

// Groups returns the groups in order of creation, all and ungrouped first. Callers must not change the slice.
func (inv *Inventory) Groups() []*Group { return inv.groups }

// Group returns the group of that name, or nil.
func (inv *Inventory) Group(name string) *Group { return inv.groupByName[name] }

// GroupNames returns the names of Groups.
func (inv *Inventory) GroupNames() []string {
	return lists.Map(inv.groups, func(g *Group) string { return g.Name })
}

// Place returns where the group is first declared, or else first named. It is the zero Span if no source names it.
func (g *Group) Place() source.Span {
	if i := slices.IndexFunc(g.Mentions, Mention.declares); i >= 0 {
		return g.Mentions[i].Span
	}
	if len(g.Mentions) > 0 {
		return g.Mentions[0].Span
	}
	return source.Span{}
}

func (m Mention) declares() bool { return m.Kind == Header || m.Kind == Computed || m.Declares }

// Direct returns the group's own hosts, without those of its children. Callers must not change the slice.
func (g *Group) Direct() []HostID { return g.hosts }

// HostCount returns the number of declared hosts.
func (inv *Inventory) HostCount() int { return len(inv.hosts) }

// HostNames returns the names of the declared hosts, by number.
func (inv *Inventory) HostNames() []string {
	return lists.Map(inv.hosts, func(h host) string { return h.name })
}

// HostID returns the number of a declared host.
func (inv *Inventory) HostID(name string) (HostID, bool) {
	h, ok := inv.hostByName[name]
	return h, ok
}

var localNames = []string{"localhost", "127.0.0.1", "::1"}

// LocalNames returns the host names that Ansible knows without an inventory.
func LocalNames() []string { return slices.Clone(localNames) }

// IsLocalhost reports whether name is one that Ansible knows without an inventory.
func IsLocalhost(name string) bool { return slices.Contains(localNames, name) }

// HostName returns the name of a declared or implicit host.
func (inv *Inventory) HostName(h HostID) string {
	if h < 0 {
		return localNames[-h-1]
	}
	return inv.hosts[h].name
}

// Localhost resolves localhost, 127.0.0.1 and ::1: to the host of that name,
// else to the first declared of the three, else to an implicit host.
func (inv *Inventory) Localhost(name string) (HostID, bool) {
	i := slices.Index(localNames, name)
	if i < 0 {
		return 0, false
	}
	if h, ok := inv.hostByName[name]; ok {
		return h, true
	}
	first := HostID(-i - 1)
	for _, other := range localNames {
		if h, ok := inv.hostByName[other]; ok && (first < 0 || h < first) {
			first = h
		}
	}
	return first, true
}

// HostPlace returns where a host is first named. It is the zero Span for an implicit host.
func (inv *Inventory) HostPlace(h HostID) source.Span {
	if h < 0 {
		return source.Span{}
	}
	return inv.span(inv.hosts[h].place)
}

// MemberPlace returns where h is first put directly into g, or the zero Span if it is not.
func (inv *Inventory) MemberPlace(g *Group, h HostID) source.Span {
	if m := inv.membership(g, h); m != nil {
		return inv.span(m.place)
	}
	return source.Span{}
}

func (inv *Inventory) membership(g *Group, h HostID) *member {
	if h < 0 || len(g.hosts) == 0 {
		return nil
	}
	for i := inv.hosts[h].lastMember; i >= g.firstMember; i = inv.members[i].previous {
		if inv.members[i].group == g.index {
			return &inv.members[i]
		}
	}
	return nil
}

// DirectGroups returns the groups that list h themselves, in the order in which it joined them.
func (inv *Inventory) DirectGroups(h HostID) []*Group {
	if h < 0 {
		return nil
	}
	var groups []*Group
	for i := inv.hosts[h].lastMember; i != none; i = inv.members[i].previous {
		groups = append(groups, inv.groups[inv.members[i].group])
	}
	slices.Reverse(groups)
	return groups
}
