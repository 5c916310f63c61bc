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

// Mismatch is a name that code uses and an inventory lacks, paired with a similar name that exists.
type Mismatch struct {
	Used  string
	Uses  []*playbook.Use
	Alike similar.Match
	// IsHost is set when the similar name is a host.
	IsHost bool
	// DryRun is set when the inventory is the side that is wrong.
	DryRun *DryRun
	// Unread describes what may still supply the name. It is "" if nothing can.
	Unread string
	// Configured is the inventory that ansible.cfg names, if it has the name and the mismatch's inventory was only
	// guessed.
	Configured *project.Inventory
	// Evidence is how we know that both sides are in use.
	Evidence diag.Evidence
}

// Wrong returns the name that should be replaced.
func (m *Mismatch) Wrong() string {
	if m.DryRun != nil {
		return m.Alike.Name
	}
	return m.Used
}

// Right returns the name that should take its place.
func (m *Mismatch) Right() string {
	if m.DryRun != nil {
		return m.Used
	}
	return m.Alike.Name
}

// Place returns the position of the wrong name: its declaration in the inventory, or its first use in the code.
func (m *Mismatch) Place() source.Span {
	if m.DryRun != nil {
		return m.DryRun.declared
	}
	return m.Uses[0].Span
}

func (m *Mismatch) String() string { return fmt.Sprintf("%q should be %q", m.Wrong(), m.Right()) }

func (s *Scope) findMismatches() {
	for _, name := range s.Code.Groups.Names {
		s.compare(name, s.Code.Groups.Of(name))
	}
	// The name may appear only in data that group_by reads. Nothing uses it, so only a compatibility play matters.
	for _, name := range s.createdGroups {
		if s.Code.Groups.Of(name) == nil && s.project.GroupIndex(s.Inventory).HasCertain(name) {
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
		if m.DryRun != nil {
			for _, name := range append(m.DryRun.fixed, m.Alike.Name) {
				s.causes[name] = cmp.Or(s.causes[name], m)
			}
		}
	}
}

// computedNames returns the missing names that are never written literally, and appear only when a run is followed.
func (s *Scope) computedNames() Uses {
	var computed Uses
	add := func(use playbook.Use) {
		isKnown := func(other *playbook.Use) bool { return other.Span == use.Span }
		if s.Code.Groups.Of(use.Name) == nil && !s.made[use.Name] &&
			!slices.ContainsFunc(computed.Of(use.Name), isKnown) {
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
				add(playbook.Use{
					Kind: playbook.Term, Name: term.Name, Span: term.Span, Term: term.Term, Play: play.Play,
				})
			}
		}
	}
	return computed
}

// IsUnmatched reports whether a term matches nothing. It ignores compatibility plays and patterns that lack braces.
func IsUnmatched(play *flow.Play, term flow.Term) bool {
	return term.Names == flow.Never && term.Err == nil && !play.Play.IsCompatibilityPlay() && !LacksBraces(play.Play)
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
	m := &Mismatch{Used: name, Alike: alike, Uses: s.affectedUses(uses, alike.Name), Unread: doubt}
	switch {
	case s.made[name] && alike.IsCertain() && s.findCompatibilityPlay(m):
	case s.made[name] && (s.isCreatedWhereUsed(name) || s.project.Code.Groups.Of(alike.Name) != nil):
		return
	case len(m.Uses) == 0 || s.belongToSeparateRuns(m):
		return
	case m.Unread == "" && s.Code.Groups.Of(name) != nil && s.isInventoryWrong(m):
		m.DryRun = s.dryRunRename(alike.Name, name)
	}
	if m.Unread == "" && !alike.IsCertain() {
		m.Unread = s.unreadPart(name)
	}
	if s.Evidence < diag.Stated {
		isDefault := func(inv *project.Inventory) bool { return inv.Configured && inv.InactiveKind == "" }
		m.Configured = s.project.holder(name, isDefault)
	}
	s.addMismatch(m)
}

// addMismatch records a mismatch. A weak similarity does not prove a typo if another file has exactly that name.
func (s *Scope) addMismatch(m *Mismatch) {
	p := s.project
	if m.DryRun == nil && m.Unread == "" && !m.Alike.IsCertain() && !p.IsDefined(m.Used) && !s.hasNamedRun() {
		m.Unread = p.MentionDoubt(m.Used, false).Reason
	}
	m.Evidence = s.evidenceOf(m)
	s.Mismatches = append(s.Mismatches, m)
}

func (s *Scope) hasNamedRun() bool {
	return slices.ContainsFunc(s.Runs, func(run *flow.Run) bool { return run.Evidence == diag.Named })
}

// isCreatedWhereUsed reports whether every run whose code names a group also creates it.
func (s *Scope) isCreatedWhereUsed(group string) bool {
	return !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return s.project.CodeOf(run.Program).Groups.Of(group) != nil && !slices.Contains(run.Made(), group)
	})
}

// provides reports whether the inventory has what a use of name needs, or lost it through an error in its sources.
func (s *Scope) provides(name string) bool {
	if s.HasFaultAbout(name) {
		return true
	}
	if g := s.Group(name); g != nil {
		return s.Sample || len(g.Mentions) == 0 || name == inventory.Ungrouped || len(s.HostsOf(name)) > 0 ||
			s.MayFill(g)
	}
	supply, ok := s.MayAddGroup(name)
	return inventory.IsLocalhost(name) || s.HasHost(name) || ok && supply.Breadth == inventory.ExactName ||
		s.FitsPlaceholder(name)
}

// GroupLike returns the group that a missing name most likely refers to. doubt describes what may still supply the
// name.
func (s *Scope) GroupLike(name string) (alike similar.Match, doubt string, ok bool) {
	p := s.project
	// Once an inventory is known to have the name, it does not matter that an unread one may have it too.
	if doubt = p.unreadSourceOf(s.Inventory, name); doubt == "" && !s.IsChosen() &&
		p.holder(name, anyInventory) == nil {
		doubt = s.unreadElsewhere(name)
	}
	if right, supply, ok := s.AsPluginNames(name); ok {
		_, mayBeHost := s.MayAddHost(name)
		isLookup := func(use *playbook.Use) bool { return use.Kind != playbook.Term }
		if !mayBeHost || supply.Breadth == inventory.ExactName ||
			slices.ContainsFunc(s.Code.Groups.Of(name), isLookup) {
			return similar.Match{Name: right, Likeness: similar.Twin}, doubt, true
		} else if supply.Breadth == inventory.InFamily && !strings.Contains(name, ".") {
			return similar.Match{Name: right, Likeness: similar.Twin}, "it may be the name of a host", true
		}
	}
	matches := slices.Concat(p.GroupsLike(s.Inventory, name), s.createdLike().Find(name))
	if doubt != "" {
		isSupported := func(m similar.Match) bool {
			return s.isBetterSupported(m.Name, name) && s.shareInventory(m.Name, name)
		}
		matches = append(matches, lists.Keep(s.referencedLike().Find(name), isSupported)...)
	}
	slices.SortStableFunc(matches, func(a, b similar.Match) int { return cmp.Compare(b.Likeness, a.Likeness) })
	i := slices.IndexFunc(matches, func(m similar.Match) bool { return s.suggestsTypo(name, m, doubt != "") })
	if i < 0 {
		return similar.Match{}, "", false
	}
	return matches[i], doubt, true
}

// referencedNames returns the groups that the project's code and group_vars refer to. With a dynamic inventory, these
// are the only sign of which groups exist.
func (s *Scope) referencedNames() []string {
	names := slices.Clone(s.project.Code.Groups.Names)
	for _, folder := range s.project.VarsFolders {
		if entries, _ := s.project.Tree().List(folder.Path); !folder.ForHosts &&
			slices.Contains(folder.Inventories, s.Inventory) {
			for _, entry := range entries {
				names = append(names, project.VarsName(s.Config, entry))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isBetterSupported reports whether other appears only once, while name is declared, has variables or appears in
// several places.
func (s *Scope) isBetterSupported(name, other string) bool {
	appearsOnce := func(name string) bool {
		return convention.AppearsOnce(len(s.project.Code.Groups.Of(name)) + min(len(s.VarsFor(name)), 1))
	}
	return appearsOnce(other) &&
		(s.Group(name) != nil || len(s.VarsFor(name)) > len(s.VarsFor(other)) || !appearsOnce(name))
}

// shareInventory reports whether something shows that the code which uses name runs on the inventory that has other.
// Where none was found, each folder of playbooks may have its own, as those of two clouds do.
func (s *Scope) shareInventory(other, name string) bool {
	if !s.IsPlaceholder() || len(s.Absent) > 0 || len(s.VarsFor(other)) > 0 {
		return true
	}
	foldersOf := func(group string) map[string]bool {
		folders := map[string]bool{}
		for _, run := range s.Runs {
			if s.project.CodeOf(run.Program).Groups.Of(group) != nil {
				folders[source.Dir(run.Program.Path)] = true
			}
		}
		return folders
	}
	ofName, ofOther := foldersOf(name), foldersOf(other)
	for folder := range ofName {
		if ofOther[folder] {
			return true
		}
	}
	return len(ofName) == 0 || len(ofOther) == 0
}

// suggestsTypo reports whether a similar name suggests that name is a mistake. inDoubt is set if name may still exist.
func (s *Scope) suggestsTypo(name string, alike similar.Match, inDoubt bool) bool {
	p := s.project
	isDeclared := s.Group(alike.Name) != nil
	isUnused := p.Code.Groups.Of(alike.Name) == nil
	switch {
	case s.Group(name) != nil && len(s.HostsOf(alike.Name)) == 0:
		return false
	case s.made[name] || s.Code.familyOf(name) != nil:
		return isDeclared && (alike.IsCertain() || s.made[name] && isUnused)
	case alike.IsCertain() && (isDeclared || !inDoubt):
		return true
	case inDoubt:
		// If a file such as Terraform has exactly this name, the unread source most likely gets it from there.
		return !p.Profile.IsOptional(name) && !p.IsDefined(name) && s.isBetterSupported(alike.Name, name) &&
			(alike.IsCertain() || !p.wordDoubt(name).Exists())
	case p.holder(name, func(inv *project.Inventory) bool { return inv.Group(alike.Name) != nil }) != nil:
		return false // One inventory has both, so they are two groups.
	case !isDeclared && s.isCreatedOnlyElsewhere(alike.Name, name),
		!isUnused && p.Workspace.OtherProjectWith(p.Project, name) != nil:
		return false
	}
	// A template that the user did not name may be meant for playbooks outside the project.
	mayBeMeant := isUnused && isDeclared && alike.Name != inventory.All && (!s.Template || s.Evidence == diag.Named)
	return mayBeMeant || !p.IsDefined(name)
}

// isCreatedOnlyElsewhere reports whether a group is created only by playbooks that do not use name, on an inventory
// that the user did not name. The playbooks that use name may be run on another inventory.
func (s *Scope) isCreatedOnlyElsewhere(group, name string) bool {
	return s.made[group] && s.Evidence < diag.Named && !slices.ContainsFunc(s.Runs, func(run *flow.Run) bool {
		return run.Evidence == diag.Named ||
			slices.Contains(run.Made(), group) && s.project.CodeOf(run.Program).Groups.Of(name) != nil
	})
}

// unreadPart describes what may add a name before every place that misses it, such as a role that is not installed. It
// returns "" if nothing can.
func (s *Scope) unreadPart(name string) string {
	if part := s.unreadBefore()[name]; part != nil {
		return part.String() + " may add it"
	}
	return ""
}

// findUnreadBefore maps each name in a pattern or a failing lookup to the unread part of the run that precedes it. The
// value is nil if any place has no such part before it.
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

// affectedUses returns the uses that are really affected by the mismatch.
func (s *Scope) affectedUses(uses []*playbook.Use, alike string) []*playbook.Use {
	// If one definition of a variable has the right name, the definition with the wrong name may never take effect.
	overridden := map[source.Span]bool{}
	for _, use := range s.Code.Groups.Of(alike) {
		overridden[use.Via] = use.Via.File != nil
	}
	return lists.Keep(uses, func(use *playbook.Use) bool {
		return !overridden[use.Via] && (!isAlternativeTo(use, alike) || s.fails(use))
	})
}

// isAlternativeTo reports whether a use and a neighbouring name are alternative spellings. Two unguarded lookups are
// not, since each needs its own group.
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

// HasAlternativeSpelling reports whether the same pattern or expression also names the group under another spelling.
func (s *Scope) HasAlternativeSpelling(use *playbook.Use) bool {
	alike, _, ok := s.GroupLike(use.Name)
	return ok && isAlternativeTo(use, alike.Name)
}

// belongToSeparateRuns reports whether each of the two names has its own inventory and playbooks.
func (s *Scope) belongToSeparateRuns(m *Mismatch) bool {
	isMixed := func(run *flow.Run) bool {
		uses := s.project.CodeOf(run.Program).Groups
		return uses.Of(m.Used) != nil && (run.Evidence == diag.Named || uses.Of(m.Alike.Name) != nil)
	}
	return len(s.usesOfAlike(m)) > 0 && !slices.ContainsFunc(s.Runs, isMixed) &&
		s.Group(m.Used) == nil && s.project.holder(m.Used, anyInventory) != nil && !s.IsOldName(m.Alike.Name, m.Used)
}

// evidenceOf combines the evidence of both sides: a mismatch matters only if the code and the inventory are both in
// use. The exception is code that uses both spellings while nothing defines the wrong one. That is wrong with any
// inventory.
func (s *Scope) evidenceOf(m *Mismatch) diag.Evidence {
	p := s.project
	ofCode := diag.Named
	if len(m.Uses) > 0 && !s.hasNamedRun() {
		evidenceAt := func(use *playbook.Use) diag.Evidence { return p.EvidenceAt(use.Span.Path()) }
		ofCode = slices.Max(lists.Map(m.Uses, evidenceAt))
	}
	if m.DryRun == nil && !s.Template && p.Code.Groups.Of(m.Alike.Name) != nil && !p.IsDefined(m.Used) {
		return ofCode
	}
	return min(ofCode, s.Evidence)
}
