package settings

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

//go:embed profiles/*.yml
var builtInFiles embed.FS

// Profile is what is known about a project's groups.
type Profile struct {
	// Names are those of the profiles that are on.
	Names     []string
	Renames   []similar.Rename
	OddSized  []OddSizedGroup
	HostNames []HostNameRule
	Exclusive []ExclusiveGroups

	optional, operatorSupplied []string
}

// OddSizedGroup is a group that needs an odd number of hosts.
type OddSizedGroup struct {
	Name   string
	Unless Unless
}

// HostNameRule is what a project demands of the names of the hosts in some groups.
type HostNameRule struct {
	Groups []string
	// Pattern matches whole names.
	Pattern *regexp.Regexp
	Reason  string
	Unless  Unless
}

// ExclusiveGroups are groups of which a host may be in only one.
type ExclusiveGroups struct {
	Groups []string
	Reason string
}

// IsOptional reports whether an inventory may do without group.
func (p *Profile) IsOptional(group string) bool { return matchesAny(p.optional, group) }

// IsOperatorSupplied reports whether group is added only by whoever runs the playbook that needs it.
func (p *Profile) IsOperatorSupplied(group string) bool { return matchesAny(p.operatorSupplied, group) }

func matchesAny(globs []string, group string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, group) // The reader has checked the syntax.
		return matched
	})
}

// Candidate is one profile, which is on if the user chose it or the project names one of its markers.
type Candidate struct {
	Profile
	// Name is the built-in name or the path. It is "" for the profile keys of the settings file.
	Name    string
	Markers []string
	// Chosen is set if the settings turn the profile on.
	Chosen   bool
	Upstream Upstream
	Expected []ExpectedGroup
	// Release is from the settings, and counts only if ReleaseSpan has a file.
	Release     Version
	ReleaseSpan source.Span
}

// Candidates returns the profiles that may be on, starting with the settings' own keys.
// The zero Settings has the built-in profiles.
func (s *Settings) Candidates() []*Candidate {
	if s.profiles == nil {
		return append([]*Candidate{&s.own}, builtInProfiles()...)
	}
	return append([]*Candidate{&s.own}, s.profiles()...)
}

// Profile returns the settings' own keys merged with each profile that is on.
// isNamed reports whether an inventory or a playbook names a group.
func (s *Settings) Profile(isNamed func(group string) bool) *Profile {
	all := &Profile{}
	for _, p := range s.Candidates() {
		if p.Chosen || len(p.Markers) == 0 || slices.ContainsFunc(p.Markers, isNamed) {
			all.add(p.Profile)
		}
	}
	return all
}

// With returns p with one more profile turned on.
func (p *Profile) With(c *Candidate) *Profile {
	if c.Name == "" || slices.Contains(p.Names, c.Name) {
		return p
	}
	all := &Profile{}
	all.add(*p)
	all.add(c.Profile)
	return all
}

func (p *Profile) add(other Profile) {
	p.Names = union(p.Names, other.Names)
	p.Renames = union(p.Renames, other.Renames)
	for _, g := range other.OddSized {
		if !slices.ContainsFunc(p.OddSized, func(known OddSizedGroup) bool { return known.Name == g.Name }) {
			p.OddSized = append(p.OddSized, g)
		}
	}
	p.HostNames = append(p.HostNames, other.HostNames...)
	p.Exclusive = append(p.Exclusive, other.Exclusive...)
	p.optional = union(p.optional, other.optional)
	p.operatorSupplied = union(p.operatorSupplied, other.operatorSupplied)
}

func union[T comparable](items, more []T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func builtInProfiles() []*Candidate {
	r := new(reader)
	// Reading embedded files cannot fail.
	paths, _ := fs.Glob(builtInFiles, "profiles/*")
	var profiles []*Candidate
	for _, p := range paths {
		data, _ := builtInFiles.ReadFile(p)
		name := strings.TrimSuffix(path.Base(p), ".yml")
		profiles = append(profiles, r.profile(name, source.NewFile(p, string(data))))
	}
	if r.err != nil {
		panic(r.err) // No user can cause or fix it.
	}
	return profiles
}

// namedProfile reads an entry of the profiles list: a YAML file, or a built-in profile, which is then always on.
func (r *reader) namedProfile(n *yamlsrc.Node, builtIn []*Candidate) *Candidate {
	if name := r.text(n); strings.ContainsAny(name, "./") {
		if file := r.open(r.existingPath(n)); file != nil {
			return r.profile(name, file)
		}
		return &Candidate{}
	}
	names := lists.Map(builtIn, func(p *Candidate) string { return p.Name })
	if i := slices.Index(names, r.choice(n, "profile", names)); i >= 0 {
		builtIn[i].Chosen = true
		return builtIn[i]
	}
	return &Candidate{}
}

func (r *reader) profile(name string, file *source.File) *Candidate {
	p := &Candidate{Profile: Profile{Names: []string{name}}, Name: name}
	known := r.profileFields(p)
	known["markers"] = func(n *yamlsrc.Node) { p.Markers = each(r, n, r.text) }
	known["project"] = func(n *yamlsrc.Node) { p.Upstream = r.upstream(n) }
	r.document(file, known)
	return p
}

// profileFields are the keys that a profile and the settings file share.
func (r *reader) profileFields(p *Candidate) fields {
	return fields{
		"optional_groups":  func(n *yamlsrc.Node) { p.optional = each(r, n, r.groupGlob) },
		"operator_groups":  func(n *yamlsrc.Node) { p.operatorSupplied = each(r, n, r.groupGlob) },
		"odd_sized_groups": func(n *yamlsrc.Node) { p.OddSized = each(r, n, r.oddSizedGroup) },
		"expected_groups":  func(n *yamlsrc.Node) { p.Expected = each(r, n, r.expectedGroup) },
		"host_names":       func(n *yamlsrc.Node) { p.HostNames = each(r, n, r.hostNameRule) },
		"exclusive_groups": func(n *yamlsrc.Node) { p.Exclusive = each(r, n, r.exclusiveGroups) },
		"renames": func(n *yamlsrc.Node) {
			for _, pair := range r.pairs(n) {
				p.Renames = append(p.Renames, similar.Rename{Old: r.text(pair.Key), New: r.text(pair.Value)})
			}
		},
	}
}

func (r *reader) oddSizedGroup(n *yamlsrc.Node) (g OddSizedGroup) {
	if !n.IsMap() {
		return OddSizedGroup{Name: r.group(n)}
	}
	r.mapping(n, fields{
		"name":   func(n *yamlsrc.Node) { g.Name = r.group(n) },
		"unless": func(n *yamlsrc.Node) { g.Unless = r.unless(n) },
	}, "name")
	return g
}

func (r *reader) hostNameRule(n *yamlsrc.Node) (rule HostNameRule) {
	r.mapping(n, fields{
		"groups": func(n *yamlsrc.Node) { rule.Groups = some(r, n, r.group) },
		"reason": func(n *yamlsrc.Node) { rule.Reason = r.text(n) },
		"unless": func(n *yamlsrc.Node) { rule.Unless = r.unless(n) },
		"pattern": func(n *yamlsrc.Node) {
			var err error
			if rule.Pattern, err = regexp.Compile("^(?:" + r.text(n) + ")$"); err != nil {
				r.failf(n.Span(), "%v", err)
			}
		},
	}, "groups", "pattern", "reason")
	return rule
}

func (r *reader) exclusiveGroups(n *yamlsrc.Node) (exclusive ExclusiveGroups) {
	r.mapping(n, fields{
		"groups": func(n *yamlsrc.Node) {
			if exclusive.Groups = union(nil, some(r, n, r.group)); len(exclusive.Groups) == 1 {
				r.failf(n.Span(), "exclusive groups are two or more")
			}
		},
		"reason": func(n *yamlsrc.Node) { exclusive.Reason = r.text(n) },
	}, "groups", "reason")
	return exclusive
}
