package inventory

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
	"github.com/invcheck/invcheck/pkg/internal/value"
)

// merger works out the variables of one host after another. Hosts that get the same layers share the work on those.
type merger struct {
	*Inventory
	layers []Layer
	// layersOf has, for each group's index, its places in layers.
	layersOf    [][]int
	lineages    []lineage
	hostFolders [2][]string
	byLayers    map[string][]Var
	skipped     []diag.Unchecked
	// key and vars are room that each call uses again.
	key  []byte
	vars []Var
}

func (inv *Inventory) newMerger(playbookDir string) *merger {
	m := &merger{
		Inventory: inv, layers: inv.GroupLayers(playbookDir, nil), layersOf: make([][]int, len(inv.groups)),
		lineages: make([]lineage, len(inv.groups)), hostFolders: inv.hostVarsFolders(playbookDir), byLayers: map[string][]Var{},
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
		vars = m.settleFrom(len(vars), m.appendHostVars(vars, h))
	} else {
		vars = append(vars, Var{Name: "ansible_connection", Value: "local"})
	}
	m.vars = m.settleVars(m.appendLayers(vars, m.appendHostFiles(nil, m.HostName(h), m.hostFolders)))
	return m.vars
}

func (m *merger) groupVars(h HostID) []Var {
	if len(m.layers) == 0 {
		return nil
	}
	places := m.layersFor(h)
	m.key = m.key[:0]
	for _, i := range places {
		m.key = binary.AppendUvarint(m.key, uint64(i))
	}
	vars, ok := m.byLayers[string(m.key)]
	if !ok {
		layers := make([]Layer, len(places))
		for i, place := range places {
			layers[i] = m.layers[place]
		}
		m.vars = m.appendLayers(m.vars[:0], layers)
		vars = slices.Clone(m.settleVars(m.vars))
		m.byLayers[string(m.key)] = vars
	}
	return vars
}

// layersFor returns the places, in order, of the layers that h gets from its groups.
func (m *merger) layersFor(h HostID) []int {
	places, ok := m.gather(m.layersOf[0], m.DirectGroups(h))
	if ok && !m.leftUngrouped.Has(h) {
		return places
	}
	places = slices.Clone(m.layersOf[0])
	for _, g := range m.HostGroups(h) {
		places = append(places, m.layersOf[g.index]...)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// lineage is the layers of a group and its ancestors. Keeping it spares each host a walk to the top.
type lineage struct {
	places []int
	// tooLong is set in place of places, which in a deep graph would take room by the square of the depth.
	known, tooLong bool
}

const maxLineage = 64

// gather returns own and the lineages of groups, in order. It fails if one of them is too long.
func (m *merger) gather(own []int, groups []*Group) (places []int, ok bool) {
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

func (m *merger) lineageOf(g *Group) lineage {
	if !m.lineages[g.index].known {
		places, ok := m.gather(m.layersOf[g.index], g.Parents)
		if len(places) > maxLineage && !m.config.MergeHashes {
			places = m.dropOverridden(places)
		}
		if len(places) > maxLineage {
			places, ok = nil, false
		}
		m.lineages[g.index] = lineage{places: places, known: true, tooLong: !ok}
	}
	return m.lineages[g.index]
}

// dropOverridden leaves out the layers of which later ones leave nothing.
func (m *merger) dropOverridden(places []int) []int {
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

// appendLayers appends the variables of layers. Ansible merges those of a part, then the parts of a stage, and
// only then the stages, so a scalar between two mappings wipes out no more than its own part or stage.
func (m *merger) appendLayers(vars []Var, layers []Layer) []Var {
	stageStart, partStart := len(vars), len(vars)
	for i, layer := range layers {
		vars = m.appendLayer(vars, layer)
		endsStage := i == len(layers)-1 || layers[i+1].stage != layer.stage
		if endsStage || layers[i+1].part != layer.part {
			vars = m.settleFrom(partStart, vars)
			partStart = len(vars)
		}
		if endsStage {
			vars = m.settleFrom(stageStart, vars)
			stageStart, partStart = len(vars), len(vars)
		}
	}
	return vars
}

// settleFrom settles the end of vars ahead of the rest, which makes a difference only when mappings merge.
func (m *merger) settleFrom(start int, vars []Var) []Var {
	if !m.config.MergeHashes {
		return vars
	}
	return vars[:start+len(m.settleVars(vars[start:]))]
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
	low, lowIsMap := earlier.(*value.Map)
	high, highIsMap := later.(*value.Map)
	if !inv.config.MergeHashes || !lowIsMap || !highIsMap {
		return later
	}
	merged := new(value.Map)
	for key, v := range low.All() {
		merged.Set(key, v)
	}
	for key, v := range high.All() {
		old, _ := merged.Get(key)
		merged.Set(key, inv.combine(old, v))
	}
	return merged
}
