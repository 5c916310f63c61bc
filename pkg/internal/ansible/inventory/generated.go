package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Generated is an inventory that a tool such as Molecule writes from its own settings. Its spans point into those
// settings.
type Generated struct {
	// File is the tool's settings.
	File    string
	Members []Member
	// Groups are mappings in the form of a YAML inventory.
	Groups []*yamlsrc.Node
	// Linked are the files and folders that the tool links into its inventory. The variables files beside them are not
	// read.
	Linked []string
	// LinkedGroupVars and LinkedHostVars are the folders, of any name, that it links as group_vars and host_vars, or
	// "".
	LinkedGroupVars, LinkedHostVars string
	// VarsDirs are the folders of the further inventories that it gives to Ansible, which may have variables in them.
	VarsDirs []string
	// GroupVars and HostVars pair names with mappings of variables, weakest first. They make no group and no host.
	GroupVars, HostVars []yamlsrc.Pair
	// Environment holds the settings that the tool gives Ansible, each under the name of its environment variable.
	Environment map[string]string
}

// Member puts a host into the last of Groups, each of which is a child of the one before.
// With no host, it only declares the groups.
type Member struct {
	Host   Written
	Groups []Written
}

// Written is a name and its place.
type Written struct {
	Name string
	Span source.Span
}

// LoadGenerated reads what the tool would write.
func LoadGenerated(ctx context.Context, g *Generated, o Options) *Inventory {
	l := newLoader(&input{ctx: ctx, Options: o}, nil)
	l.readGenerated(g)
	l.checkUndeclared()
	l.reconcile()
	l.check()
	return l.Inventory
}

func (l *loader) readGenerated(g *Generated) {
	l.Files, l.VarsDirs = append(l.Files, g.File), append(l.VarsDirs, g.VarsDirs...)
	l.LinkedVars = map[string]string{GroupVarsDir: g.LinkedGroupVars, HostVarsDir: g.LinkedHostVars}
	l.generatedVars = map[string]generatedFolder{
		GroupVarsDir: newGeneratedFolder(g.GroupVars), HostVarsDir: newGeneratedFolder(g.HostVars),
	}
	l.recovering = true // A fault is reported where it is written, and the rest is still loaded.
	for _, m := range g.Members {
		group := l.groupByName[All]
		for i, name := range m.Groups {
			mention := Mention{Name: name.Name, Span: name.Span, Kind: Header}
			if i > 0 {
				mention.Kind, mention.Parent, mention.Declares = Child, group.Name, true
			}
			parent := group
			if group = l.addGroup(mention); i > 0 {
				l.addChild(parent, group, name.Span)
			}
		}
		if m.Host.Name != "" {
			l.addHosts(group, l.parseHostEntry(m.Host.Name, m.Host.Span), nil)
		}
	}
	for _, groups := range g.Groups {
		for _, pair := range groups.Entries() {
			l.yamlGroup(pair, nil)
		}
	}
	l.recovering, l.stopped = false, false
	for _, path := range g.Linked {
		l.readPath(path, nil)
	}
}

// generatedFolder is a group_vars or host_vars folder that a tool writes, with the layers of each group or host. In a
// list of folders its bare name stands for it, whereas a real folder has an absolute path.
type generatedFolder map[string][]Layer

func newGeneratedFolder(entries []yamlsrc.Pair) generatedFolder {
	folder := generatedFolder{}
	for _, pair := range entries {
		if name := pair.Key.Text; pair.Value.IsMap() {
			layer := Layer{Path: pair.Key.Span().Path(), Vars: yamlVars{pair.Value}.appendTo(nil)}
			folder[name] = append(folder[name], layer)
		}
	}
	return folder
}

// appendGeneratedVars appends the variables that a tool writes for the inventory's own groups and hosts.
func (inv *Inventory) appendGeneratedVars(vars []Var) []Var {
	for _, dir := range slices.Sorted(maps.Keys(inv.generatedVars)) {
		for _, name := range slices.Sorted(maps.Keys(inv.generatedVars[dir])) {
			_, isHost := inv.HostID(name)
			for _, layer := range inv.generatedVars[dir][name] {
				if dir == GroupVarsDir && inv.Group(name) != nil || dir == HostVarsDir && isHost {
					vars = append(vars, layer.Vars...)
				}
			}
		}
	}
	return vars
}
