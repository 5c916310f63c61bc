package rules

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/lists"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/similar"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// mismatch is a name that code uses and an inventory lacks, beside a look-alike that is there.
type mismatch struct {
	used  string
	uses  []*playbook.Use
	alike similar.Match
	// trial is set when the inventory is the side that is wrong.
	trial *trial
}

// isCertain tells whether a likeness leaves no doubt that both names mean one thing.
func isCertain(m similar.Match) bool { return m.Likeness >= similar.Renamed }

func (c *cluster) findMismatches() {
	for _, name := range c.code.groups.names {
		c.compare(name, c.code.groups.of[name], false)
	}
	for _, name := range c.madeGroups { // An alias table may be all that names it.
		if c.code.groups.of[name] == nil {
			c.compare(name, nil, false)
		}
	}
	computed := c.computedNames()
	for _, name := range computed.names {
		c.compare(name, computed.of[name], false)
	}
	for _, name := range c.pass.unused.groups.names {
		if c.code.groups.of[name] == nil && !c.made[name] {
			c.compare(name, c.pass.unused.groups.of[name], true)
		}
	}
	for _, m := range c.mismatches {
		c.explained[m.used] = true
		if m.trial != nil {
			c.explained[m.alike.Name] = true
			for _, name := range m.trial.mended {
				c.explained[name] = true
			}
		}
	}
}

// computedNames returns the missing names that are written nowhere as such, and only show in following a run.
func (c *cluster) computedNames() nameUses {
	var computed nameUses
	add := func(use playbook.Use) {
		isKnown := func(other *playbook.Use) bool { return other.Span == use.Span }
		if c.code.groups.of[use.Name] == nil && !c.made[use.Name] && !slices.ContainsFunc(computed.of[use.Name], isKnown) {
			computed.add(&use)
		}
	}
	for _, run := range c.runs {
		for _, failure := range run.Failures {
			add(playbook.Use{Kind: playbook.Lookup, Name: failure.Group, Span: failure.Span})
		}
		for _, play := range run.Plays {
			for _, term := range play.Terms {
				if isUnmatched(play, term) && term.IsLiteral() && len(play.Terms) == 1 {
					add(playbook.Use{Kind: playbook.Term, Name: term.Name, Span: term.Span, Term: term.Term, Play: play.Play})
				}
			}
		}
	}
	return computed
}

// compare looks for the group that the uses of a name may mean. A role that nothing runs needs the strongest evidence.
func (c *cluster) compare(name string, uses []*playbook.Use, inUnusedRole bool) {
	if c.provides(name) || c.explained[name] || c.pass.ctx.Err() != nil {
		return
	}
	for _, alike := range c.groupsLike(name) {
		if !c.isEvidence(name, alike) || inUnusedRole && (!isCertain(alike) || c.pass.isDefined(name)) {
			continue
		}
		m := &mismatch{used: name, alike: alike, uses: c.unexcused(uses, alike.Name)}
		switch {
		case c.made[name]:
			c.judgeBridge(m)
		case len(m.uses) > 0 && !c.serveOtherPlaybooks(m):
			if !inUnusedRole && c.isInventoryWrong(m) {
				m.trial = c.tryRename(alike.Name, name)
			}
			c.mismatches = append(c.mismatches, m)
		}
		return
	}
}

// judgeBridge looks at a name that a run makes. It is no mismatch if the run makes it from other hosts,
// or only keeps a former name alive for some of the code.
func (c *cluster) judgeBridge(m *mismatch) {
	if others := len(c.usesOfAlike(m)); c.isOldName(m.used, m.alike.Name) || others > 0 && others >= len(m.uses) && !c.isOldName(m.alike.Name, m.used) {
		return
	}
	if m.trial = c.tryRename(m.alike.Name, m.used); len(m.trial.bridged) > 0 {
		c.mismatches = append(c.mismatches, m)
	}
}

// provides tells whether the inventory has what a use of name needs.
func (c *cluster) provides(name string) bool {
	if g := c.Group(name); g != nil {
		return !c.isComplete() || len(g.Mentions) == 0 || name == inventory.Ungrouped || len(c.hostsOf(name)) > 0
	}
	return inventory.IsLocalhost(name) || c.hasHost(name) || c.MayMake(name)
}

// groupsLike returns the look-alikes among the inventory's groups and those that its runs make, strongest first.
func (c *cluster) groupsLike(name string) []similar.Match {
	matches := slices.Concat(c.pass.GroupsLike(c.Inventory, name), c.madeLike().Find(name))
	slices.SortStableFunc(matches, func(a, b similar.Match) int { return cmp.Compare(b.Likeness, a.Likeness) })
	return matches
}

// isEvidence tells whether a look-alike is reason to think that name is a mistake.
func (c *cluster) isEvidence(name string, alike similar.Match) bool {
	isDeclared, isUnused := c.Group(alike.Name) != nil, c.pass.code.groups.of[alike.Name] == nil
	switch {
	case c.Group(name) != nil && len(c.hostsOf(alike.Name)) == 0:
		return false
	case c.made[name] || c.code.fitsFamily(name):
		return isDeclared && isCertain(alike)
	case isCertain(alike):
		return true
	case !isDeclared && c.isMadeOnlyElsewhere(alike.Name, name):
		return false
	}
	mayBeMeant := isUnused && isDeclared && alike.Name != inventory.All && !c.isStrayTemplate()
	return !c.Open && (mayBeMeant || !c.pass.isDefined(name)) && !c.isSharedName(name)
}

// isMadeOnlyElsewhere tells whether a group is made only by playbooks that do not use name, on an inventory that was
// not asked about. Those that use it may well be run on another.
func (c *cluster) isMadeOnlyElsewhere(group, name string) bool {
	return c.made[group] && c.Evidence < diag.Named && !slices.ContainsFunc(c.runs, func(run *flow.Run) bool {
		return run.Evidence == diag.Named || slices.Contains(run.Made(), group) && c.pass.codeOf(run.Program).groups.of[name] != nil
	})
}

// isStrayTemplate tells whether the inventory is a template that nothing names. It may be written for other playbooks than the project's.
func (c *cluster) isStrayTemplate() bool { return c.Template && c.Evidence < diag.Named }

// isSharedName tells whether a name is used only in code that lies outside the project, and another project has that group.
func (c *cluster) isSharedName(name string) bool {
	uses := c.code.groups.of[name]
	if len(uses) == 0 || slices.ContainsFunc(uses, func(use *playbook.Use) bool { return source.Within(c.pass.Dir, use.Span.Path()) }) {
		return false
	}
	return slices.ContainsFunc(c.pass.workspace.Projects, func(other *project.Project) bool {
		return other != c.pass.Project && slices.ContainsFunc(other.Inventories, func(inv *project.Inventory) bool { return inv.Has(name) })
	})
}

// unexcused returns the uses that really miss the look-alike.
func (c *cluster) unexcused(uses []*playbook.Use, alike string) []*playbook.Use {
	// A variable that is given the right name somewhere only overrides its other values.
	overridden := map[source.Span]bool{}
	for _, use := range c.code.groups.of[alike] {
		overridden[use.Via] = use.Via.File != nil
	}
	return lists.Keep(uses, func(use *playbook.Use) bool {
		return !overridden[use.Via] && (!isBeside(use, alike) || c.fails(use))
	})
}

func (c *cluster) fails(use *playbook.Use) bool {
	return slices.ContainsFunc(c.runs, func(run *flow.Run) bool {
		return slices.ContainsFunc(run.Failures, func(f *flow.Failure) bool { return f.Span == use.Span })
	})
}

// usesOfAlike returns the uses that need the look-alike as it is spelt.
func (c *cluster) usesOfAlike(m *mismatch) []*playbook.Use {
	return lists.Keep(c.code.groups.of[m.alike.Name], func(use *playbook.Use) bool { return !isBeside(use, m.used) })
}

// serveOtherPlaybooks tells whether each of the two names has an inventory and playbooks of its own.
func (c *cluster) serveOtherPlaybooks(m *mismatch) bool {
	isMixed := func(run *flow.Run) bool {
		names := c.pass.codeOf(run.Program).groups.of
		return names[m.used] != nil && (run.Evidence == diag.Named || names[m.alike.Name] != nil)
	}
	return len(c.usesOfAlike(m)) > 0 && !slices.ContainsFunc(c.runs, isMixed) &&
		c.Group(m.used) == nil && c.pass.Elsewhere().Holder(m.used) != nil && !c.isOldName(m.alike.Name, m.used)
}

func (c *cluster) isOldName(name, other string) bool {
	return slices.Contains(c.pass.Profile.Renames, similar.Rename{Old: name, New: other})
}

// isMisspeltInCode tells whether some inventory shows that the code has a name wrong, which explains it for all.
func (p *pass) isMisspeltInCode(name string) bool {
	return slices.ContainsFunc(p.clusters, func(c *cluster) bool {
		return slices.ContainsFunc(c.mismatches, func(m *mismatch) bool { return m.used == name && m.trial == nil })
	})
}
