package inventory

import (
	"io"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/bitset"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
)

const (
	metaKey     = "_meta"
	hostVarsKey = "hostvars"
)

// isHidden reports whether ansible-inventory omits a variable because it has the name of one of Ansible's own.
func isHidden(name string) bool {
	switch name {
	case "ansible_collection_name", "ansible_config_file", "ansible_dependent_role_names", "ansible_diff_mode",
		"ansible_facts",
		"ansible_forks", "ansible_inventory_sources", "ansible_limit", "ansible_play_batch", "ansible_play_hosts",
		"ansible_play_hosts_all", "ansible_play_role_names", "ansible_playbook_python", "ansible_role_name",
		"ansible_role_names",
		"ansible_run_tags", "ansible_skip_tags", "ansible_verbosity", "ansible_version", "group_names", "groups",
		"hostvars",
		"inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short", "play_hosts",
		"playbook_dir",
		"role_name", "role_names", "role_path", "role_uuid":
		return true
	}
	return false
}

// WriteList writes what ansible-inventory --list prints. Variables files are also looked for in playbookDir, which for
// that command is the working directory unless the configuration names one. It returns the variables files that are
// left out, as encrypted or broken: Ansible itself prints nothing when it needs one.
func (inv *Inventory) WriteList(w io.Writer, playbookDir string) ([]diag.Unchecked, error) {
	listed := inv.hostsOf(inv.groups[0])
	if h, ok := inv.hostByName[All]; ok { // Ansible lists the pattern "all", and that is then the host.
		listed = []HostID{h}
	}
	isListed := bitset.Of(listed...)
	out, variables := newJSONWriter(w), inv.variables(playbookDir, inv.config.ListsVarsAtStart)
	groups := append(reach([]*Group{inv.groups[0]}, children), &Group{Name: metaKey})
	slices.SortStableFunc(groups, func(a, b *Group) int { return strings.Compare(a.Name, b.Name) })
	out.open('{')
	for _, g := range groups {
		switch {
		case g.Name != metaKey:
			inv.writeGroup(out, g, isListed)
		case g != inv.groupByName[metaKey]:
			inv.writeMeta(out, variables, isListed)
		}
	}
	out.close('}')
	return variables.Skipped(), out.finish()
}

// WriteHost writes what ansible-inventory --host prints. It is otherwise like WriteList.
func (inv *Inventory) WriteHost(w io.Writer, playbookDir string, h HostID) ([]diag.Unchecked, error) {
	out, variables := newJSONWriter(w), inv.variables(playbookDir, inv.config.ListsVarsAtStart)
	writeVars(out, variables.Of(h))
	return variables.Skipped(), out.finish()
}

func (inv *Inventory) writeGroup(out *jsonWriter, g *Group, isListed bitset.Set[HostID]) {
	hasHosts := g.Name != All && slices.ContainsFunc(g.hosts, isListed.Has)
	if !hasHosts && len(g.Children) == 0 {
		return
	}
	out.key(g.Name)
	out.open('{')
	if len(g.Children) > 0 {
		out.key(childrenKey)
		out.open('[')
		for _, child := range g.Children {
			out.item()
			out.text(child.Name)
		}
		out.close(']')
	}
	if hasHosts {
		out.key(hostsKey)
		out.open('[')
		for _, h := range g.hosts {
			if isListed.Has(h) {
				out.item()
				out.text(inv.hosts[h].name)
			}
		}
		out.close(']')
	}
	out.close('}')
}

func (inv *Inventory) writeMeta(out *jsonWriter, variables *Variables, isListed bitset.Set[HostID]) {
	// In this order they are often nearly sorted.
	hosts := slices.AppendSeq(make([]HostID, 0, len(inv.hosts)), isListed.All())
	slices.SortFunc(hosts, func(a, b HostID) int { return strings.Compare(inv.hosts[a].name, inv.hosts[b].name) })
	out.key(metaKey)
	out.open('{')
	out.key(hostVarsKey)
	out.open('{')
	for _, h := range hosts {
		if vars := variables.Of(h); len(vars) > 0 {
			out.key(inv.hosts[h].name)
			writeVars(out, vars)
		}
	}
	out.close('}')
	out.key("profile")
	out.text("inventory_legacy")
	out.close('}')
}

func writeVars(out *jsonWriter, vars []Var) {
	out.open('{')
	for _, v := range vars {
		out.key(v.Name)
		out.value(v.Value)
	}
	out.close('}')
}
