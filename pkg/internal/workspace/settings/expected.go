package settings

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// Upstream is the project that a profile describes.
type Upstream struct {
	// Name is shown in messages.
	Name string
	// Collection is its name on Galaxy, and Repository the last part of its git address. Either may be "".
	Collection, Repository string
	// Newest is the last release that the profile knows. It is zero if the profile tells no releases apart.
	Newest Version
}

// ExpectedGroup is a group that a project's playbooks use in some of its releases. A group may have several entries.
type ExpectedGroup struct {
	Name string
	// Required is set if the group must be there, with hosts unless MayBeEmpty.
	Required, MayBeEmpty bool
	Unless               Unless
	// TakesOtherHosts is set if the group must be there whenever a host is in no expected group.
	TakesOtherHosts bool
	// IsMade is set if the playbooks make the group, so that it may have group_vars without being in the inventory.
	IsMade bool
	// From and Until are the first and the last release for which the entry holds.
	From, Until Version
	// OldNameUntil is the last release in which the group's old name, from the renames, still works.
	OldNameUntil Version
}

// HoldsIn reports whether the entry is about a release.
func (g ExpectedGroup) HoldsIn(v Version) bool {
	return g.From.Compare(v) <= 0 && v.Compare(g.Until) <= 0
}

// Unless lists variables, any of which lifts a requirement when it has the given value.
type Unless []VarValue

// VarValue is a variable with a value, as it is written. An empty Value stands for any.
type VarValue struct{ Name, Value string }

// Releases returns one release for each set of expectations that the profile has, newest first.
func (p *Candidate) Releases() []Version {
	var ends []Version
	for _, g := range p.Expected {
		ends = append(ends, g.Until, g.OldNameUntil)
	}
	newest := p.Upstream.Newest
	if newest == (Version{}) {
		return []Version{noEnd}
	}
	ends = append(slices.DeleteFunc(ends, func(v Version) bool { return v.Compare(newest) > 0 }), newest)
	slices.SortFunc(ends, func(a, b Version) int { return b.Compare(a) })
	return slices.Compact(ends)
}

// CurrentName returns the new name of a renamed group, and any other name as it is.
func (p *Profile) CurrentName(group string) string {
	for _, r := range p.Renames {
		if r.Old == group {
			return r.New
		}
	}
	return group
}

func (r *reader) upstream(n *yamlsrc.Node) (u Upstream) {
	r.mapping(n, fields{
		"name":       func(n *yamlsrc.Node) { u.Name = r.text(n) },
		"collection": func(n *yamlsrc.Node) { u.Collection = r.text(n) },
		"repository": func(n *yamlsrc.Node) { u.Repository = r.text(n) },
		"newest":     func(n *yamlsrc.Node) { u.Newest = r.projectVersion(n) },
	}, "name")
	return u
}

func (r *reader) expectedGroup(n *yamlsrc.Node) ExpectedGroup {
	g := ExpectedGroup{Until: noEnd, OldNameUntil: noEnd}
	r.mapping(n, fields{
		"name":              func(n *yamlsrc.Node) { g.Name = r.group(n) },
		"required":          func(n *yamlsrc.Node) { g.Required = r.boolean(n) },
		"may_be_empty":      func(n *yamlsrc.Node) { g.MayBeEmpty = r.boolean(n) },
		"takes_other_hosts": func(n *yamlsrc.Node) { g.TakesOtherHosts = r.boolean(n) },
		"made":              func(n *yamlsrc.Node) { g.IsMade = r.boolean(n) },
		"unless":            func(n *yamlsrc.Node) { g.Unless = r.unless(n) },
		"from": func(n *yamlsrc.Node) {
			if g.From = r.projectVersion(n); g.From.Minor == lastMinor {
				g.From.Minor = 0
			}
		},
		"until":          func(n *yamlsrc.Node) { g.Until = r.projectVersion(n) },
		"old_name_until": func(n *yamlsrc.Node) { g.OldNameUntil = r.projectVersion(n) },
	}, "name")
	if g.From.Compare(g.Until) > 0 {
		r.failf(n.Span(), `"from" is later than "until"`)
	}
	return g
}

func (r *reader) unless(n *yamlsrc.Node) (unless Unless) {
	for _, pair := range r.pairs(n) {
		v := VarValue{Name: r.text(pair.Key)}
		if !pair.Value.IsNull() {
			v.Value = r.text(pair.Value)
		}
		unless = append(unless, v)
	}
	return unless
}

// projectVersion takes the version as it is written, so that 2.30 needs no quotes.
func (r *reader) projectVersion(n *yamlsrc.Node) Version {
	v, ok := ParseVersion(r.text(n))
	if !ok {
		r.failf(n.Span(), "expected a release, such as 2.26 or v2.26.1")
	}
	return v
}

// setReleases reads the key profile_releases. Naming a profile there turns it on.
func (r *reader) setReleases(s *Settings, n *yamlsrc.Node) {
	var names []string
	for _, p := range s.profiles() {
		names = append(names, p.Name)
	}
	for _, pair := range r.pairs(n) {
		if i := slices.Index(names, r.choice(pair.Key, "profile", names)); i >= 0 {
			p := s.profiles()[i]
			p.Chosen, p.Release, p.ReleaseSpan = true, r.projectVersion(pair.Value), pair.Value.Span()
		}
	}
}
