package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

func (v varsFolder) kind() string {
	if v.ForHosts {
		return "host"
	}
	return "group"
}

func (v varsFolder) inAny(holds func(*names.Scope) bool) bool {
	return slices.ContainsFunc(v.scopes, holds)
}

// checkName checks an entry whose name matches no group, or no host in host_vars.
func (v varsFolder) checkName(path, name string) {
	p := v.pass
	isOfOtherKind := v.inAny(func(s *names.Scope) bool { return s.Has(name) })
	mayBeGroup := func() bool {
		mayAdd := func(s *names.Scope) bool { _, ok := s.MayAddGroup(name); return ok }
		return v.inAny(mayAdd) || v.BesidePlaybook && len(p.Siblings()) > 0
	}
	switch {
	case p.IsMisspelt(name) || v.inAny(func(s *names.Scope) bool { return s.HasFaultAbout(name) }):
	case p.Code.Maker(name) != nil && !isOfOtherKind:
	case isOfOtherKind && v.BesidePlaybook && v.inAny((*names.Scope).StandsInForIgnored):
	case isOfOtherKind && v.ForHosts && (!v.BesidePlaybook || !p.IsHostSomewhere(name)):
		v.warn(path, "is named for a group", "move it to group_vars")
	case isOfOtherKind && !v.ForHosts && !mayBeGroup():
		v.warn(path, "is named for a host", "move it to host_vars")
	case v.BesidePlaybook && p.IsDefined(name):
	case filepath.Base(path) == name && p.Tree().IsFile(path) && p.Workspace.IsCompanion(path):
	case v.hasUnreadExtension(path, name):
		if v.holdsVariables(path) {
			v.unreadExtension(path)
		}
	case !v.checkSpelling(path, name):
		v.reportOrphan(path, name)
	}
}

// hasUnreadExtension reports whether only its extension keeps a file from matching a group or a host.
func (v varsFolder) hasUnreadExtension(path, name string) bool {
	extension := filepath.Ext(name)
	if extension == "" || filepath.Base(path) != name {
		return false
	}
	if !v.isFor(strings.TrimSuffix(name, extension)) || !v.pass.Tree().IsFile(path) {
		return false
	}
	return !v.ForHosts || convention.IsForeignVarsExtension(extension)
}

// reportOrphan reports an entry with no look-alike, unless a source that was not read may supply its name.
func (v varsFolder) reportOrphan(path, name string) {
	f := v.finding(path, "is named for no "+v.kind())
	f.Name = name
	for _, s := range v.scopes {
		answer := s.Status(name)
		if v.ForHosts {
			answer = s.HostStatus(name)
		}
		if answer.Status == names.Unread {
			return
		}
		f.Doubt = cmp.Or(f.Doubt, s.VarsDoubt(name, answer))
	}
	isReal := func(s *names.Scope) bool { return s.InactiveKind != convention.Example }
	if !f.Doubt.Exists() && !v.ForHosts && !v.inAny(isReal) {
		f.Doubt = v.pass.SampleVarsDoubt(name)
	}
	v.pass.reportMissing(name, weightUnused, f)
}

// lookAlike returns the group or host that name was probably meant to be. doubt says what may still supply name.
func (v varsFolder) lookAlike(name string) (alike similar.Match, doubt string, ok bool) {
	for _, s := range v.scopes {
		if v.ForHosts {
			alike, ok = s.HostLike(name)
		} else {
			alike, doubt, ok = s.GroupLike(name)
		}
		if ok && (alike.IsCertain() || !v.pass.IsDefined(name)) {
			return alike, doubt, true
		}
	}
	return similar.Match{}, "", false
}

func (v varsFolder) hasEntry(name string) bool {
	return len(rewrite.VarsEntries(v.pass.Project.Project, v.Path, name)) > 0
}

// checkSpelling reports an entry that is named for a look-alike. It returns true if it reported one.
func (v varsFolder) checkSpelling(path, name string) bool {
	alike, doubt, ok := v.lookAlike(name)
	// If the correct name has variables too, a weak look-alike is more likely a leftover.
	if !ok || !alike.IsCertain() && v.hasEntry(alike.Name) {
		return false
	}
	f := v.finding(path, "")
	f.Name = name
	f.Suggestion = alike.Name
	f.Message = fmt.Sprintf("%s is never loaded: the %s is called %q", v.title(path), v.kind(), alike.Name)
	switch {
	case doubt != "":
		f.Message = fmt.Sprintf("%s looks like a typo for %q", v.title(path), alike.Name)
		f.Details = lines("this is not certain: %s", doubt)
	case v.hasEntry(alike.Name) && v.pass.Workspace.OtherProjectWith(v.pass.Project.Project, name) != nil:
		f.Details = lines("%s has variables of its own, and another project's inventory has this name", alike.Name)
	case v.ForHosts && (v.hasEntry(alike.Name) || !isSameMachine(name, alike.Name)):
		f.Details = lines("it is a typo, or is left over from a machine that %s replaced", alike.Name)
		f.Take(rewrite.VarsEntry(v.pass.Project.Project, path, name, alike.Name), false)
	default:
		f.Certainty = diag.Certain
		f.Details = lines("Ansible does not warn, and %s does not get these variables", alike.Name)
		f.Take(rewrite.VarsEntry(v.pass.Project.Project, path, name, alike.Name), alike.IsCertain())
	}
	v.pass.report(f)
	return true
}

// isSameMachine reports whether two host names differ only in case or by a domain. Any other look-alike may be the name
// of a machine that the host replaced.
func isSameMachine(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return a == b || strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

// checkSample reports a sample variables file whose copy would be named for a look-alike of a group.
func (v varsFolder) checkSample(path string) {
	name := convention.SampleVarsName(filepath.Base(path))
	if name == "" || v.ForHosts || v.isFor(name) || v.pass.IsDefined(name) || v.pass.IsMisspelt(name) {
		return
	}
	if alike, doubt, ok := v.lookAlike(name); ok && doubt == "" {
		f := v.finding(path, "")
		f.Name = name
		f.Suggestion = alike.Name
		f.Message = fmt.Sprintf("a copy of %s would never be loaded: the group is called %q",
			v.title(path), alike.Name)
		v.pass.report(f)
	}
}
