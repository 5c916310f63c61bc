package inventory

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/invcheck/invcheck/pkg/internal/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

const (
	addressVar = "ansible_host"
	portVar    = "ansible_port"
)

// check looks for what Ansible accepts and misreads, where that shows only once all sources are read.
func (l *loader) check() {
	l.checkIgnored()
	l.checkEmptyChildren()
	l.checkGroupNames()
	l.checkNamesakes()
	for i, h := range l.hosts {
		l.checkHostName(HostID(i))
		if h.lastAssignment != none && l.assignments[h.lastAssignment].previous != none {
			l.checkAddresses(HostID(i))
		}
	}
	l.checkLatePorts()
	l.noteOmitted()
}

// checkEmptyChildren finds a child that exists only because it is named, beside a look-alike that has members.
func (l *loader) checkEmptyChildren() {
	for _, g := range l.groups {
		if len(g.hosts) > 0 || len(g.Children) > 0 || len(g.Mentions) == 0 || l.explained[g.Name] || g.Name == Ungrouped ||
			slices.ContainsFunc(g.Mentions, func(m Mention) bool { return m.Kind != Child || m.Declares || l.isINI[m.Span.File] }) {
			continue
		}
		i := slices.IndexFunc(g.Mentions, func(m Mention) bool { return m.Parent != All })
		if i < 0 { // Under all, a name alone is how an empty group is declared.
			continue
		}
		m := g.Mentions[i]
		parent := l.groupByName[m.Parent]
		meant, sure := l.meantGroup(g.Name, parent)
		if meant == nil || len(l.hostsOf(meant)) == 0 || l.edges[[2]*Group{parent, meant}] || !sure && (l.Open || l.template != nil || l.hasVarsFile(groupVarsDir, g.Name)) {
			continue
		}
		f := newFault(RuleMisspeltChild, m.Span, m.Name, "child %s of group %s is a new, empty group; %s has the hosts", quote(m.Name), quote(m.Parent), quote(meant.Name))
		f.Suggestion = meant.Name
		for _, each := range g.Mentions {
			if f.edit(each.Span, meant.Name, false); each != m {
				f.relate(each.Span, "%s is named here too", quote(each.Name))
			}
		}
		l.explained[g.Name] = true
		l.report(diag.Error, f.relate(meant.Place(), "%s is declared here", quote(meant.Name)).
			detail("naming a child creates it, so Ansible does not complain, and the hosts of %s never join %s", quote(meant.Name), quote(m.Parent)))
	}
}

func (l *loader) hasVarsFile(folder, name string) bool {
	return slices.ContainsFunc(append([]string{l.Dir}, l.VarsDirs...), func(dir string) bool {
		return len(VarsFiles(l.Tree, l.config, filepath.Join(dir, folder), name)) > 0
	})
}

func (l *loader) checkGroupNames() {
	setting := l.config.GroupNames
	if setting == ansiblecfg.KeepSilently {
		return
	}
	for _, g := range l.groups {
		i := slices.IndexFunc(g.Mentions, func(m Mention) bool { return SafeName(m.Name) != m.Name && l.groupName(m.Name) == g.Name })
		if i < 0 || l.explained[g.Name] {
			continue
		}
		name, at := g.Mentions[i].Name, g.Mentions[i].Span
		f := newFault(RuleInvalidGroupName, g.Place(), name, "group name %s has characters that Ansible calls invalid", quote(name))
		f.Suggestion = SafeName(name)
		if setting.Replaces() {
			f.Span, f.Message = at, "Ansible renames group "+quote(name)+" to "+quote(g.Name)+" on load"
			f.detail("patterns, lookups and group_vars must use the new name, since force_valid_group_names replaces it")
		} else {
			if isDigit(name[0]) {
				f.Suggestion = SafeName("_" + name)
			}
			f.detail("it works, but Ansible warns on every run; rename it, or set force_valid_group_names = ignore")
		}
		severity := diag.Warning
		if setting == ansiblecfg.ReplaceSilently {
			severity = diag.Note
		}
		l.report(severity, f)
	}
}

// checkNamesakes reports each host that has a group's name: a child listed among hosts, or else a clash.
func (l *loader) checkNamesakes() {
	misread := map[*Group][]*Group{}
	for _, g := range l.groups {
		h, ok := l.hostByName[g.Name]
		if !ok {
			continue
		}
		listers := slices.DeleteFunc(l.DirectGroups(h), func(g *Group) bool { return g.Name == Ungrouped })
		isBare := l.hosts[h].lastAssignment == none && !l.diverted[g] && !l.hasVarsFile(hostVarsDir, g.Name)
		if isBare && len(listers) > 0 && g.Name != All && !l.MemberPlace(listers[0], h).IsName() && !slices.Contains(l.hostsOf(g), h) {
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
	f := newFault(RuleHostGroupClash, l.HostPlace(h), g.Name, "%s is both a host and a group", quote(g.Name)).relate(g.Place(), "the group is declared here")
	hosts := l.hostsOf(g)
	isOnlyMember := len(hosts) == 1 && hosts[0] == h
	if !isOnlyMember {
		f.detail(`a play on %s gets the host alone, while "!%[2]s" and "&%[2]s" mean the group`, quote(g.Name), clip(g.Name))
	}
	if l.diverted[g] {
		f.detail("the variables written for the host are set on the group, where any group_vars file overrides them")
	}
	if isOnlyMember && !l.diverted[g] {
		l.report(diag.Note, f.detail("Ansible warns of it on every run"))
	} else {
		l.report(diag.Warning, f)
	}
}

// reportForgottenChildren reports a group whose list of hosts names other groups.
func (l *loader) reportForgottenChildren(g *Group, listed []*Group) {
	names := make([]string, len(listed))
	for i, child := range listed {
		names[i] = child.Name
	}
	first := l.MemberPlace(g, l.hostByName[names[0]])
	f := newFault(RuleAccidentalHost, first, names[0], "%s %s listed among the hosts of %s", diag.Agree(len(names), "group", "groups"),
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
	f.detail("Ansible makes a host of each such name, and the groups' own hosts never join %s", quote(g.Name))
	if l.isINI[first.File] {
		f.detail("groups belong under [%s:children]", clip(g.Name))
	} else {
		f.detail(`groups belong under "children"`)
	}
	severity := diag.Warning
	if onlyGroups && g.Name != All && slices.ContainsFunc(listed, func(child *Group) bool { return len(l.hostsOf(child)) > 0 }) {
		severity = diag.Error
	}
	l.report(severity, f)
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
	if at.IsName() || at.File == l.Snapshot || strings.HasPrefix(name, source.BOM) && at.Start == 0 {
		return
	}
	isQuoted := at.Start > 0 && strings.ContainsAny(at.File.Text[at.Start-1:at.Start+1], `"'`)
	fault := func(format string) *fault { return newFault(RuleAccidentalHost, at, shown, format, quote(shown)) }
	switch _, digits := cutPort(name); {
	case strings.Contains(name, "{{") || strings.Contains(name, "${") || strings.Contains(name, "<"):
		l.report(diag.Note, fault("host %s has a placeholder in its name, which Ansible does not fill in"))
	case shown != name:
		at.End = min(at.End, at.Start+len(shown))
		l.report(diag.Warning, l.variableAsHost(fault("an assignment to %s is read as part of a host's name"), h))
	case strings.Contains(name, ",") || strings.Contains(name, " ") && !isQuoted && !l.isINI[at.File] && at.File.Path != hostListPath:
		l.report(diag.Error, fault("%s is read as one host").detail("each host takes a line of its own, and in YAML a colon after it"))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && !unicode.IsPrint(r) }):
		l.report(diag.Warning, fault("host %s has an invisible character in its name, or bytes that are not UTF-8"))
	case name == "{}":
		l.report(diag.Warning, fault("%s is read as a host, since Ansible refuses an empty mapping and tries INI").detail(`write "all:", or leave the file empty`))
	case digits != "" && strings.Count(name, ":") == 1:
		l.report(diag.Warning, fault("the port stays in the name of host %s, since the rest is no valid host name").detail("set ansible_port instead"))
	}
}

func (l *loader) variableAsHost(f *fault, h HostID) *fault {
	groups := l.DirectGroups(h)
	switch {
	case !l.isINI[f.Span.File]:
		return f.detail(`in YAML a host's variables go on lines of their own under it, as "key: value"`)
	case strings.ContainsFunc(f.Name, isSpace):
		return f.detail("only a space or a tab ends a host's name, not a no-break space")
	case len(groups) == 0 || groups[0].Name == Ungrouped:
		return f.detail("variables for every host belong under [all:vars]")
	}
	return f.detail("a group's variables belong under [%s:vars]", clip(groups[0].Name))
}

// addressNouns are the variables that say where a host is, and what to call two of them.
var addressNouns = map[string]string{addressVar: "addresses", "ansible_ssh_host": "addresses", portVar: "ports", "ansible_ssh_port": "ports"}

// checkAddresses reports a host that is given two addresses or ports. Overriding one host of a range is deliberate.
func (l *loader) checkAddresses(h HostID) {
	later := map[string]Var{}
	for i := l.hosts[h].lastAssignment; i != none; i = l.assignments[i].previous {
		for _, v := range slices.Backward(l.assignments[i].vars.appendTo(nil)) {
			last, seen := later[v.Name]
			switch {
			case addressNouns[v.Name] == "":
			case !seen:
				later[v.Name] = v
			case !l.assignments[i].shared && !sameAddress(v, last) && !last.Key.IsName() && last.Key.File != l.Snapshot:
				name := label(l.hosts[h].name)
				l.report(diag.Warning, newFault(RuleConflictingAddress, last.Key, name, "host %s is given two %s, and only the last counts", quote(name), addressNouns[v.Name]).
					relate(v.Key, "this one is overridden").detail(twoMachines))
				return
			}
		}
	}
}

const twoMachines = "if these are two machines, one is never reached: give each a name of its own"

func sameAddress(a, b Var) bool {
	return reflect.DeepEqual(a.Value, b.Value) || keyText(a.Value) == keyText(b.Value)
}

// latePort is a port after the name of a host that exists already. Ansible drops it.
type latePort struct {
	host HostID
	port Var
}

func (l *loader) checkLatePorts() {
	for _, late := range l.latePorts {
		vars := l.appendHostVars(nil, late.host)
		if slices.ContainsFunc(vars, func(v Var) bool { return v.Name == portVar && sameAddress(v, late.port) }) {
			continue
		}
		name := l.hosts[late.host].name
		l.report(diag.Warning, newFault(RuleConflictingAddress, late.port.Key, name, "this port of host %s is dropped, since a port counts only where a host is first named", quote(name)).
			relate(l.HostPlace(late.host), "first named here").detail(twoMachines))
	}
}
