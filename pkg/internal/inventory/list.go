package inventory

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

const (
	metaKey     = "_meta"
	hostVarsKey = "hostvars"
)

// isHidden tells whether ansible-inventory leaves a variable out, as having the name of one of Ansible's own.
func isHidden(name string) bool {
	switch name {
	case "ansible_collection_name", "ansible_config_file", "ansible_dependent_role_names", "ansible_diff_mode", "ansible_facts",
		"ansible_forks", "ansible_inventory_sources", "ansible_limit", "ansible_play_batch", "ansible_play_hosts",
		"ansible_play_hosts_all", "ansible_play_role_names", "ansible_playbook_python", "ansible_role_name", "ansible_role_names",
		"ansible_run_tags", "ansible_skip_tags", "ansible_verbosity", "ansible_version", "group_names", "groups", "hostvars",
		"inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short", "play_hosts", "playbook_dir",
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
	isListed := newBitset(len(inv.hosts))
	for _, h := range listed {
		isListed.add(int32(h))
	}
	out, merger := newJSONWriter(w), inv.newMerger(playbookDir)
	groups := append(inv.reach([]*Group{inv.groups[0]}, children), &Group{Name: metaKey})
	slices.SortStableFunc(groups, func(a, b *Group) int { return strings.Compare(a.Name, b.Name) })
	out.open('{')
	for _, g := range groups {
		switch {
		case g.Name != metaKey:
			inv.writeGroup(out, g, isListed)
		case g != inv.groupByName[metaKey]:
			inv.writeMeta(out, merger, isListed)
		}
	}
	out.close('}')
	return merger.skipped, out.finish()
}

// WriteHost writes what ansible-inventory --host prints. It is otherwise like WriteList.
func (inv *Inventory) WriteHost(w io.Writer, playbookDir string, h HostID) ([]diag.Unchecked, error) {
	out, merger := newJSONWriter(w), inv.newMerger(playbookDir)
	writeVars(out, merger.varsOf(h))
	return merger.skipped, out.finish()
}

func (inv *Inventory) writeGroup(out *jsonWriter, g *Group, isListed bitset) {
	hasHosts := g.Name != All && slices.ContainsFunc(g.hosts, func(h HostID) bool { return isListed.has(int32(h)) })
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
			if isListed.has(int32(h)) {
				out.item()
				out.text(inv.hosts[h].name)
			}
		}
		out.close(']')
	}
	out.close('}')
}

func (inv *Inventory) writeMeta(out *jsonWriter, merger *merger, isListed bitset) {
	hosts := make([]HostID, 0, len(inv.hosts))
	for h := range HostID(len(inv.hosts)) { // In this order they are often nearly sorted.
		if isListed.has(int32(h)) {
			hosts = append(hosts, h)
		}
	}
	slices.SortFunc(hosts, func(a, b HostID) int { return strings.Compare(inv.hosts[a].name, inv.hosts[b].name) })
	out.key(metaKey)
	out.open('{')
	out.key(hostVarsKey)
	out.open('{')
	for _, h := range hosts {
		if vars := merger.varsOf(h); len(vars) > 0 {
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

// merger works out the variables of one host after another. Hosts of the same groups share the work on those.
type merger struct {
	*Inventory
	layers []Layer
	// layersOf has, for each group's index, its places in layers.
	layersOf    [][]int
	hostFolders []string
	byGroups    map[string][]Var
	skipped     []diag.Unchecked
	// key and vars are room that each call uses again.
	key  []byte
	vars []Var
}

func (inv *Inventory) newMerger(playbookDir string) *merger {
	m := &merger{
		Inventory: inv, layers: inv.GroupLayers(playbookDir, nil), layersOf: make([][]int, len(inv.groups)),
		hostFolders: inv.hostVarsFolders(playbookDir), byGroups: map[string][]Var{},
	}
	for i, layer := range m.layers {
		index := inv.groupByName[layer.Group].index
		m.layersOf[index] = append(m.layersOf[index], i)
	}
	return m
}

// varsOf returns the variables of h by name. The result is good until the next call.
func (m *merger) varsOf(h HostID) []Var {
	inherited := m.groupVars(h)
	vars := append(m.vars[:0], inherited...)
	if h >= 0 {
		vars = m.appendHostVars(vars, h)
	} else {
		vars = append(vars, Var{Name: "ansible_connection", Value: "local"})
	}
	for _, dir := range m.hostFolders {
		for _, layer := range m.appendFileLayers(nil, dir, m.HostName(h), "") {
			vars = m.appendLayer(vars, layer)
		}
	}
	m.vars = m.settleVars(vars)
	return m.vars
}

func (m *merger) groupVars(h HostID) []Var {
	if len(m.layers) == 0 {
		return nil
	}
	m.key = strconv.AppendBool(m.key[:0], m.hasLeftUngrouped(h))
	for _, g := range m.DirectGroups(h) {
		m.key = binary.AppendUvarint(m.key, uint64(g.index))
	}
	vars, ok := m.byGroups[string(m.key)]
	if !ok {
		own := slices.Clone(m.layersOf[0])
		for _, g := range m.HostGroups(h) {
			own = append(own, m.layersOf[g.index]...)
		}
		slices.Sort(own)
		m.vars = m.vars[:0]
		for _, i := range slices.Compact(own) {
			m.vars = m.appendLayer(m.vars, m.layers[i])
		}
		vars = slices.Clone(m.settleVars(m.vars))
		m.byGroups[string(m.key)] = vars
	}
	return vars
}

func (m *merger) appendLayer(vars []Var, layer Layer) []Var {
	if layer.Unreadable && !slices.ContainsFunc(m.skipped, func(u diag.Unchecked) bool { return u.Path == layer.Path }) {
		reason := encrypted
		if layer.Err != nil {
			reason = describe(layer.Err.Span, layer.Err.Message)
		}
		m.skipped = append(m.skipped, diag.Unchecked{Path: layer.Path, Reason: reason})
	}
	return append(vars, layer.Vars...)
}

func describe(at source.Span, message string) string {
	if at.IsName() {
		return message
	}
	return fmt.Sprintf("line %d: %s", at.From().Line, message)
}

// settleVars sorts variables by name, drops the hidden, and leaves one of each: the last, or all of them merged.
func (inv *Inventory) settleVars(vars []Var) []Var {
	slices.SortStableFunc(vars, func(a, b Var) int { return strings.Compare(a.Name, b.Name) })
	settled := vars[:0]
	for _, v := range vars {
		if last := len(settled) - 1; last >= 0 && settled[last].Name == v.Name {
			v.Value = inv.Combine(settled[last].Value, v.Value)
			settled[last] = v
		} else if !isHidden(v.Name) {
			settled = append(settled, v)
		}
	}
	return settled
}
