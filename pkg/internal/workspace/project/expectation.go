package project

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// Expectation is a profile that is used to check an inventory, because the playbooks that it describes are not
// available.
type Expectation struct {
	Profile *settings.Candidate
	Release settings.Version
	// Pin is the setting or the requirement that gives the release. It is zero if the release is assumed.
	Pin    source.Span
	Faults []GroupFault
	// IsDoubtful is set if the available playbooks may be all that the inventory is for.
	IsDoubtful bool

	// pinFault says why the requirements that name the project give no release, or is "".
	pinFault string
}

// ProfileUses reports whether the absent playbooks that a profile describes use a group of inv, and whether they create
// it themselves.
func (p *Project) ProfileUses(inv *Inventory, group string) (uses, makes bool) {
	for _, e := range p.expectations[inv] {
		for _, g := range e.Profile.Expected {
			if g.Name == group && g.HoldsIn(e.Release) {
				uses, makes = true, makes || g.IsMade
			}
		}
	}
	return uses, makes
}

// Title names the project and its release, as in "Kubespray v2.26".
func (e *Expectation) Title() string {
	name := cmp.Or(e.Profile.Upstream.Name, e.Profile.Name, settings.FileName)
	if e.Pin.File == nil && !e.IsAssumed() {
		return name
	}
	return name + " " + e.Release.String()
}

// IsAssumed reports whether the profile covers several releases and nothing says which one is used.
func (e *Expectation) IsAssumed() bool {
	return e.Pin.File == nil && e.Profile.Upstream.Newest != settings.Version{}
}

// Advice says how to replace an assumed release.
func (e *Expectation) Advice() string {
	if e.pinFault != "" {
		return fmt.Sprintf("%s is assumed, since %s", e.Title(), e.pinFault)
	}
	return fmt.Sprintf("%s is assumed; pin the release in requirements.yml, or set profile_releases in %s",
		e.Title(), settings.FileName)
}

// Expectations returns the profiles that an inventory is checked against. Most inventories have none.
func (p *Project) Expectations(inv *Inventory) []*Expectation { return p.expectations[inv] }

// applyProfiles finds the inventories that are written for a profile's project, and turns that profile on.
func (p *Project) applyProfiles() {
	p.expectations = map[*Inventory][]*Expectation{}
	pairs := map[*Inventory][]*Pair{}
	for _, pair := range p.Pairs {
		pairs[pair.Inventory] = append(pairs[pair.Inventory], pair)
	}
	code := sync.OnceValue(p.groupsInCode)
	for _, profile := range p.loader.Settings.Candidates() {
		if len(profile.Expected) == 0 {
			continue
		}
		m := newProfileMatcher(p, profile, code)
		for _, inv := range p.Inventories {
			e := m.match(inv, pairs[inv])
			if e == nil {
				continue
			}
			p.expectations[inv] = append(p.expectations[inv], e)
			p.Profile = p.Profile.With(profile)
			if e.IsAssumed() && inv.Evidence > diag.Inactive {
				reason := "its playbooks are not here, so its groups are checked against a profile: " + e.Advice()
				p.Unchecked = append(p.Unchecked, diag.Unchecked{Path: inv.Name, Reason: reason})
			}
		}
	}
}

// codeGroups holds the names that the available playbooks use, and those that they create with group_by or add_host.
type codeGroups struct{ used, made map[string]bool }

func (p *Project) groupsInCode() codeGroups {
	code := codeGroups{map[string]bool{}, map[string]bool{}}
	var files fileSet
	for _, program := range p.Programs {
		files.add(p.reached[program]...)
	}
	for _, file := range files.list {
		for _, use := range file.Uses {
			code.used[use.Name] = true
			if use.Kind == playbook.Made {
				code.made[use.Name] = true
			}
		}
	}
	return code
}

// profileMatcher compares the inventories of a project with one profile.
type profileMatcher struct {
	project *Project
	profile *settings.Candidate
	code    func() codeGroups
	// names are the expected groups of all releases, and alike finds them by similar names.
	names   []string
	alike   *similar.Index
	imports map[*playbook.Program]upstreamImport
}

func newProfileMatcher(p *Project, profile *settings.Candidate, code func() codeGroups) *profileMatcher {
	m := &profileMatcher{project: p, profile: profile, code: code, imports: map[*playbook.Program]upstreamImport{}}
	m.names = lists.Unique(lists.Map(profile.Expected, func(g settings.ExpectedGroup) string { return g.Name }))
	m.alike = similar.NewIndex(m.names, nil)
	for _, program := range p.Programs {
		m.imports[program] = p.importOf(profile.Upstream, program)
	}
	return m
}

// spelling is a name in an inventory that is an expected group, or looks like one.
type spelling struct {
	name string
	// meant is the expected name. Its Likeness is None for an exact match.
	meant similar.Match
	// isVarsOnly is set for an entry of group_vars for which the inventory has no group.
	isVarsOnly bool
}

func (s spelling) isExact() bool { return s.name == s.meant.Name }

func (m *profileMatcher) spellings(inv *Inventory) []spelling {
	var found []spelling
	add := func(names []string, isVarsOnly bool) {
		for _, name := range names {
			if slices.Contains(m.names, name) {
				found = append(found, spelling{name, similar.Match{Name: name}, isVarsOnly})
			} else if alike := m.alike.Find(name); len(alike) > 0 {
				found = append(found, spelling{name, alike[0], isVarsOnly})
			}
		}
	}
	add(inv.GroupNames(), false)
	add(inv.VarsOnlyGroups(inv.Home), true)
	return found
}

// match returns nil unless inv is written for the profile's project, and that project's playbooks are not available.
func (m *profileMatcher) match(inv *Inventory, pairs []*Pair) *Expectation {
	if inv.Template || inv.Generated != nil {
		return nil
	}
	var imported upstreamImport
	for _, pair := range pairs {
		if pair.Evidence > diag.Inactive || m.imports[pair.Program] == importedAndPresent {
			imported = max(imported, m.imports[pair.Program])
		}
	}
	// A run that the user names is checked against its own playbooks.
	isNamed := slices.ContainsFunc(pairs, func(pair *Pair) bool { return pair.Evidence == diag.Named })
	if imported == importedAndPresent || isNamed && imported == notImported {
		return nil
	}
	spellings := m.spellings(inv)
	if len(spellings) == 0 && imported == notImported && len(m.profile.Markers) > 0 {
		return nil
	}
	pin := m.project.loader.findUpstreamPin(m.profile.Upstream, inv.Name)
	isDeclared := pin != nil || imported == importedButAbsent || m.profile.Chosen || len(m.profile.Markers) == 0
	if !m.recognizes(spellings, isDeclared) && (imported == notImported || !m.isMeantFor(inv, pairs)) {
		return nil
	}
	c := comparison{profileMatcher: m, inv: inv, spellings: spellings}
	if imported == notImported {
		if c.decidedByCode = m.groupsLeftToCode(spellings); len(c.decidedByCode) > 0 && !isDeclared {
			return c.typosBesideCode()
		}
	}
	e := &Expectation{Profile: m.profile}
	if pin != nil {
		e.pinFault = pin.fault
	}
	switch {
	case m.profile.ReleaseSpan.File != nil:
		e.Release, e.Pin = m.profile.Release, m.profile.ReleaseSpan
	case pin != nil && pin.isKnown && m.profile.Upstream.Newest != (settings.Version{}):
		e.Release, e.Pin = pin.release, pin.span
	default:
		e.Release = c.bestRelease()
	}
	if c.isLeftToCode(e.Release) {
		return nil
	}
	e.Faults = c.faults(e.Release)
	return e
}

// typosBesideCode is match for a repository whose own playbooks use some of the expected groups, and that does not
// declare the project. They may be a whole other project, so no group is required, but one that they do not use may
// still be misspelt.
func (c comparison) typosBesideCode() *Expectation {
	var hasTypo, hasUnusedGroup bool
	for _, s := range c.spellings {
		isUsed := c.decidedByCode[c.profile.CurrentName(s.meant.Name)]
		if !s.isExact() && c.code().used[s.name] { // The playbooks have names of their own.
			return nil
		}
		hasTypo = hasTypo || !s.isExact() && !isUsed
		hasUnusedGroup = hasUnusedGroup || s.isExact() && !isUsed
	}
	if !hasTypo {
		return nil
	}
	e := &Expectation{Profile: c.profile, Release: c.bestRelease(), IsDoubtful: !hasUnusedGroup}
	e.Faults = lists.Keep(c.faults(e.Release), func(f GroupFault) bool { return f.Kind == MisspeltGroup })
	if len(e.Faults) == 0 {
		return nil
	}
	return e
}

// recognizes reports whether an inventory's names show that it is for the profile's project. Other projects use some
// of the same names, so it takes more of them unless the repository declares that it uses this one.
func (m *profileMatcher) recognizes(spellings []spelling, isDeclared bool) bool {
	groups, exact, hasMarker := map[string]bool{}, map[string]bool{}, false
	for _, s := range spellings {
		group := m.profile.CurrentName(s.meant.Name)
		if groups[group] = true; s.isExact() {
			exact[group] = true
		}
		isCurrent := group == s.meant.Name
		hasMarker = hasMarker || slices.Contains(m.profile.Markers, s.meant.Name) && (isCurrent || isDeclared)
	}
	switch {
	case len(m.profile.Markers) == 0:
		return true
	case isDeclared:
		return hasMarker || len(groups) >= 2
	}
	return hasMarker && len(groups) >= 2 || len(exact) >= 3
}

// isMeantFor reports whether the playbook that imports the project can only be run on inv, whatever its groups.
func (m *profileMatcher) isMeantFor(inv *Inventory, pairs []*Pair) bool {
	isSpelledOut := func(pair *Pair) bool { return pair.IsExplicit() && m.imports[pair.Program] == importedButAbsent }
	isRemote := func(host string) bool { return !inventory.IsLocalhost(host) }
	return slices.ContainsFunc(inv.HostNames(), isRemote) &&
		(slices.ContainsFunc(pairs, isSpelledOut) || inv.Configured && len(m.project.AllInventories()) == 1)
}

// groupsLeftToCode returns the current names of the expected groups that the available playbooks use in any spelling.
func (m *profileMatcher) groupsLeftToCode(spellings []spelling) map[string]bool {
	used, left := m.code().used, map[string]bool{}
	for _, name := range m.names {
		if used[name] {
			left[m.profile.CurrentName(name)] = true
		}
	}
	for _, s := range spellings {
		if used[s.name] {
			left[m.profile.CurrentName(s.meant.Name)] = true
		}
	}
	return left
}
