package inventory

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// check finds mistakes that Ansible accepts and that show only after all sources are read.
func (l *loader) check() {
	l.checkIgnored()
	l.checkEmptyChildren()
	l.checkGroupNames()
	l.checkHostGroupClashes()
	for i, h := range l.hosts {
		l.checkHostName(HostID(i))
		if h.lastAssignment != none && l.assignments[h.lastAssignment].previous != none {
			l.checkAddresses(HostID(i))
		}
	}
	l.checkLatePorts()
	l.noteOmitted()
}

// isDynamic reports whether a span is in generated output, which has no typos.
func (l *loader) isDynamic(at source.Span) bool { return at.IsName() || at.File == l.Snapshot }

// checkEmptyChildren finds an empty child that is never declared, where a group with a similar name has members.
func (l *loader) checkEmptyChildren() {
	for _, g := range l.groups {
		if !l.isOnlyNamed(g) || l.explained[g.Name] {
			continue
		}
		i := slices.IndexFunc(g.Mentions, func(m Mention) bool { return m.Parent != All })
		if i < 0 { // Under all, a name alone is how an empty group is declared.
			continue
		}
		m := g.Mentions[i]
		parent := l.groupByName[m.Parent]
		meant, sure := l.meantGroup(g.Name, parent)
		if meant == nil || len(someHosts(meant)) == 0 || l.edges[[2]*Group{parent, meant}] {
			continue
		}
		supply, mayFill := l.MayAddGroup(g.Name)
		// The empty group may be wanted.
		if supply.Breadth != AnyName || !sure && (mayFill || l.template != nil || l.hasVarsFile(GroupVarsDir, g.Name)) {
			continue
		}
		f := newFault(RuleMisspeltChild, m.Span, m.Name,
			"child %s of group %s is a new, empty group; %s has the hosts", quote(m.Name), quote(m.Parent),
			quote(meant.Name))
		f.Suggestion = meant.Name
		for _, each := range g.Mentions {
			if f.edit(each.Span, meant.Name, false); each != m {
				f.relate(each.Span, "%s is named here too", quote(each.Name))
			}
		}
		l.explained[g.Name] = true
		l.report(diag.Certain, f.relate(meant.Place(), "%s is declared here", quote(meant.Name)).
			detail("naming a child creates it, so Ansible does not complain, and the hosts of %s never join %s",
				quote(meant.Name), quote(m.Parent)))
	}
}

// isOnlyNamed reports whether g has no members and appears only as a bare child outside INI.
func (l *loader) isOnlyNamed(g *Group) bool {
	return len(g.hosts)+len(g.Children) == 0 && g.Name != Ungrouped &&
		!slices.ContainsFunc(g.Mentions, func(m Mention) bool {
			return m.Kind != Child || m.Declares || l.isINI[m.Span.File]
		})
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
		i := slices.IndexFunc(g.Mentions, func(m Mention) bool {
			return SafeName(m.Name) != m.Name && l.groupName(m.Name) == g.Name
		})
		if i < 0 || l.explained[g.Name] {
			continue
		}
		name, at := g.Mentions[i].Name, g.Mentions[i].Span
		f := newFault(RuleInvalidGroupName, g.Place(), name, "group name %s has characters that Ansible calls invalid",
			quote(name))
		f.Suggestion = SafeName(name)
		if setting.Replaces() {
			f.Span, f.Message = at, "Ansible renames group "+quote(name)+" to "+quote(g.Name)+" on load"
			f.detail("patterns, lookups and group_vars must use the new name, " +
				"since force_valid_group_names replaces it")
		} else if respelt, supply, ok := l.AsPluginNames(name); ok && supply.Breadth != AnyName &&
			len(g.hosts)+len(g.Children) == 0 {
			f.Suggestion = respelt
			f.relate(supply.Span, "the plugin makes %s", quote(respelt)).
				detail("the group stays empty, since the plugin puts its hosts into %s", quote(respelt))
		} else {
			if isDigit(name[0]) {
				f.Suggestion = SafeName("_" + name)
			}
			f.detail("it works, but Ansible warns on every run; rename it, or set force_valid_group_names = ignore")
		}
		certainty := diag.Likely
		if setting == ansiblecfg.ReplaceSilently {
			certainty = diag.Possible
		}
		l.report(certainty, f)
	}
}
