package inventory

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// A snapshot replaces the sources that are not run. But ansible-inventory also copies the static sources and the
// variables files into it, and those may have been edited since. The code here keeps such copies from winning.

// snapshotState is what one pass has read from the snapshot.
type snapshotState struct {
	isRead bool
	// groups holds the first place at which the snapshot names each group, and order lists their names.
	groups map[string]*yamlsrc.Node
	order  []string
	// hostVars holds the variables that it gives to hosts.
	hostVars map[HostID]*varList
}

// loadWithoutSnapshot loads what the project's files alone give.
func (in *input) loadWithoutSnapshot(sources []string) *Inventory {
	snapshot := in.Snapshot
	in.Snapshot = nil
	defer func() { in.Snapshot = snapshot }()
	return in.load(sources).Recovered()
}

// readSnapshot reads the snapshot, if there is one and it has not been read.
func (l *loader) readSnapshot() {
	if l.Snapshot == nil || l.snapshot.isRead {
		return
	}
	l.snapshot = snapshotState{isRead: true, groups: map[string]*yamlsrc.Node{}, hostVars: map[HostID]*varList{}}
	outer, start := l.recovering, len(l.Findings)
	l.recovering = true // No other plugin would take it, so every fault is reported at once.
	switch doc := l.parseYAML(l.Snapshot); {
	case doc.err != nil:
		l.refuse(newFault(RuleSyntax, doc.err.Span, "", "the snapshot is not JSON: %s", doc.err.Message))
	case !doc.root.IsMap():
		l.refuse(sourceFault(l.Snapshot.Path, "is not the JSON object that invcheck snapshot prints"))
	default:
		listing{loader: l, at: (*yamlsrc.Node).Span, isSnapshot: true}.read(doc.root)
	}
	l.recovering = outer
	isCertain := func(f diag.Finding) bool { return f.Certainty == diag.Certain }
	l.Failed = l.Failed || slices.ContainsFunc(l.Findings[start:], isCertain)
}

// snapshotMayGive reports whether a source that the snapshot replaces can make a group or add hosts to it.
func (l *loader) snapshotMayGive(name string) bool {
	if l.withoutSnapshot == nil || !l.withoutSnapshot.Open || name == All || name == Ungrouped {
		return true
	}
	_, mayAdd := l.withoutSnapshot.MayAddGroup(name)
	return mayAdd
}

// isStaticGroup reports whether all the members of a group come from the project's files.
func (l *loader) isStaticGroup(name string) bool {
	if l.snapshotMayGive(name) {
		return false
	}
	g := l.withoutSnapshot.Group(name)
	return g != nil && len(g.hosts)+len(g.Children) > 0
}

// setSnapshotVars gives a host the variables that the snapshot has for it. vars may be nil.
func (l *loader) setSnapshotVars(h HostID, vars *yamlsrc.Node) {
	if vars == nil || len(vars.Pairs) == 0 {
		l.unlistedVars.Add(h)
		return
	}
	list := varList(yamlVars{vars}.appendTo(nil))
	l.snapshot.hostVars[h], l.snapshotWithVars = &list, l.Snapshot
	l.setHostVars(h, &list, false)
}

// HasUnknownVars reports whether h is from a snapshot without variables, so that its plugin may give it any.
func (inv *Inventory) HasUnknownVars(h HostID) bool { return h >= 0 && inv.unlistedVars.Has(h) }

// dropCopiedVars removes the snapshot's value of each variable that the project's files set too. A host with an
// encrypted or broken file loses them all, since that file may set any of them.
func (l *loader) dropCopiedVars() {
	isCopy := func(v Var) bool { return v.Key.File == l.Snapshot }
	for _, g := range l.groups {
		own := map[string]bool{}
		for _, v := range g.vars {
			own[v.Name] = own[v.Name] || !isCopy(v)
		}
		g.vars = slices.DeleteFunc(g.vars, func(v Var) bool { return isCopy(v) && own[v.Name] })
	}
	if len(l.snapshot.hostVars) == 0 {
		return
	}
	variables := l.Variables(cmp.Or(l.config.PlaybookDir, l.Dir))
	for h, list := range l.snapshot.hostVars {
		layers := variables.Own(h)
		for _, i := range variables.layersFor(h) {
			layers = append(layers, variables.layers[i])
		}
		own := map[string]bool{}
		for _, layer := range layers {
			for _, v := range layer.Vars {
				own[v.Name] = own[v.Name] || !isCopy(v)
			}
		}
		isHidden := slices.ContainsFunc(layers, func(layer Layer) bool { return layer.Unreadable })
		*list = slices.DeleteFunc(*list, func(v Var) bool { return isHidden || own[v.Name] })
	}
}

// withoutCopiesOf is dropCopiedVars for the group_vars beside a playbook, which loading does not know of.
// layers are those of h.
func (inv *Inventory) withoutCopiesOf(playbookDir string, h HostID, layers []Layer) []Layer {
	if inv.snapshotWithVars == nil || len(layers) == 0 || !layers[0].Inline {
		return layers
	}
	own := map[string]bool{}
	for _, layer := range inv.appendGroupFiles(nil, inv.HostGroups(h), inv.varsFolders(GroupVarsDir, playbookDir)) {
		for _, v := range layer.Vars {
			own[v.Name] = true
		}
	}
	isCopy := func(v Var) bool { return own[v.Name] && v.Key.File == inv.snapshotWithVars }
	if layers[0].Vars = slices.DeleteFunc(layers[0].Vars, isCopy); len(layers[0].Vars) == 0 {
		return layers[1:]
	}
	return layers
}

// checkSnapshot reports the groups of the snapshot that no source can make any more.
func (l *loader) checkSnapshot() {
	stale := lists.Keep(l.snapshot.order, func(name string) bool {
		if l.snapshotMayGive(name) || l.isStaticGroup(name) {
			return false
		}
		g := l.Group(name)
		return l.withoutSnapshot.Group(name) == nil || len(g.hosts)+len(g.Children) > 0
	})
	if len(stale) == 0 {
		return
	}
	f := newFault(RuleStaleSnapshot, l.snapshot.groups[stale[0]].Span(), stale[0],
		"the snapshot is out of date: the inventory can no longer produce its %s %s",
		diag.Agree(len(stale), "group", "groups"), quoteAll(stale))
	for _, u := range l.withoutSnapshot.Unread {
		l.reopen(f, u)
	}
	l.report(diag.Likely, f.detail("run ansible-inventory --list | invcheck snapshot again, and save the output"))
}

// reopen makes the inventory open to the groups that u's settings name and that the outdated snapshot lacks.
func (l *loader) reopen(f *fault, u *Unread) {
	missing := lists.Keep(u.groups, func(o offer) bool {
		return !o.isBuiltIn && !slices.ContainsFunc(l.snapshot.order, o.gives)
	})
	for _, o := range missing {
		f.relate(o.span, "the plugin makes %s, which the snapshot lacks", quote(o.glob()))
	}
	if len(missing) > 0 {
		reopened := *u
		reopened.groups, reopened.hosts = missing, noHosts
		l.openFor(&reopened)
		l.skip(u.Path, u.Kind, "its snapshot is out of date, so some of its groups are unknown")
	}
}
