package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// unreadSource describes the inventory source that may supply a name which seems to be missing in a run. A nil run
// means any run. It returns "" if no source can.
func (s *Scope) unreadSource(name string, run *flow.Run) string {
	p := s.project
	if i := slices.IndexFunc(s.faults, func(f diag.Finding) bool { return mayHaveLost(f, name) }); i >= 0 {
		return "it may be missing because of the error in " + p.rel(s.faults[i].Span.Path())
	}
	for _, run := range s.runsOr(run) {
		i := slices.IndexFunc(run.Unread, func(part *playbook.Unread) bool { return part.Kind == playbook.Refresh })
		if i >= 0 && p.CodeOf(run.Program).Groups.Of(name) != nil && !surelyMisses(run, name) {
			return run.Unread[i].String() + " may add it"
		}
		i = slices.IndexFunc(run.Unread, func(part *playbook.Unread) bool { return part.Kind == playbook.ActionPlugin })
		if i >= 0 && p.CodeOf(run.Program).Groups.Of(name) != nil && !missesBeforeUnread(run, name) {
			return run.Unread[i].String() + " may add it"
		}
	}
	isInSource := func(use *playbook.Use) bool { return slices.Contains(s.Files, use.Span.Path()) }
	why := p.unreadSourceOf(s.Inventory, name)
	if why != "" || slices.ContainsFunc(s.Code.Groups.Of(name), isInSource) {
		return why // A sample that looks a group up itself must have it.
	}
	return s.unreadOriginal()
}

// unreadOriginal describes the inventory that is kept out of git and that this one is a sample of, or returns "".
// The sample still shows how names are spelled, so this does not weaken a look-alike.
func (s *Scope) unreadOriginal() string {
	if path := s.project.Workspace.IgnoredOriginal(s.Inventory); path != "" {
		return s.project.rel(path) + mayHaveIt
	}
	return ""
}

// StandsInForIgnored reports whether the inventory is only a sample of one that is kept out of git.
func (s *Scope) StandsInForIgnored() bool { return s.unreadOriginal() != "" }

const mayHaveIt = ", which is not in the repository, may have it"

// surelyMisses reports whether a run misses a name at a lookup or in a pattern, as it does before any refresh.
func surelyMisses(run *flow.Run, name string) bool {
	isInPattern := func(play *flow.Play) bool {
		return slices.ContainsFunc(play.Terms, func(term flow.Term) bool {
			return term.Name == name && IsUnmatched(play, term)
		})
	}
	return slices.ContainsFunc(run.Failures, func(f *flow.Failure) bool { return f.Group == name }) ||
		slices.ContainsFunc(run.Plays, isInPattern)
}

// missesBeforeUnread reports whether a run misses a name before it gets to any part that cannot be read.
func missesBeforeUnread(run *flow.Run, name string) bool {
	isNamed := func(term flow.Term) bool { return term.Name == name }
	isInPattern := func(play *flow.Play) bool { return play.Unread == nil && slices.ContainsFunc(play.Terms, isNamed) }
	failsOnIt := func(f *flow.Failure) bool { return f.Group == name && f.Unread == nil }
	return slices.ContainsFunc(run.Failures, failsOnIt) || slices.ContainsFunc(run.Plays, isInPattern)
}

// mayHaveLost reports whether an error in a source is about a name, or makes Ansible drop a part that contains it.
func mayHaveLost(fault diag.Finding, name string) bool {
	dropsPart := fault.Rule == inventory.RuleMisplacedKey || fault.Rule == inventory.RuleDuplicateKey
	return fault.Name == name || dropsPart && strings.Contains(fault.Span.File.Text, " "+name+":")
}

func (p *Project) unreadSourceOf(inv *project.Inventory, name string) string {
	supply, mayAdd := inv.MayAddGroup(name)
	switch {
	case len(inv.Absent) > 0:
		return p.rel(inv.Absent[0]) + mayHaveIt
	case inv.IsPlaceholder():
		return noInventory
	case mayAdd:
		return p.rel(cmp.Or(supply.Source.Path, inv.Name)) + ", which is not read, may define it"
	case inv.FitsPlaceholder(name) && !inv.Has(name):
		return "a placeholder of the template may define it"
	}
	return ""
}

const noInventory = "no inventory was found that it could be in"

// unreadElsewhere describes another inventory in use that may have a name in its unread parts, or returns "".
func (s *Scope) unreadElsewhere(name string) string {
	for _, other := range s.project.openInventories() {
		if why := s.project.unreadSourceOf(other, name); why != "" && other != s.Inventory {
			return why
		}
	}
	return ""
}

// findOpenInventories returns the inventories in use that were not read completely, or are not in the repository. An
// inventory named by an ansible.cfg in a subfolder applies only to that folder.
func (p *Project) findOpenInventories() []*project.Inventory {
	open := lists.Keep(p.AllInventories(), func(inv *project.Inventory) bool {
		isDefault := len(inv.Absent) > 0 && source.Within(inv.StartDir, p.Dir)
		return (inv.Open || isDefault) && inv.Evidence > diag.Inactive
	})
	for _, s := range p.Scopes {
		if s.IsPlaceholder() && len(s.Absent) > 0 && source.Within(s.StartDir, p.Dir) {
			open = append(open, s.Inventory)
		}
	}
	return open
}
