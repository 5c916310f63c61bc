package inventory

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

// pendingGroup is a group that an INI file names, as a child or in a :vars header, before it is declared.
type pendingGroup struct {
	mentions []Mention
	// placeholder has the group's name, and collects its variables during error recovery.
	placeholder Group
}

type pendingGroups struct {
	byName map[string]*pendingGroup
	// order also keeps the groups that have since been declared.
	order []*pendingGroup
}

func (w *pendingGroups) add(name string, m Mention) *pendingGroup {
	a := w.byName[name]
	if a == nil {
		if w.byName == nil {
			w.byName = map[string]*pendingGroup{}
		}
		a = &pendingGroup{placeholder: Group{Name: name}}
		w.byName[name] = a
		w.order = append(w.order, a)
	}
	a.mentions = append(a.mentions, m)
	return a
}

// take removes a group from the pending ones. It returns nil if it was not pending.
func (w *pendingGroups) take(name string) *pendingGroup {
	a := w.byName[name]
	delete(w.byName, name)
	return a
}

// attachPending gives g the parents and the variables that were recorded before its declaration.
func (l *loader) attachPending(a *pendingGroup, g *Group) {
	if a == nil {
		return
	}
	g.vars = append(a.placeholder.vars, g.vars...)
	g.Mentions = slices.Concat(a.mentions, g.Mentions)
	for _, m := range a.mentions {
		if m.Kind == Child && !l.stopped {
			l.addChild(l.groupByName[m.Parent], g, m.Span)
		}
	}
}

// resolvePending handles the groups that a file has named but not declared.
func (l *loader) resolvePending(w pendingGroups) {
	for _, a := range w.order {
		name := a.placeholder.Name
		if w.take(name) != a {
			continue
		}
		l.readSnapshot() // It may replace an earlier source.
		switch _, mayExist := l.MayAddGroup(name); {
		case mayExist || l.snapshot.groups[name] != nil: // An unread source may declare it.
			l.attachPending(a, l.addGroup(Mention{Name: name}))
		case l.recovering:
			l.undeclared = append(l.undeclared, a)
		default:
			l.refuse(undeclaredFault(a))
			return
		}
	}
}

func undeclaredFault(a *pendingGroup) *fault {
	m := a.mentions[0]
	f := newFault(RuleUndeclaredGroup, m.Span, m.Name, "child %s of group %s is not declared", quote(m.Name),
		quote(m.Parent))
	if m.Kind == VarsHeader {
		f.Message = "variables are set for group " + quote(m.Name) + ", which is not declared"
	}
	for _, other := range a.mentions[1:] {
		f.relate(other.Span, "%s is named here too", quote(other.Name))
	}
	return f
}

// checkUndeclared reports each undeclared group once all sources are read, and repairs the graph.
func (l *loader) checkUndeclared() {
	declared := len(l.groups)
	for _, a := range l.undeclared {
		if g := l.groupByName[a.placeholder.Name]; g != nil && int(g.index) < declared {
			l.report(diag.Certain, lateFault(a, g))
			l.attachPending(a, g)
		} else {
			l.repairUndeclared(a)
		}
	}
}

func lateFault(a *pendingGroup, g *Group) *fault {
	f, later := undeclaredFault(a), filepath.Base(g.Place().Path())
	f.Message = "group " + quote(f.Name) + " is used before it is declared: " + quote(later) + " loads after this file"
	return f.relate(g.Place(), "%s is declared here", quote(g.Name)).
		detail("sources load in the order given, and the files of a folder by name").
		detail("rename a file so that this one loads later, or add an empty [%s] section here", f.Name)
}

func (l *loader) repairUndeclared(a *pendingGroup) {
	f, name := undeclaredFault(a), a.placeholder.Name
	parent := l.groupByName[a.mentions[0].Parent]
	right, sure := l.meantGroup(name, parent)
	h, isHost := l.hostByName[name]
	switch {
	case l.mayBeGenerated(name) && !sure:
	case isHost && parent != nil && !sure:
		l.report(diag.Certain, f.detail("%s is a host, and hosts belong under [%s]", quote(name), clip(parent.Name)).
			detail(failsFile))
		l.join(parent, h, l.place(f.Span))
		return
	case right != nil:
		f.Suggestion = right.Name
		for _, m := range a.mentions {
			f.edit(m.Span, right.Name, sure)
		}
		l.report(diag.Certain, f.relate(right.Place(), "%s is declared here", quote(right.Name)).detail(failsFile))
		l.attachPending(a, right)
		return
	case label(name) != name && parent != nil:
		at := f.Span.File.Span(f.Span.Start, f.Span.Start+len(label(name)))
		l.report(diag.Certain, newFault(RuleUndeclaredGroup, at, label(name),
			"a child of group %s is not declared, and looks like the variable %s", quote(parent.Name),
			quote(label(name))).
			detail("variables belong under [%s:vars]", clip(parent.Name)).detail(failsFile))
		return
	default:
		if i := slices.IndexFunc(l.Commented,
			func(m Mention) bool { return m.Name == name && m.Kind == Header }); i >= 0 {
			f.relate(l.Commented[i].Span, "its header is commented out")
		}
		l.report(diag.Certain, f.detail("add a [%s] section, which may be empty, or remove the name", f.Name).
			detail(failsFile))
	}
	l.explained[l.groupName(name)] = true
	l.attachPending(a, l.addGroup(Mention{Name: name}))
}

// meantGroup returns the similar group that name probably means under parent, which may be nil. sure is set if it is a
// known rename, or the only group that differs just in case or separators.
func (l *loader) meantGroup(name string, parent *Group) (meant *Group, sure bool) {
	if g := l.groupByName[l.groupName(name)]; g != nil && g.Name != name {
		return g, true
	}
	if l.lookAlikes == nil {
		var renames []similar.Rename
		if l.Renames != nil {
			renames = l.Renames()
		}
		l.lookAlikes = similar.NewIndex(l.GroupNames(), renames)
	}
	for _, match := range l.lookAlikes.Find(name) {
		g, strong := l.groupByName[match.Name], match.Likeness >= similar.Renamed
		// A sibling is already listed, and an ancestor would make a cycle.
		isSibling := l.edges[[2]*Group{parent, g}]
		if !strong && (g.Name == All || isSibling) || parent != nil && IsDescendant(parent, g) {
			continue
		}
		if meant != nil {
			return meant, sure && !strong
		}
		meant, sure = g, strong
	}
	return meant, sure
}
