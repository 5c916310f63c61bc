package molecule

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// readPlatforms follows Molecule's Ansible.inventory: a platform is in each of its groups, and in each of its children under each of them.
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
		groups, children := r.names(platform.Get("groups")), r.names(platform.Get("children"))
		for _, pair := range platform.Pairs {
			// A driver of the project's own may have another key for them, such as node_groups, but not the cloud's security_groups.
			if key := pair.Key.Text; strings.HasSuffix(key, "_groups") && !strings.Contains(key, "security") && pair.Value.IsList() {
				groups = append(groups, r.names(pair.Value)...)
				r.giveUp("what %q on line %d does is up to the driver", key, pair.Key.Span().From().Line)
			}
		}
		add := func(groups ...inventory.Written) {
			r.Inventory.Members = append(r.Inventory.Members, inventory.Member{Host: host, Groups: groups})
		}
		if len(groups) == 0 {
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

// readInventory reads provisioner.inventory. Where that has links, Molecule leaves out the rest of it.
func (r *reader) readInventory() {
	const key = "provisioner.inventory."
	g, links := r.Inventory, map[string]string{}
	var order []string
	for _, layer := range r.all(key + "links") {
		for _, link := range layer.Entries() {
			if _, isSet := links[link.Key.Text]; !isSet {
				order = append(order, link.Key.Text)
			}
			links[link.Key.Text] = link.Value.Text
		}
	}
	slices.Sort(order)
	for _, name := range order {
		switch path := r.path(links[name]); {
		case name == inventory.GroupVarsDir || name == inventory.HostVarsDir:
			if dir := filepath.Dir(path); filepath.Base(path) == name && !slices.Contains(g.VarsDirs, dir) {
				g.VarsDirs = append(g.VarsDirs, dir)
			}
		case path == "" || r.tree.Entry(path).Kind == source.Missing:
			r.giveUp("the inventory that it links as %q is not there", name)
		default:
			g.Linked = append(g.Linked, path)
		}
	}
	if len(links) > 0 {
		return
	}
	for _, groups := range r.all(key + "hosts") {
		if groups.Get("plugin") != nil || !groups.IsMap() || hasVariableName(groups, map[*yamlsrc.Node]bool{}) {
			r.giveUp("the hosts on line %d are not known until Molecule runs", groups.Span().From().Line)
		} else {
			g.Groups = append(g.Groups, groups)
		}
	}
	for _, layer := range r.all(key + inventory.GroupVarsDir) {
		g.GroupVars = append(g.GroupVars, layer.Entries()...)
	}
	for _, layer := range r.all(key + inventory.HostVarsDir) {
		g.HostVars = append(g.HostVars, layer.Entries()...)
	}
}

func hasVariableName(mapping *yamlsrc.Node, seen map[*yamlsrc.Node]bool) bool {
	if seen[mapping] {
		return false
	}
	seen[mapping] = true
	return slices.ContainsFunc(mapping.Entries(), func(pair yamlsrc.Pair) bool {
		return variable().MatchString(pair.Key.Text) || hasVariableName(pair.Value, seen)
	})
}
