package inventory

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// listing reads the JSON that a script or ansible-inventory --list prints.
type listing struct {
	*loader
	// script is the path to ask about each host when there is no _meta, or "".
	script string
	// at returns a node's span. For a script's output, that is the script's name.
	at         func(*yamlsrc.Node) source.Span
	isSnapshot bool
}

func (r listing) read(root *yamlsrc.Node) {
	var hosts []HostID
	for _, pair := range root.Pairs {
		if pair.Key.Text != metaKey && !r.stopped {
			hosts = r.group(pair, hosts)
		}
	}
	hostVars := root.Get(metaKey).Get(hostVarsKey)
	lacksHostVars := root.Get(metaKey) == nil || hostVars == nil && r.config.Release.ScriptsMayOmitHostVars()
	if !lacksHostVars && !hostVars.IsMap() && !r.stopped {
		r.refuse(newFault(RuleSyntax, r.at(keyNode(root, metaKey)), metaKey, `"_meta" has no object "hostvars"`))
	}
	varsOf := map[string]*yamlsrc.Node{}
	if hostVars.IsMap() {
		for _, pair := range hostVars.Pairs {
			varsOf[pair.Key.Text] = pair.Value
		}
	}
	slices.Sort(hosts)
	for _, h := range slices.Compact(hosts) {
		if r.stopped {
			return
		}
		name := r.hosts[h].name
		vars := varsOf[name]
		if lacksHostVars && r.script != "" {
			output := r.callScript(scriptCall{r.script, name})
			if vars = output.root; output.err != nil {
				r.refuse(sourceFault(r.script, "%v, when called with --host", output.err))
				return
			}
		}
		switch {
		case vars != nil && !vars.IsMap():
			r.refuse(newFault(RuleSyntax, r.at(vars), name, "the variables of host %s are not an object", quote(name)))
		case r.isSnapshot:
			r.setSnapshotVars(h, vars)
		case vars != nil:
			r.setHostVars(h, r.vars(vars), false)
		}
	}
}

func (r listing) vars(mapping *yamlsrc.Node) varSource {
	if r.script == "" {
		return yamlVars{mapping}
	}
	vars := yamlVars{mapping}.appendTo(nil)
	for i := range vars {
		vars[i].Key, vars[i].Node = r.at(mapping), nil
	}
	return varList(vars)
}

// named returns the group that a node names. A program wrote the name, so it is no typo and cannot be edited.
func (r listing) named(name *yamlsrc.Node) *Group {
	g := r.addGroup(Mention{Name: name.Text, Span: r.at(name), Kind: Computed})
	if r.isSnapshot && r.snapshot.groups[g.Name] == nil {
		r.snapshot.groups[g.Name], r.snapshot.order = name, append(r.snapshot.order, g.Name)
	}
	return g
}

// group reads one group, and appends its hosts to hosts.
func (r listing) group(pair yamlsrc.Pair, hosts []HostID) []HostID {
	if r.checkListed(pair.Key, "a group's name") || r.isSnapshot && r.isStaticGroup(r.groupName(pair.Key.Text)) {
		return hosts
	}
	g := r.named(pair.Key)
	parts, isValid := splitListedGroup(pair)
	names, children, vars := parts.hosts, parts.children, parts.vars
	if !isValid {
		r.refuse(newFault(RuleSyntax, r.at(pair.Key), g.Name,
			"group %s does not have lists for its hosts and children, and an object for its vars", quote(g.Name)))
		return hosts
	}
	for _, name := range listedNames(names) {
		if r.stopped || r.checkListed(name, "a host of group "+quote(g.Name)) {
			continue
		}
		at := r.place(r.at(name))
		h, _ := r.addHost(name.Text, at)
		r.join(g, h, at)
		hosts = append(hosts, h)
	}
	if vars != nil && !r.stopped {
		r.setGroupVars(g, r.vars(vars).appendTo(nil)...)
	}
	for _, name := range listedNames(children) {
		if !r.stopped && !r.checkListed(name, "a child of group "+quote(g.Name)) {
			r.addChild(g, r.named(name), r.at(name))
		}
	}
	return hosts
}

// listedGroup is the parts of a group in a listing. Each may be nil.
type listedGroup struct{ hosts, children, vars *yamlsrc.Node }

// splitListedGroup returns the parts of a group, and whether each has the right type.
func splitListedGroup(pair yamlsrc.Pair) (g listedGroup, isValid bool) {
	body := pair.Value
	g = listedGroup{body.Get(hostsKey), body.Get(childrenKey), body.Get(varsKey)}
	switch {
	case !body.IsMap():
		g.hosts = body
	case g == listedGroup{}: // Ansible takes such a group for a host with variables.
		g.hosts, g.vars = &yamlsrc.Node{Kind: yamlsrc.List, Items: []*yamlsrc.Node{pair.Key}}, body
	}
	return g, (g.hosts == nil || g.hosts.IsList()) && (g.vars == nil || g.vars.IsMap()) &&
		(g.children == nil || g.children.IsList() || g.children.IsMap())
}

// listedNames is namesIn for a listing, in which some releases wrap the names that a plugin gave.
func listedNames(n *yamlsrc.Node) []*yamlsrc.Node {
	return lists.Map(namesIn(n), func(name *yamlsrc.Node) *yamlsrc.Node {
		return cmp.Or(name.Get("__ansible_unsafe"), name)
	})
}

// namesIn returns the items of a list or the keys of a mapping, as iterating does in Python.
func namesIn(n *yamlsrc.Node) []*yamlsrc.Node {
	if n == nil {
		return nil
	}
	names := n.Items
	for _, pair := range n.Pairs {
		names = append(names, pair.Key)
	}
	return names
}

// checkListed refuses a name that is not text, and reports whether it did.
func (r listing) checkListed(name *yamlsrc.Node, what string) bool {
	if name.IsString() && name.Text != "" {
		return false
	}
	r.refuse(newFault(RuleSyntax, r.at(name), "", "%s is empty or not text", what))
	return true
}
