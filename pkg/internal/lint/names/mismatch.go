package names

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Mismatch is a name that code uses and an inventory lacks, beside a look-alike that is there.
type Mismatch struct {
	Used  string
	Uses  []*playbook.Use
	Alike similar.Match
	// IsHost is set when the look-alike is a host.
	IsHost bool
	// Trial is set when the inventory is the side that is wrong.
	Trial *Trial
	// Unread says what may supply the name after all. It is "" if nothing can.
	Unread string
	// Configured is the inventory that ansible.cfg names, if that has the name and nothing states this one.
	Configured *project.Inventory
	// Evidence is what the mismatch rests on.
	Evidence diag.Evidence
}

// Wrong returns the name that should go.
func (m *Mismatch) Wrong() string {
	if m.Trial != nil {
		return m.Alike.Name
	}
	return m.Used
}

// Right returns the name that should take its place.
func (m *Mismatch) Right() string {
	if m.Trial != nil {
		return m.Used
	}
	return m.Alike.Name
}

// Place returns where the wrong name stands: in the inventory, or else first in the code.
func (m *Mismatch) Place() source.Span {
	if m.Trial != nil {
		return m.Trial.declared
	}
	return m.Uses[0].Span
}

func (m *Mismatch) String() string { return fmt.Sprintf("%q should be %q", m.Wrong(), m.Right()) }

func (s *Scope) findMismatches() {
	for _, name := range s.Code.Groups.Names {
		s.compare(name, s.Code.Groups.Of(name))
	}
	for _, name := range s.madeGroups { // Its name may stand only in a table from which group_by makes it.
		if s.Code.Groups.Of(name) == nil {
			s.compare(name, nil)
		}
	}
	computed := s.computedNames()
	for _, name := range computed.Names {
		s.compare(name, computed.Of(name))
	}
	p := s.project
	for _, name := range p.UnusedCode.Groups.Names {
		if s.Code.Groups.Of(name) == nil && !s.made[name] && !s.provides(name) && !p.IsDefined(name) {
			s.compare(name, p.UnusedCode.Groups.Of(name))
		}
	}
	for _, m := range s.Mismatches {
		s.causes[m.Used] = m
		if m.Trial != nil {
			for _, name := range append(m.Trial.mended, m.Alike.Name) {
				s.causes[name] = cmp.Or(s.causes[name], m)
			}
		}
	}
}

// computedNames returns the missing names that are written nowhere as such, and only show in following a run.
func (s *Scope) computedNames() Uses {
	var computed Uses
	add := func(use playbook.Use) {
		isKnown := func(other *playbook.Use) bool { return other.Span == use.Span }
		if s.Code.Groups.Of(use.Name) == nil && !s.made[use.Name] && !slices.ContainsFunc(computed.Of(use.Name), isKnown) {
			computed.add(&use)
		}
	}
	for _, run := range s.Runs {
		for _, failure := range run.Failures {
			add(playbook.Use{Kind: playbook.Lookup, Name: failure.Group, Span: failure.Span})
		}
		for _, play := range run.Plays {
			if len(play.Terms) != 1 {
				continue
			}
			if term := play.Terms[0]; IsUnmatched(play, term) && term.IsLiteral() {
				add(playbook.Use{Kind: playbook.Term, Name: term.Name, Span: term.Span, Term: term.Term, Play: play.Play})
			}
		}
	}
	return computed
}

// IsUnmatched tells whether a term of a play that does real work names nothing.
func IsUnmatched(play *flow.Play, term flow.Term) bool {
	return term.Names == flow.Never && term.Err == nil && !play.Play.IsBridge() && !LacksBraces(play.Play)
}

// compare looks for the group that the uses of a name may mean.
func (s *Scope) compare(name string, uses []*playbook.Use) {
	if s.provides(name) || s.project.ctx.Err() != nil {
		return
	}
	alike, doubt, ok := s.GroupLike(name)
	if !ok {
		return
	}
	m := &Mismatch{Used: name, Alike: alike, Uses: s.unexcused(uses, alike.Name), Unread: doubt}
	switch {
	case s.made[name] && alike.IsCertain() && s.findBridge(m):
	case s.made[name] && (s.isMadeWhereUsed(name) || s.project.Code.Groups.Of(alike.Name) != nil):
		return
	case len(m.Uses) == 0 || s.serveOtherPlaybooks(m):
		return
	case m.Unread == "" && s.Code.Groups.Of(name) != nil && s.isInventoryWrong(m):
		m.Trial = s.tryRename(alike.Name, name)
	}
	if m.Unread == "" && !alike.IsCertain() {
		m.Unread = s.unreadPart(name)
	}
	if s.Evidence < diag.Stated {
		m.Configured = s.project.holder(name, func(inv *project.Inventory) bool { return inv.Configured && inv.Role == "" })
	}
	s.addMismatch(m)
}

// addMismatch records a mismatch. A weak likeness proves no typo in the code if some other file has that very name.
func (s *Scope) addMismatch(m *Mismatch) {
	if p := s.project; m.Trial == nil && m.Unread == "" && !m.Alike.IsCertain() && !p.IsDefined(m.Used) && !s.hasNamedRun() {
		m.Unread = p.MentionDoubt(m.Used, false).Reason
	}
	m.Evidence, s.Mismatches = s.evidenceOf(m), append(s.Mismatches, m)
}

func (s *Scope) hasNamedRun() bool {
	return slices.ContainsFunc(s.Runs, func(run *flow.Run) bool { return run.Evidence == diag.Named })
}

// isMadeWhereUsed tells whether each run whose code names a group also makes it.
func (s *Scope) isMadeWhereUsed(group string) bool {
	return !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return s.project.CodeOf(run.Program).Groups.Of(group) != nil && !slices.Contains(run.Made(), group)
	})
}

// provides tells whether the inventory has what a use of name needs, or has lost it through a fault of its own.
func (s *Scope) provides(name string) bool {
	if s.HasFaultAbout(name) {
		return true
	}
	if g := s.Group(name); g != nil {
		return s.Sample || len(g.Mentions) == 0 || name == inventory.Ungrouped || len(s.HostsOf(name)) > 0 || s.MayFill(g)
	}
	supply, ok := s.MayAddGroup(name)
	return inventory.IsLocalhost(name) || s.HasHost(name) || ok && supply.Breadth == inventory.ExactName || s.FitsPlaceholder(name)
}

// GroupLike returns the group that a name which the inventory lacks most likely stands for. doubt says what may give
// the name after all.
func (s *Scope) GroupLike(name string) (alike similar.Match, doubt string, ok bool) {
	p := s.project
	// Once some inventory is known to have the name, it adds nothing that another, unread one may have it too.
	if doubt = p.unreadSourceOf(s.Inventory, name); doubt == "" && !s.IsChosen() && p.holder(name, anyInventory) == nil {
		doubt = s.unreadElsewhere(name)
	}
	if right, supply, ok := s.Respelt(name); ok {
		_, mayBeHost := s.MayAddHost(name)
		isLookup := func(use *playbook.Use) bool { return use.Kind != playbook.Term }
		if !mayBeHost || supply.Breadth == inventory.ExactName || slices.ContainsFunc(s.Code.Groups.Of(name), isLookup) {
			return similar.Match{Name: right, Likeness: similar.Twin}, doubt, true
		} else if supply.Breadth == inventory.InFamily && !strings.Contains(name, ".") {
			return similar.Match{Name: right, Likeness: similar.Twin}, "it may be the name of a host", true
		}
	}
	matches := slices.Concat(p.GroupsLike(s.Inventory, name), s.madeLike().Find(name))
	if doubt != "" {
		matches = append(matches, lists.Keep(s.attestedLike().Find(name), func(m similar.Match) bool { return s.isBetterAttested(m.Name, name) })...)
	}
	slices.SortStableFunc(matches, func(a, b similar.Match) int { return cmp.Compare(b.Likeness, a.Likeness) })
	i := slices.IndexFunc(matches, func(m similar.Match) bool { return s.isEvidence(name, m, doubt != "") })
	if i < 0 {
		return similar.Match{}, "", false
	}
	return matches[i], doubt, true
}

// attestedNames returns the groups that the project's code and its group_vars speak of. Where any name could exist,
// these are all that shows which do.
func (s *Scope) attestedNames() []string {
	names := slices.Clone(s.project.Code.Groups.Names)
	for _, folder := range s.project.VarsFolders {
		if entries, _ := s.project.Tree().List(folder.Path); !folder.ForHosts && slices.Contains(folder.Inventories, s.Inventory) {
			for _, entry := range entries {
				names = append(names, project.VarsName(s.Config, entry))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isBetterAttested tells whether one name is declared, has variables or stands in several places, while another stands alone.
func (s *Scope) isBetterAttested(name, other string) bool {
	standsAlone := func(name string) bool {
		return convention.StandsAlone(len(s.project.Code.Groups.Of(name)) + min(len(s.VarsFor(name)), 1))
	}
	return standsAlone(other) && (s.Group(name) != nil || len(s.VarsFor(name)) > len(s.VarsFor(other)) || !standsAlone(name))
}

// isEvidence tells whether a look-alike is reason to think that name is a mistake. inDoubt is set if name may exist after all.
func (s *Scope) isEvidence(name string, alike similar.Match, inDoubt bool) bool {
	p := s.project
	isDeclared, isUnused := s.Group(alike.Name) != nil, p.Code.Groups.Of(alike.Name) == nil
	switch {
	case s.Group(name) != nil && len(s.HostsOf(alike.Name)) == 0:
		return false
	case s.made[name] || s.Code.familyOf(name) != nil:
		return isDeclared && (alike.IsCertain() || s.made[name] && isUnused)
	case alike.IsCertain() && (isDeclared || !inDoubt):
		return true
	case inDoubt:
		return !p.Profile.IsOptional(name) && !p.IsDefined(name) && s.isBetterAttested(alike.Name, name)
	case p.holder(name, func(inv *project.Inventory) bool { return inv.Group(alike.Name) != nil }) != nil:
		return false // One inventory has both, so they are two groups.
	case !isDeclared && s.isMadeOnlyElsewhere(alike.Name, name) || p.isSharedName(name):
		return false
	}
	// A template that nothing names may be written for other playbooks than the project's.
	mayBeMeant := isUnused && isDeclared && alike.Name != inventory.All && (!s.Template || s.Evidence == diag.Named)
	return mayBeMeant || !p.IsDefined(name)
}

// isMadeOnlyElsewhere tells whether a group is made only by playbooks that do not use name, on an inventory that was
// not asked about. Those that use it may well be run on another.
func (s *Scope) isMadeOnlyElsewhere(group, name string) bool {
	return s.made[group] && s.Evidence < diag.Named && !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return run.Evidence == diag.Named || slices.Contains(run.Made(), group) && s.project.CodeOf(run.Program).Groups.Of(name) != nil
	})
}

// unreadPart says what may have added a name wherever a run misses it, such as a role that is not installed, or returns "".
func (s *Scope) unreadPart(name string) string {
	if part := s.unreadBefore()[name]; part != nil {
		return part.String() + " may add it"
	}
	return ""
}

// findUnreadBefore gives each name of a pattern or a failing lookup the unread part of a run before it, or nil if some place has none.
func (s *Scope) findUnreadBefore() map[string]*playbook.Unread {
	before := map[string]*playbook.Unread{}
	add := func(name string, part *playbook.Unread) {
		if _, seen := before[name]; !seen || part == nil {
			before[name] = part
		}
	}
	for _, run := range s.Runs {
		for _, failure := range run.Failures {
			add(failure.Group, failure.Unread)
		}
		for _, play := range run.Plays {
			for _, term := range play.Terms {
				add(term.Name, play.Unread)
			}
		}
	}
	return before
}

// unexcused returns the uses that really miss the look-alike.
func (s *Scope) unexcused(uses []*playbook.Use, alike string) []*playbook.Use {
	// A variable that holds the right name in one of its definitions may never take the wrong one from another.
	overridden := map[source.Span]bool{}
	for _, use := range s.Code.Groups.Of(alike) {
		overridden[use.Via] = use.Via.File != nil
	}
	return lists.Keep(uses, func(use *playbook.Use) bool {
		return !overridden[use.Via] && (!isAlternativeTo(use, alike) || s.fails(use))
	})
}

// isAlternativeTo tells whether a use and another name beside it are two spellings, of which either will do.
// Two plain lookups are not, since each needs its group.
func isAlternativeTo(use *playbook.Use, name string) bool {
	for other := range use.Beside {
		if other.Name == name && (!IsPlainLookup(use) || !IsPlainLookup(other)) {
			return true
		}
	}
	return false
}

func (s *Scope) fails(use *playbook.Use) bool {
	return slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return slices.ContainsFunc(run.Failures, func(f *flow.Failure) bool { return f.Span == use.Span })
	})
}

// StandsBesideLookAlike tells whether the same pattern or expression also names the group under another spelling.
func (s *Scope) StandsBesideLookAlike(use *playbook.Use) bool {
	alike, _, ok := s.GroupLike(use.Name)
	return ok && isAlternativeTo(use, alike.Name)
}

// serveOtherPlaybooks tells whether each of the two names has an inventory and playbooks of its own.
func (s *Scope) serveOtherPlaybooks(m *Mismatch) bool {
	isMixed := func(run *flow.Run) bool {
		uses := s.project.CodeOf(run.Program).Groups
		return uses.Of(m.Used) != nil && (run.Evidence == diag.Named || uses.Of(m.Alike.Name) != nil)
	}
	return len(s.usesOfAlike(m)) > 0 && !slices.ContainsFunc(s.Runs, isMixed) &&
		s.Group(m.Used) == nil && s.project.holder(m.Used, anyInventory) != nil && !s.IsOldName(m.Alike.Name, m.Used)
}

// evidenceOf weighs both sides of a mismatch: it matters only if the code and the inventory are both in use.
// Code that also uses the right spelling, and whose wrong one nothing defines, is wrong whichever inventory is in use.
func (s *Scope) evidenceOf(m *Mismatch) diag.Evidence {
	p, ofCode := s.project, diag.Named
	if len(m.Uses) > 0 && !s.hasNamedRun() {
		ofCode = slices.Max(lists.Map(m.Uses, func(use *playbook.Use) diag.Evidence { return p.EvidenceAt(use.Span.Path()) }))
	}
	if m.Trial == nil && !s.Template && p.Code.Groups.Of(m.Alike.Name) != nil && !p.IsDefined(m.Used) {
		return ofCode
	}
	return min(ofCode, s.Evidence)
}
