package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/respell"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

func (v varsFolder) kind() string {
	if v.ForHosts {
		return "host"
	}
	return "group"
}

func (v varsFolder) inAny(holds func(*cluster) bool) bool {
	return slices.ContainsFunc(v.clusters, holds)
}

// isOrphan looks at an entry that is named for nothing that the folder is for. It reports a cause, if it finds one.
func (v varsFolder) isOrphan(path, name string) bool {
	p := v.pass
	isShared := v.BesidePlaybook || len(v.clusters) < len(v.Inventories)
	isOfOtherKind := v.inAny(func(c *cluster) bool { return c.Has(name) })
	mayBeGroup := func() bool {
		return v.inAny(func(c *cluster) bool { return c.Open }) || isShared && len(p.Siblings()) > 0
	}
	switch {
	case p.isExplained(name) || p.code.mayMake(name) && !isOfOtherKind:
	case isOfOtherKind && v.ForHosts && (!isShared || !p.isHostElsewhere(name)):
		v.warn(path, "is named for a group", "move it to group_vars")
	case isOfOtherKind && !v.ForHosts && !mayBeGroup():
		v.warn(path, "is named for a host", "move it to host_vars")
	case isShared && p.Elsewhere().Defines(name):
	case v.hasUnreadExtension(path, name):
		if v.holdsVariables(path) {
			v.unreadExtension(path)
		}
	default:
		return !v.checkSpelling(path, name)
	}
	return false
}

// hasUnreadExtension tells whether a file would be for a group or a host, but for its extension.
func (v varsFolder) hasUnreadExtension(path, name string) bool {
	extension := filepath.Ext(name)
	if extension == "" || filepath.Base(path) != name || !v.isFor(name[:len(name)-len(extension)]) || !v.pass.Tree().IsFile(path) {
		return false
	}
	// The last label of a host's name looks like an extension too.
	return !v.ForHosts || slices.Contains([]string{".ini", ".toml", ".cfg", ".conf", ".txt", ".vars", ".YML", ".YAML"}, extension)
}

func (v varsFolder) orphan(path, name string) diag.Finding {
	p, f := v.pass, v.finding(path, "is named for no "+v.kind())
	mayHaveIt := func(c *cluster) bool {
		makesAny := v.ForHosts && c.code.makesAnyHost || !v.ForHosts && slices.ContainsFunc(c.runs, (*flow.Run).MakesUnknown)
		// With no playbook to follow, a group that the profile knows may be one that the run makes.
		isKnown := len(c.runs) == 0 && slices.ContainsFunc(p.Profile.Renames, func(r similar.Rename) bool { return r.New == name })
		return c.Open || makesAny || isKnown || c.warnsOf(name)
	}
	if f.Name = name; !v.inAny((*cluster).isComplete) || v.inAny(mayHaveIt) || p.Profile.IsOptional(name) ||
		p.code.expectsAbsence(name) || p.Elsewhere().Defines(name) || p.isPartial() {
		f.Severity = diag.Note
	}
	return f
}

// reportOrphans makes one finding of many, since the cause is then an inventory that is not here.
func (v varsFolder) reportOrphans(orphans []diag.Finding) {
	const tooMany = 5
	if warnings := lists.Keep(orphans, func(f diag.Finding) bool { return f.Severity > diag.Note }); len(warnings) > tooMany {
		f := v.finding(v.Path, "")
		f.Message = fmt.Sprintf("many entries of %s are never loaded: they are named for no %s", f.Name, v.kind())
		for _, orphan := range warnings {
			f.Related = append(f.Related, diag.Related{Span: orphan.Span})
		}
		v.pass.report(f)
		orphans = lists.Keep(orphans, func(f diag.Finding) bool { return f.Severity == diag.Note })
	}
	for _, f := range orphans {
		v.pass.reportName(f)
	}
}

// checkSpelling reports an entry that is named as a look-alike, and tells whether it is.
func (v varsFolder) checkSpelling(path, name string) bool {
	for _, c := range v.clusters {
		meant, certain := c.varsLike(name, v.ForHosts)
		// Where the right name has variables too, a weak look-alike is more likely a leftover.
		if meant == "" || !certain && len(inventory.VarsFiles(v.pass.Tree(), v.pass.Config, v.Path, meant)) > 0 {
			continue
		}
		f := v.finding(path, "")
		f.Severity, f.Name, f.Suggestion = diag.Error, name, meant
		f.Message = fmt.Sprintf("%s is never loaded: the %s is called %q", v.title(path), v.kind(), meant)
		f.Details = lines("Ansible says nothing, and %s goes without these variables", meant)
		f.Take(respell.VarsEntry(v.pass.Project, path, name, meant), certain)
		v.pass.report(f)
		return true
	}
	return false
}

// varsLike returns the group or host for which an entry of that name was likely meant, or "".
func (c *cluster) varsLike(name string, isHost bool) (meant string, certain bool) {
	if isHost {
		meant, certain = c.hostsLike().find(name)
	} else if matches := c.groupsLike(name); len(matches) > 0 {
		meant, certain = matches[0].Name, isCertain(matches[0])
	}
	if c.MayMake(name) || !certain && (c.Open || c.pass.isDefined(name)) {
		return "", false
	}
	return meant, certain
}
