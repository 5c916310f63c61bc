package inventory

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Variables computes the variables that an inventory gives to each host. Hosts with the same layers share the work. It
// is not safe for concurrent use.
type Variables struct {
	inv    *Inventory
	layers []Layer
	// layersOf maps a group's index to its indexes in layers.
	layersOf    [][]int
	lineages    []lineage
	hostFolders [2][]string
	byLayers    map[string]*Inherited
	skipped     []diag.Unchecked
	// key and vars are buffers that each call reuses.
	key  []byte
	vars []Var
}

// Inherited is what some hosts get from their groups.
type Inherited struct {
	// Vars are sorted by name, one of each.
	Vars []Var
	// Unreadable are the files that may hold more.
	Unreadable []string
}

// Variables returns the variables as the plays in playbookDir see them. playbookDir may be "".
func (inv *Inventory) Variables(playbookDir string) *Variables {
	return inv.variables(playbookDir, inv.config.VarsAtStart)
}

func (inv *Inventory) variables(playbookDir string, atStart bool) *Variables {
	m := &Variables{
		inv: inv, layers: inv.groupLayers(playbookDir, nil, atStart), layersOf: make([][]int, len(inv.groups)),
		lineages: make([]lineage, len(inv.groups)), hostFolders: inv.hostVarsFolders(playbookDir, atStart),
		byLayers: map[string]*Inherited{},
	}
	for i, layer := range m.layers {
		index := inv.groupByName[layer.Group].index
		m.layersOf[index] = append(m.layersOf[index], i)
	}
	return m
}

// Of returns the variables of h, sorted by name and without duplicates. The result is valid until the next call.
func (m *Variables) Of(h HostID) []Var {
	inherited := m.Inherited(h)
	vars := append(m.vars[:0], inherited.Vars...)
	if h >= 0 {
		vars = m.mergeFrom(len(vars), m.inv.appendHostVars(vars, h))
	} else {
		vars = append(vars, Var{Name: "ansible_connection", Value: "local"})
	}
	m.vars = m.inv.mergeVars(m.appendLayers(vars, m.inv.appendHostFiles(nil, m.inv.HostName(h), m.hostFolders)))
	return m.vars
}

// Own returns the layers of h itself, lowest precedence first. A declared host with none has just what it inherits.
func (m *Variables) Own(h HostID) []Layer { return m.inv.hostLayers(h, m.hostFolders) }

// Skipped returns the encrypted and broken files that have been needed so far.
func (m *Variables) Skipped() []diag.Unchecked { return m.skipped }

var inheritsNothing = new(Inherited)

// Inherited returns what h gets from its groups. Hosts that get the same layers get the same pointer.
func (m *Variables) Inherited(h HostID) *Inherited {
	if len(m.layers) == 0 {
		return inheritsNothing
	}
	places := m.layersFor(h)
	m.key = m.key[:0]
	for _, i := range places {
		m.key = binary.AppendUvarint(m.key, uint64(i))
	}
	inherited := m.byLayers[string(m.key)]
	if inherited == nil {
		inherited = new(Inherited)
		layers := make([]Layer, len(places))
		for i, place := range places {
			if layers[i] = m.layers[place]; layers[i].Unreadable {
				inherited.Unreadable = append(inherited.Unreadable, layers[i].Path)
			}
		}
		m.vars = m.appendLayers(m.vars[:0], layers)
		inherited.Vars = slices.Clone(m.inv.mergeVars(m.vars))
		m.byLayers[string(m.key)] = inherited
	}
	return inherited
}

// layersFor returns the sorted indexes of the layers that h gets from its groups.
func (m *Variables) layersFor(h HostID) []int {
	places, ok := m.gather(m.layersOf[0], m.inv.DirectGroups(h))
	if ok && !m.inv.leftUngrouped.Has(h) {
		return places
	}
	places = slices.Clone(m.layersOf[0])
	for _, g := range m.inv.HostGroups(h) {
		places = append(places, m.layersOf[g.index]...)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// lineage holds the layers of a group and its ancestors, so that each host need not walk up the graph.
type lineage struct {
	places []int
	// tooLong replaces places in a deep graph, where they would need memory quadratic in the depth.
	known, tooLong bool
}

const maxLineage = 64

// gather returns own and the lineages of groups, in order. It fails if one of them is too long.
func (m *Variables) gather(own []int, groups []*Group) (places []int, ok bool) {
	places = slices.Clone(own)
	for _, g := range groups {
		l := m.lineageOf(g)
		if l.tooLong {
			return nil, false
		}
		places = append(places, l.places...)
	}
	slices.Sort(places)
	return slices.Compact(places), true
}

func (m *Variables) lineageOf(g *Group) lineage {
	if !m.lineages[g.index].known {
		places, ok := m.gather(m.layersOf[g.index], g.Parents)
		if len(places) > maxLineage && !m.inv.config.MergeHashes {
			places = m.dropOverridden(places)
		}
		if len(places) > maxLineage {
			places, ok = nil, false
		}
		m.lineages[g.index] = lineage{places: places, known: true, tooLong: !ok}
	}
	return m.lineages[g.index]
}

// dropOverridden removes the layers whose variables are all overridden by later ones.
func (m *Variables) dropOverridden(places []int) []int {
	var kept []int
	later := map[string]bool{}
	for _, i := range slices.Backward(places) {
		shows := m.layers[i].Unreadable
		for _, v := range m.layers[i].Vars {
			shows = shows || !later[v.Name]
			later[v.Name] = true
		}
		if shows {
			kept = append(kept, i)
		}
	}
	slices.Reverse(kept)
	return kept
}

// appendLayers appends the variables of layers, batch by batch.
func (m *Variables) appendLayers(vars []Var, layers []Layer) []Var {
	stageStart, partStart := len(vars), len(vars)
	for i, layer := range layers {
		vars = m.appendLayer(vars, layer)
		endsStage := i == len(layers)-1 || layers[i+1].Stage != layer.Stage
		if endsStage || layers[i+1].Part != layer.Part {
			vars = m.mergeFrom(partStart, vars)
			partStart = len(vars)
		}
		if endsStage {
			vars = m.mergeFrom(stageStart, vars)
			stageStart, partStart = len(vars), len(vars)
		}
	}
	return vars
}

// mergeFrom merges the variables from start on before the others. The order matters only when mappings merge.
func (m *Variables) mergeFrom(start int, vars []Var) []Var {
	if !m.inv.config.MergeHashes {
		return vars
	}
	return vars[:start+len(m.inv.mergeVars(vars[start:]))]
}

func (m *Variables) appendLayer(vars []Var, layer Layer) []Var {
	if layer.Unreadable && !slices.ContainsFunc(m.skipped,
		func(u diag.Unchecked) bool { return u.Path == layer.Path }) {
		reason, kind := encrypted, diag.Encrypted
		if layer.Err != nil {
			reason, kind = describe(layer.Err.Span, layer.Err.Message), diag.Unreadable
		}
		m.skipped = append(m.skipped, diag.Unchecked{Path: layer.Path, Reason: reason, Kind: kind})
	}
	for _, v := range layer.Vars {
		v.Group = layer.Group
		vars = append(vars, v)
	}
	return vars
}

func describe(at source.Span, message string) string {
	if at.IsName() {
		return message
	}
	return fmt.Sprintf("line %d: %s", at.From().Line, message)
}

// mergeVars sorts variables by name and drops the hidden ones. Of several with one name it keeps the last, or merges
// them.
func (inv *Inventory) mergeVars(vars []Var) []Var {
	slices.SortStableFunc(vars, func(a, b Var) int { return strings.Compare(a.Name, b.Name) })
	settled := vars[:0]
	for _, v := range vars {
		if last := len(settled) - 1; last >= 0 && settled[last].Name == v.Name {
			v.Value = inv.combine(settled[last].Value, v.Value)
			settled[last] = v
		} else if !isHidden(v.Name) {
			settled = append(settled, v)
		}
	}
	return settled
}

// combine returns the value that a variable has when later overrides earlier, under the hash_behaviour in force.
func (inv *Inventory) combine(earlier, later any) any {
	if inv.config.MergeHashes {
		return value.Merge(earlier, later)
	}
	return later
}
