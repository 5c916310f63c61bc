package inventory

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// listing reads the JSON that a script or ansible-inventory --list prints.
type listing struct {
	*loader
	// script is the path to ask about each host when there is no _meta, or "".
	script string
	// at gives a node's place. What a script prints has none but the script's name.
	at func(*yamlsrc.Node) source.Span
}

// readSnapshot reads the snapshot, if there is one and it has not been read.
func (l *loader) readSnapshot() {
	if l.Snapshot == nil || l.inSnapshot != nil {
		return
	}
	l.inSnapshot = map[string]bool{}
	outer, start := l.mending, len(l.Findings)
	l.mending = true // No other plugin would take it, so every fault is reported at once.
	switch doc := l.parseYAML(l.Snapshot); {
	case doc.err != nil:
		l.refuse(newFault(RuleSyntax, doc.err.Span, "", "the snapshot is not JSON: %s", doc.err.Message))
	case !doc.root.IsMap():
		l.refuse(sourceFault(l.Snapshot.Path, "is not the JSON object that ansible-inventory --list prints"))
	default:
		listing{loader: l, at: (*yamlsrc.Node).Span}.read(doc.root)
	}
	l.mending = outer
	l.Failed = l.Failed || slices.ContainsFunc(l.Findings[start:], func(f diag.Finding) bool { return f.Certainty == diag.Certain })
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
		if vars.IsMap() {
			r.setHostVars(h, r.vars(vars), false)
		} else if vars != nil {
			r.refuse(newFault(RuleSyntax, r.at(vars), name, "the variables of host %s are not an object", quote(name)))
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

// named returns the group that a node names. A listing says which groups exist, so nothing in it is a slip or can be edited.
func (r listing) named(name *yamlsrc.Node) *Group {
	g := r.addGroup(Mention{Name: name.Text, Span: r.at(name), Kind: Computed})
	if name.Span().File == r.Snapshot {
		r.inSnapshot[g.Name] = true
	}
	return g
}

// group reads one group, and appends its hosts to hosts.
func (r listing) group(pair yamlsrc.Pair, hosts []HostID) []HostID {
	if r.checkListed(pair.Key, "a group's name") {
		return hosts
	}
	g, body := r.named(pair.Key), pair.Value
	names, children, vars := body.Get(hostsKey), body.Get(childrenKey), body.Get(varsKey)
	switch {
	case !body.IsMap():
		names = body
	case names == nil && children == nil && vars == nil: // Ansible takes such a group for a host with variables.
		names, vars = &yamlsrc.Node{Kind: yamlsrc.List, Items: []*yamlsrc.Node{pair.Key}}, body
	}
	badHosts, badVars := names != nil && !names.IsList(), vars != nil && !vars.IsMap()
	badChildren := children != nil && !children.IsList() && !children.IsMap()
	if badHosts || badVars || badChildren {
		r.refuse(newFault(RuleSyntax, r.at(pair.Key), g.Name,
			"group %s does not have lists for its hosts and children, and an object for its vars", quote(g.Name)))
		return hosts
	}
	for _, name := range namesIn(names) {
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
	for _, name := range namesIn(children) {
		if !r.stopped && !r.checkListed(name, "a child of group "+quote(g.Name)) {
			r.addChild(g, r.named(name), r.at(name))
		}
	}
	return hosts
}

// namesIn returns what Python gets by going through a list or an object.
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

// checkListed refuses a name that is not text, and tells whether it did.
func (r listing) checkListed(name *yamlsrc.Node, what string) bool {
	if name.IsString() && name.Text != "" {
		return false
	}
	r.refuse(newFault(RuleSyntax, r.at(name), "", "%s is empty or not text", what))
	return true
}
