package molecule

import (
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// readPlatforms puts each platform into its groups, and into its children under each of those.
// Molecule leaves out a platform whose list of groups is empty.
func (r *reader) readPlatforms() {
	platforms := r.get("platforms")
	if platforms != nil && !platforms.IsList() {
		r.giveUp(`"platforms" is not a list`)
	}
	for _, platform := range platforms.Elements() {
		if platform.Get("name").IsNull() {
			r.giveUp("the platform on line %d has no name", platform.Span().From().Line)
			continue
		}
		host, _ := r.name(platform.Get("name"))
		r.platforms = append(r.platforms, host)
		groups, children := r.names(platform.Get("groups")), r.names(platform.Get("children"))
		for _, pair := range platform.Pairs {
			// A custom driver may take groups from another key, such as node_groups. Security groups are the cloud's.
			key := pair.Key.Text
			if strings.HasSuffix(key, "_groups") && !strings.Contains(key, "security") && pair.Value.IsList() {
				groups = append(groups, r.names(pair.Value)...)
				r.giveUp("what %q on line %d does is up to the driver", key, pair.Key.Span().From().Line)
			}
		}
		add := func(groups ...inventory.Written) {
			r.Inventory.Members = append(r.Inventory.Members, inventory.Member{Host: host, Groups: groups})
		}
		if platform.Get("groups").IsNull() {
			add()
			for _, child := range children {
				add(child)
			}
		}
		for _, group := range groups {
			add(group)
			for _, child := range children {
				add(group, child)
			}
		}
	}
}

func (r *reader) names(list *yamlsrc.Node) []inventory.Written {
	if !list.IsNull() && !list.IsList() {
		r.giveUp("the groups on line %d are not a list", list.Span().From().Line)
	}
	var names []inventory.Written
	for _, item := range list.Elements() {
		if name, ok := r.name(item); ok {
			names = append(names, name)
		}
	}
	return names
}

// readInventory reads provisioner.inventory. If that has links, Molecule ignores the rest of it.
func (r *reader) readInventory() {
	const key = "provisioner.inventory."
	g, links := r.Inventory, map[string]string{}
	for _, layer := range r.all(key + "links") {
		for _, link := range layer.Entries() {
			links[link.Key.Text] = link.Value.Text
		}
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		switch path := r.path(links[name]); {
		case path == "" || r.tree.Entry(path).Kind == source.Missing:
			r.giveUp("the path that it links as %q does not exist", name)
		case name == inventory.GroupVarsDir:
			g.LinkedGroupVars = path
		case name == inventory.HostVarsDir:
			g.LinkedHostVars = path
		default:
			g.Linked = append(g.Linked, path)
		}
	}
	if len(links) > 0 {
		return
	}
	for _, groups := range r.all(key + "hosts") {
		if groups.Get("plugin") != nil || !groups.IsMap() || hasUnknownKey(groups, map[*yamlsrc.Node]bool{}) {
			r.giveUp("the hosts on line %d are not known until Molecule runs", groups.Span().From().Line)
		} else {
			g.Groups = append(g.Groups, groups)
		}
	}
	for _, layer := range r.all(key + inventory.GroupVarsDir) {
		g.GroupVars = append(g.GroupVars, r.namedEntries(layer)...)
	}
	for _, layer := range r.all(key + inventory.HostVarsDir) {
		g.HostVars = append(g.HostVars, r.namedEntries(layer)...)
	}
}

// namedEntries returns the entries of a mapping whose keys are known names.
func (r *reader) namedEntries(mapping *yamlsrc.Node) []yamlsrc.Pair {
	return lists.Keep(mapping.Entries(), func(pair yamlsrc.Pair) bool {
		_, isKnown := r.name(pair.Key)
		return isKnown
	})
}

// hasUnknownKey reports whether a key anywhere in a mapping holds a variable whose value is unknown.
func hasUnknownKey(mapping *yamlsrc.Node, seen map[*yamlsrc.Node]bool) bool {
	if seen[mapping] {
		return false
	}
	seen[mapping] = true
	return slices.ContainsFunc(mapping.Entries(), func(pair yamlsrc.Pair) bool {
		return strings.Contains(pair.Key.Text, unknownValue) || hasUnknownKey(pair.Value, seen)
	})
}
