package inventory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// checkHostGroupClashes reports each host that has a group's name, either as a child group listed among hosts or as a
// clash.
func (l *loader) checkHostGroupClashes() {
	misread := map[*Group][]*Group{}
	for _, g := range l.groups {
		h, ok := l.hostByName[g.Name]
		if !ok {
			continue
		}
		listers := slices.DeleteFunc(l.DirectGroups(h), func(g *Group) bool {
			return g.Name == Ungrouped || g.Name == All
		})
		isBare := l.hosts[h].lastAssignment == none && len(l.misdirectedVars[g]) == 0 &&
			!l.hasVarsFile(HostVarsDir, g.Name)
		isMember := slices.ContainsFunc(listers, func(lister *Group) bool { return IsDescendant(lister, g) })
		if isBare && !isMember && len(listers) > 0 && g.Name != All && !l.isDynamic(l.MemberPlace(listers[0], h)) {
			for _, lister := range listers {
				misread[lister] = append(misread[lister], g)
			}
		} else {
			l.reportClash(g, h)
		}
	}
	for _, g := range l.groups {
		if misread[g] != nil {
			l.reportForgottenChildren(g, misread[g])
		}
	}
}

func (l *loader) reportClash(g *Group, h HostID) {
	f := newFault(RuleHostGroupClash, l.HostPlace(h), g.Name, "%s is both a host and a group", quote(g.Name)).
		relate(g.Place(), "the group is declared here")
	hosts := someHosts(g)
	isOnlyMember := len(hosts) == 1 && hosts[0] == h
	if !isOnlyMember {
		f.detail(`a play on %s gets only the host, while "!%[2]s" and "&%[2]s" mean the group`, quote(g.Name),
			clip(g.Name))
	}
	// Variables that were set before the group was declared stay with the host, and override any group's.
	own := l.appendHostVars(nil, h)
	misdirectedVars := lists.Keep(slices.Compact(slices.Sorted(slices.Values(l.misdirectedVars[g]))),
		func(name string) bool {
			return !slices.ContainsFunc(own, func(v Var) bool { return v.Name == name })
		})
	if n := len(misdirectedVars); n > 0 {
		f.detail("%s, written for the host after the group is declared, %s set on the group, "+
			"where any group_vars file overrides %s",
			quoteAll(misdirectedVars), diag.Agree(n, "is", "are"), diag.Agree(n, "it", "them"))
	}
	if isOnlyMember && len(l.misdirectedVars[g]) == 0 {
		f.Doubt = diag.Harmless.Because("it is the group's only host, so plays get the same hosts either way")
		l.report(diag.Certain, f.detail("Ansible warns about it on every run"))
	} else {
		l.report(diag.Likely, f)
	}
}

// reportForgottenChildren reports a group whose list of hosts names other groups.
func (l *loader) reportForgottenChildren(g *Group, listed []*Group) {
	names := lists.Map(listed, func(child *Group) string { return child.Name })
	first := l.MemberPlace(g, l.hostByName[names[0]])
	f := newFault(RuleAccidentalHost, first, names[0], "%s %s listed among the hosts of %s",
		diag.Agree(len(names), "group", "groups"),
		quoteAll(names)+diag.Agree(len(names), " is", " are"), quote(g.Name))
	onlyGroups := !slices.ContainsFunc(g.hosts, func(h HostID) bool { return l.groupByName[l.hosts[h].name] == nil })
	if header, ok := sectionBefore(g, first); ok && l.isINI[first.File] && onlyGroups {
		f.Span, f.Name = header, header.Text()
		f.suggest(f.Name+":"+childrenKey, false)
		if header.File.Text[header.End] != ']' {
			f.Fix = nil
		}
	}
	for _, name := range names {
		if at := l.MemberPlace(g, l.hostByName[name]); at != f.Span {
			f.relate(at, "%s is read as a host", quote(name))
		}
	}
	f.detail("Ansible creates a host for each such name, and the groups' own hosts never join %s", quote(g.Name))
	if l.isINI[first.File] {
		f.detail("groups belong under [%s:children]", clip(g.Name))
	} else {
		f.detail(`groups belong under "children"`)
	}
	certainty := diag.Likely
	if onlyGroups && slices.ContainsFunc(listed, func(child *Group) bool { return len(someHosts(child)) > 0 }) {
		certainty = diag.Certain
	}
	l.report(certainty, f)
}

// sectionBefore returns the name in the last header of g that comes before a place in the same file.
func sectionBefore(g *Group, at source.Span) (header source.Span, ok bool) {
	for _, m := range g.Mentions {
		if m.Kind == Header && m.Span.File == at.File && m.Span.Start < at.Start {
			header, ok = m.Span, true
		}
	}
	return header, ok
}

// isUsualName is a quick test that nearly every host passes.
func isUsualName(name string) bool {
	for i := range len(name) {
		if c := name[i]; !isAlphanumeric(c) && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	return true
}

// checkHostName reports a host whose name shows that it was meant as something else.
func (l *loader) checkHostName(h HostID) {
	name := l.hosts[h].name
	if isUsualName(name) {
		return
	}
	at, shown := l.HostPlace(h), label(name)
	if l.isDynamic(at) || strings.HasPrefix(name, source.BOM) && at.Start == 0 {
		return
	}
	isQuoted := at.Start > 0 && strings.ContainsAny(at.File.Text[at.Start-1:at.Start+1], `"'`)
	spaceJoinsNames := !isQuoted && !l.isINI[at.File] && at.File.Path != hostListPath
	fault := func(format string) *fault { return newFault(RuleAccidentalHost, at, shown, format, quote(shown)) }
	switch _, digits := cutPort(name); {
	case strings.Contains(name, "{{") || strings.Contains(name, "${") || strings.Contains(name, "<"):
		l.report(diag.Possible, fault("host %s has a placeholder in its name, which Ansible does not fill in"))
	case shown != name:
		at.End = min(at.End, at.Start+len(shown))
		l.report(diag.Likely, l.variableAsHost(fault("an assignment to %s is read as part of a host's name"), h))
	case strings.Contains(name, ",") || strings.Contains(name, " ") && spaceJoinsNames:
		l.report(diag.Certain, fault("%s is read as one host").
			detail("put each host on its own line, followed by a colon in YAML"))
	case !utf8.ValidString(name) || strings.ContainsFunc(name,
		func(r rune) bool { return r != ' ' && !unicode.IsPrint(r) }):
		l.report(diag.Likely, fault("host %s has an invisible character in its name, or bytes that are not UTF-8"))
	case name == "{}":
		l.report(diag.Likely, fault("%s is read as a host, since Ansible refuses an empty mapping and tries INI").
			detail(`write "all:", or leave the file empty`))
	case digits != "" && strings.Count(name, ":") == 1:
		l.report(diag.Likely, fault("the port stays in the name of host %s, because the rest is not a valid host name").
			detail("set ansible_port instead"))
	}
}

func (l *loader) variableAsHost(f *fault, h HostID) *fault {
	groups := l.DirectGroups(h)
	switch {
	case !l.isINI[f.Span.File]:
		return f.detail(`in YAML a host's variables go on lines of their own under it, as "key: value"`)
	case strings.ContainsFunc(f.Name, pyre.IsSpace):
		return f.detail("only a space or a tab ends a host's name, not a no-break space")
	case len(groups) == 0 || groups[0].Name == Ungrouped:
		return f.detail("variables for every host belong under [all:vars]")
	}
	return f.detail("a group's variables belong under [%s:vars]", clip(groups[0].Name))
}
