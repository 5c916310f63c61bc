package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Var is a variable that a source or a variables file sets.
type Var struct {
	Name  string
	Value any
	Key   source.Span
	// Node is the value. It is nil unless the variable is from YAML or JSON.
	Node *yamlsrc.Node
	// Group is the group that sets it, in the results of Variables. It is "" for a host variable.
	Group string
}

// Layer holds the variables that one file, or all the sources together, give to a group or a host. A later Var
// overrides an earlier one of the same name.
type Layer struct {
	// Group is "" for a host's layer.
	Group string
	// Path is the variables file, or for inline variables the source of the first.
	Path string
	Vars []Var
	// Unreadable is set for a file that is encrypted or broken.
	Unreadable bool
	// Err says what is wrong with a broken file. It is nil for an encrypted one.
	Err *yamlsrc.Error
	// Inline is set for what the sources themselves hold.
	Inline bool
	Batch
}

// Batch says which layers are merged with each other first. Ansible merges the layers of a part, then the parts of a
// stage, and then the stages. So under hash_behaviour = merge, a scalar between two mappings replaces only values in
// its own part or stage.
type Batch struct {
	// Stage numbers the layer's kind in the order of precedence, and Part its group if it is inline, or else its
	// folder.
	Stage, Part int
}

// varSource holds variables in the form in which a reader found them.
type varSource interface{ appendTo([]Var) []Var }

type varList []Var

func (v varList) appendTo(vars []Var) []Var { return append(vars, v...) }

// assignment is one place that gives a host variables.
type assignment struct {
	vars     varSource
	previous int32
	// shared is set when it is for a whole range of hosts.
	shared bool
}

// appendHostVars appends what the sources themselves set on h, in reading order.
func (inv *Inventory) appendHostVars(vars []Var, h HostID) []Var {
	var room [4]int32
	chain := room[:0]
	for i := inv.hosts[h].lastAssignment; i != none; i = inv.assignments[i].previous {
		chain = append(chain, i)
	}
	for _, i := range slices.Backward(chain) {
		vars = inv.assignments[i].vars.appendTo(vars)
	}
	return vars
}

// PriorityVar is the variable that orders groups of the same depth. It counts only in a source, not in group_vars.
const PriorityVar = priorityVar

// DefaultPriority is that of a group that sets none.
const DefaultPriority = defaultPriority

// Priority returns the group's ansible_group_priority. A nil group, such as one that only a run makes, has the default.
func (g *Group) Priority() int64 {
	if g == nil {
		return defaultPriority
	}
	return g.priority
}

// rankGroups returns the groups other than all, in the order in which their variables apply.
func (inv *Inventory) rankGroups() []*Group {
	ranked := slices.Clone(inv.groups[1:])
	sortByRank(ranked)
	return ranked
}

// Depths gives each group's longest path from the top, and remembers it.
type Depths map[*Group]int

// Of returns the depth of g, which is 0 for all.
func (depths Depths) Of(g *Group) int {
	d, known := depths[g]
	if !known {
		for _, parent := range g.Parents {
			d = max(d, depths.Of(parent)+1)
		}
		depths[g] = d
	}
	return d
}

// sortByRank orders groups by depth, then by priority, then by name.
func sortByRank(groups []*Group) {
	depths := make(Depths, len(groups))
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(depths.Of(a), depths.Of(b)), cmp.Compare(a.priority, b.priority),
			cmp.Compare(a.Name, b.Name))
	})
}

// GroupLayers returns the variables of all groups, lowest precedence first. A host gets the layers of the groups
// that it is in. extra names groups that a run makes under all. playbookDir may be "".
func (inv *Inventory) GroupLayers(playbookDir string, extra []string) []Layer {
	return inv.groupLayers(playbookDir, extra, inv.config.VarsAtStart)
}

// groupLayers is GroupLayers. With atStart, the files beside the sources count as part of the sources, and no others
// are read.
func (inv *Inventory) groupLayers(playbookDir string, extra []string, atStart bool) []Layer {
	ranked := inv.byRank()
	if !atStart {
		ranked = inv.withExtra(ranked, extra)
	}
	var layers []Layer
	for stage, kind := range inv.config.Precedence { // Such as all_inventory and groups_plugins_play.
		whose, origin, _ := strings.Cut(kind, "_")
		groups, start := ranked, len(layers)
		if whose == All {
			groups = inv.groups[:1]
		}
		switch {
		case atStart && origin == "inventory":
			layers = inv.appendLayersAtStart(layers, groups)
		case atStart:
		case origin == "inventory":
			layers = appendInlineLayers(layers, groups)
		case origin == "plugins_inventory":
			layers = inv.appendGroupFiles(layers, groups, inv.sourceVarsFolders(GroupVarsDir))
		case origin == "plugins_play":
			layers = inv.appendGroupFiles(layers, groups, inv.varsFolders(GroupVarsDir, playbookDir))
		}
		for i := start; i < len(layers); i++ {
			layers[i].Stage = stage
		}
	}
	return layers
}

// withExtra puts new children of all in their place among ranked groups.
func (inv *Inventory) withExtra(ranked []*Group, extra []string) []*Group {
	ranked = slices.Clone(ranked)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(extra))) {
		if inv.groupByName[name] != nil {
			continue
		}
		i := slices.IndexFunc(ranked, func(g *Group) bool {
			isDeeper := len(g.Parents) > 1 || len(g.Parents) == 1 && g.Parents[0].Name != All
			return isDeeper || g.priority > defaultPriority || g.priority == defaultPriority && g.Name > name
		})
		if i < 0 {
			i = len(ranked)
		}
		ranked = slices.Insert(ranked, i, &Group{Name: name, priority: defaultPriority})
	}
	return ranked
}

func appendInlineLayers(layers []Layer, groups []*Group) []Layer {
	for part, g := range groups {
		if len(g.vars) > 0 {
			layers = append(layers, Layer{
				Group: g.Name, Path: g.vars[0].Key.Path(), Vars: g.vars, Inline: true, Batch: Batch{Part: part},
			})
		}
	}
	return layers
}

// appendLayersAtStart appends each group's inline variables and then its files, before those of the next group.
func (inv *Inventory) appendLayersAtStart(layers []Layer, groups []*Group) []Layer {
	folders := inv.sourceVarsFolders(GroupVarsDir)
	for part := range groups {
		start, one := len(layers), groups[part:part+1]
		layers = inv.appendGroupFiles(appendInlineLayers(layers, one), one, folders)
		for i := start; i < len(layers); i++ {
			layers[i].Part = part
		}
	}
	return layers
}

func (inv *Inventory) appendGroupFiles(layers []Layer, groups []*Group, folders []string) []Layer {
	for part, dir := range folders {
		for _, g := range groups {
			layers = inv.appendFileLayers(layers, dir, g.Name, g.Name, Batch{Part: part})
		}
	}
	return layers
}

// HostLayers returns a host's own variables, lowest precedence first. They all beat its groups'.
func (inv *Inventory) HostLayers(playbookDir string, h HostID) []Layer {
	layers := inv.hostLayers(h, inv.hostVarsFolders(playbookDir, inv.config.VarsAtStart))
	return inv.withoutCopiesOf(playbookDir, h, layers)
}

// hostVarsFolders returns the host_vars folders of the sources, and unless atStart that of the playbook.
func (inv *Inventory) hostVarsFolders(playbookDir string, atStart bool) [2][]string {
	if atStart {
		playbookDir = ""
	}
	return [2][]string{inv.sourceVarsFolders(HostVarsDir), inv.varsFolders(HostVarsDir, playbookDir)}
}

func (inv *Inventory) hostLayers(h HostID, folders [2][]string) []Layer {
	var layers []Layer
	if h >= 0 && inv.hosts[h].lastAssignment != none {
		if vars := inv.appendHostVars(nil, h); len(vars) > 0 {
			layers = append(layers, Layer{Path: vars[0].Key.Path(), Vars: vars, Inline: true})
		}
	}
	return inv.appendHostFiles(layers, inv.HostName(h), folders)
}

// AddedHostLayers is HostLayers for a host that a run adds.
func (inv *Inventory) AddedHostLayers(playbookDir, name string) []Layer {
	if inv.config.VarsAtStart {
		return nil
	}
	return inv.appendHostFiles(nil, name, inv.hostVarsFolders(playbookDir, false))
}

func (inv *Inventory) appendHostFiles(layers []Layer, name string, folders [2][]string) []Layer {
	for stage, dirs := range folders {
		for part, dir := range dirs {
			layers = inv.appendFileLayers(layers, dir, name, "", Batch{Stage: stage + 1, Part: part})
		}
	}
	return layers
}

// appendFileLayers appends the files for name in dir, as layers of group.
func (inv *Inventory) appendFileLayers(layers []Layer, dir, name, group string, batch Batch) []Layer {
	if folder, isGenerated := inv.generatedVars[dir]; isGenerated {
		for _, layer := range folder[name] {
			layer.Group, layer.Batch = group, batch
			layers = append(layers, layer)
		}
		return layers
	}
	for _, path := range VarsFiles(inv.tree, inv.config, dir, name) {
		layer := inv.varsFiles.Get(path, func() Layer { return inv.readVarsFile(path) })
		layer.Group, layer.Batch = group, batch
		layers = append(layers, layer)
	}
	return layers
}
