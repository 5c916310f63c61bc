package names

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// A missing name is reported as more than a note only if all of these hold:
//
//  1. something in use loads the file that holds it;
//  2. nothing defines it;
//  3. no source that was not read may supply it;
//  4. no file contains it as a word, among those that invcheck does not interpret.
//
// These are the "four tests" of docs/checking.md. Each function below returns a doubt for the first that fails, or the
// zero Doubt if all hold. Some do not apply to a run that the user named, since its inventory is known.

// SkipDoubt is for a name whose absence makes a run skip a play or a term of a pattern.
func (p *Project) SkipDoubt(run *flow.Run, name string) diag.Doubt {
	n := p.In(run, name)
	if run.Evidence == diag.Named && (n.Status == Elsewhere || n.Status == Nowhere) {
		return diag.Doubt{}
	}
	if doubt := p.scopes[run.Inventory].runDoubt(name, run); doubt.Exists() && n.Status != Unread {
		return doubt
	}
	return p.doubtOf(name, n, false)
}

// FailureDoubt is for a name at which a run stops. That is harmful even if the group is optional or defined elsewhere,
// so only a doubt about the inventory counts.
func (p *Project) FailureDoubt(run *flow.Run, name string) diag.Doubt {
	s := p.scopes[run.Inventory]
	if why := s.unreadSource(name, run); why != "" && (!s.Has(name) || s.Open) {
		return diag.UnreadSource.Because("%s", why)
	}
	if doubt := s.runDoubt(name, run); doubt.Exists() || run.IsExplicit() {
		return doubt
	}
	if s.Evidence == diag.Named {
		return s.siblingDoubt(name)
	}
	hasMoreHosts := func(inv *project.Inventory) bool {
		isPeer := inv.InactiveKind == "" || s.InactiveKind != ""
		return inv != s.Inventory && isPeer && (!s.Has(name) || len(inv.HostsOf(name)) > len(s.HostsOf(name)))
	}
	if other := p.holder(name, hasMoreHosts); other != nil {
		return diag.GuessedRun.Because("the playbook may be meant for %s, which has it", p.rel(other.Name))
	}
	if s.Configured { // Ansible reads this inventory by default, whatever a script may write to another.
		return diag.Doubt{}
	}
	if why := s.unreadElsewhere(name); why != "" {
		return diag.UnreadSource.Because("%s", why)
	}
	if n := p.In(run, name); n.Status == Nowhere || n.Status == Unread {
		return p.doubtOf(name, n, false)
	}
	return diag.Doubt{}
}

// DormantDoubt is FailureDoubt for a lookup behind a feature that is switched off.
func (p *Project) DormantDoubt(run *flow.Run, name string) diag.Doubt {
	n, s := p.In(run, name), p.scopes[run.Inventory]
	switch doubt := p.FailureDoubt(run, name); {
	case doubt.Exists():
		return doubt
	case n.Status == Empty || n.Status == Optional:
	case s.Generated != nil:
		return partOfScenario
	case run.Evidence == diag.Named || s.Evidence == diag.Named:
		return doubt
	}
	return p.doubtOf(name, n, false)
}

// UseDoubt is for a name that code uses outside the pattern of a play, whether or not a host gets there.
func (p *Project) UseDoubt(name string, uses []*playbook.Use) diag.Doubt {
	inUse := lists.Keep(uses, func(use *playbook.Use) bool { return p.IsInUse(use.Span.Path()) })
	if len(inUse) == 0 {
		return diag.NotInUse.Because("no playbook or inventory that is in use loads this file")
	}
	doubt := diag.UnreadSource.Because(noInventory)
	for _, s := range p.Scopes {
		if s.Code.Groups.Of(name) == nil || !s.InactiveKind.ShowsNames() {
			continue
		}
		mayCreateIt := func(run *flow.Run) bool {
			return run.MakesUnknown() && p.CodeOf(run.Program).Groups.Of(name) != nil
		}
		switch n := s.Status(name); {
		case s.Generated != nil:
			doubt = partOfScenario
		case slices.ContainsFunc(s.Runs, mayCreateIt):
			return createsUnknown
		case n.Status == Nowhere:
			return p.doubtOf(name, n, !slices.ContainsFunc(inUse, IsPlainLookup))
		default:
			doubt = p.doubtOf(name, n, false)
		}
	}
	return doubt
}

// VarsDoubt is for the name of an entry of group_vars or host_vars, whose status in the inventory is n.
func (s *Scope) VarsDoubt(name string, n Name) diag.Doubt {
	p := s.project
	isNewName := func(r similar.Rename) bool { return r.New == name }
	switch doubt := s.runDoubt(name, nil); {
	case doubt.Exists():
		return doubt
	case len(s.Runs) == 0 && slices.ContainsFunc(p.Profile.Renames, isNewName):
		return diag.UnreadSource.Because("no playbook is here to show whether a run creates the group")
	}
	return p.doubtOf(name, n, false)
}

// SampleVarsDoubt is for an entry of group_vars that only examples read. An example may offer variables for a group
// that its users add, so any mention of the name counts.
func (p *Project) SampleVarsDoubt(name string) diag.Doubt {
	m := p.Workspace.Mentions(name)
	if at := cmp.Or(m.InPath, m.Prose); at.File != nil {
		return diag.Optional.Because("the inventory is an example, and %s has the name", p.rel(at.Path()))
	}
	return diag.Doubt{}
}

const operatorSupplied = "the group is added only to run the playbook that needs it"

var (
	partOfScenario = diag.Optional.Because("a scenario has only the groups that it tests")
	createsUnknown = diag.UnreadSource.Because("a run creates groups whose names are not known, and this may be one")
)

// runDoubt returns why a real run may have a name that this one lacks. A nil run means any run on the inventory.
func (s *Scope) runDoubt(name string, run *flow.Run) diag.Doubt {
	switch _, isMade := s.project.ProfileUses(s.Inventory, name); {
	case isMade && run != nil && len(run.Unread) > 0:
		return diag.UnreadSource.Because("the profile says that the playbooks which are not here make the group")
	case run != nil && run.Evidence == diag.Named:
	case s.project.Profile.IsOperatorSupplied(name):
		return diag.Optional.Because(operatorSupplied)
	case run != nil && s.Sample && !s.Template && run.MakesUnknown():
		return diag.UnreadSource.Because("the sample has no hosts, so the results of group_by are unknown")
	case run == nil && slices.ContainsFunc(s.Runs, (*flow.Run).MakesUnknown):
		return createsUnknown
	}
	return diag.Doubt{}
}

// siblingDoubt names a file in the same folder that may be read with the inventory, and may have the name.
func (s *Scope) siblingDoubt(name string) diag.Doubt {
	p := s.project
	for _, other := range p.Inventories {
		isSibling := s.Assembled && other.Assembled && other != s.Inventory && !other.Template &&
			filepath.Dir(other.Sources[0]) == filepath.Dir(s.Sources[0])
		_, mayAdd := other.MayAddGroup(name)
		if isSibling && (mayAdd || len(other.HostsOf(name)) > 0) && !discover.AreAlternatives(s.Inventory, other) {
			return diag.GuessedRun.Because("%s may be read with this inventory, and may have it", p.rel(other.Name))
		}
	}
	return diag.Doubt{}
}

// doubtOf applies tests 2 to 4 for a name with status n. isGuarded is set if no use of it can fail.
func (p *Project) doubtOf(name string, n Name, isGuarded bool) diag.Doubt {
	switch n.Status {
	case Present, Misspelt:
		return diag.Doubt{}
	case Empty, Optional:
		return diag.Optional.Because("%s", n.Why)
	case Made, Elsewhere:
		return diag.DefinedElsewhere.Because("%s", n.Why)
	case Unread:
		return diag.UnreadSource.Because("%s", n.Why)
	}
	if inv := p.Workspace.OtherProjectWith(p.Project, name); inv != nil {
		return diag.DefinedElsewhere.Because("%s has it", p.rel(inv.Name))
	}
	if sample := p.table.sampleVars()[name]; sample != "" {
		return diag.Optional.Because("%s is a sample of its variables", p.rel(sample))
	}
	return p.MentionDoubt(name, isGuarded)
}

// MentionDoubt returns a doubt if a file that invcheck does not interpret, such as main.tf, contains the name.
// Documentation and comments count only if withProse is set.
func (p *Project) MentionDoubt(name string, withProse bool) diag.Doubt {
	switch m := p.Workspace.Mentions(name); {
	case m.Header.File != nil:
		return diag.DefinedElsewhere.Because("%s has an inventory's line for it", p.rel(m.Header.Path()))
	case p.wordDoubt(name).Exists():
		return p.wordDoubt(name)
	case m.Prose.File != nil && withProse:
		return diag.Mentioned.Because("the code works without it, and %s has the name", p.rel(m.Prose.Path()))
	}
	return diag.Doubt{}
}

// wordDoubt is the fourth test alone. It also serves for an empty group, whose hosts such a file may write.
func (p *Project) wordDoubt(name string) diag.Doubt {
	word := p.Workspace.Mentions(name).Word
	if word.File == nil || strings.Contains(name, ".") { // A DNS name is in many files that are not about inventories.
		return diag.Doubt{}
	}
	return diag.Mentioned.Because("%s, which invcheck does not interpret, has the name", p.rel(word.Path()))
}

// LauncherDoubt is for a variable that a run lacks. A file that is not interpreted and names the playbook, such as a
// Taskfile, may run it with any -e.
func (p *Project) LauncherDoubt(run *flow.Run) diag.Doubt {
	if run.IsExplicit() {
		return diag.Doubt{}
	}
	m := p.Workspace.Mentions(filepath.Base(run.Program.Path))
	if at := cmp.Or(m.Word, m.InPath); at.File != nil {
		return diag.Mentioned.Because(
			"%s, which invcheck does not interpret, names the playbook and may pass the variable", p.rel(at.Path()))
	}
	return diag.Doubt{}
}

// IdleDoubt returns why it may be intended that a playbook gets no host from an inventory.
func (p *Project) IdleDoubt(run *flow.Run) diag.Doubt {
	if run.IsExplicit() {
		return diag.Doubt{}
	}
	for _, play := range run.Plays {
		for _, term := range play.Terms {
			switch {
			case p.In(run, term.Name).Status != Empty:
			case run.Inventory.InactiveKind == convention.Example:
				return diag.NotInUse.Because("the inventory is an example, whose users add the hosts")
			case p.wordDoubt(term.Name).Exists():
				return p.wordDoubt(term.Name)
			}
		}
	}
	if convention.IsMainPlaybook(filepath.Base(run.Program.Path)) && p.isMissingOnlyHosts(run) {
		return diag.Doubt{}
	}
	for _, play := range run.Plays {
		for _, term := range play.Terms {
			isEmpty := p.In(run, term.Name).Status == Empty && !p.Profile.IsOptional(term.Name)
			if doubt := p.SkipDoubt(run, term.Name); doubt.Exists() && !isEmpty && !play.Play.IsCompatibilityPlay() {
				return doubt
			}
		}
	}
	if run.Evidence == diag.Guessed && run.Inventory.Evidence < diag.Named {
		return diag.GuessedRun.Because("nothing says that the playbook is meant for this inventory")
	}
	return diag.Doubt{}
}

// isMissingOnlyHosts reports whether the inventory has a group that a play targets, if only in a comment.
func (p *Project) isMissingOnlyHosts(run *flow.Run) bool {
	return slices.ContainsFunc(run.Plays, func(play *flow.Play) bool {
		return slices.ContainsFunc(play.Terms, func(term flow.Term) bool {
			return run.Inventory.Has(term.Name) || p.Lookup(term.Name).Definition.Kind == CommentedOut
		})
	})
}
