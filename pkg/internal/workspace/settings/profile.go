package settings

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

//go:embed profiles/*.yml
var builtInFiles embed.FS

// Profile is what is known about a project's groups.
type Profile struct {
	// Names are those of the profiles that are on.
	Names   []string
	Renames []similar.Rename
	// OddSized are the groups that need an odd number of hosts.
	OddSized  []string
	HostNames []HostNameRule
	Exclusive []ExclusiveGroups

	optional, operatorSupplied []string
}

// HostNameRule is what a project demands of the names of the hosts in some groups.
type HostNameRule struct {
	Groups []string
	// Pattern matches whole names.
	Pattern *regexp.Regexp
	Reason  string
}

// ExclusiveGroups are groups of which a host may be in only one.
type ExclusiveGroups struct {
	Groups []string
	Reason string
}

// IsOptional tells whether an inventory may do without group.
func (p *Profile) IsOptional(group string) bool { return matchesAny(p.optional, group) }

// IsOperatorSupplied tells whether group is added only by whoever runs the playbook that needs it.
func (p *Profile) IsOperatorSupplied(group string) bool { return matchesAny(p.operatorSupplied, group) }

func matchesAny(globs []string, group string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, group) // The reader has checked the syntax.
		return matched
	})
}

// markedProfile is on if the project names one of its markers, or if it has none.
type markedProfile struct {
	Profile
	markers []string
}

// Profile returns the settings' own knowledge together with that of each profile that is on.
// isNamed tells whether an inventory or a playbook names a group.
func (s *Settings) Profile(isNamed func(group string) bool) *Profile {
	all := &Profile{}
	all.add(s.own)
	for _, p := range s.profiles {
		if len(p.markers) == 0 || slices.ContainsFunc(p.markers, isNamed) {
			all.add(p.Profile)
		}
	}
	return all
}

func (p *Profile) add(other Profile) {
	p.Names = union(p.Names, other.Names)
	p.Renames = union(p.Renames, other.Renames)
	p.OddSized = union(p.OddSized, other.OddSized)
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

func (r *reader) builtInProfiles() []markedProfile {
	// Reading embedded files cannot fail.
	paths, _ := fs.Glob(builtInFiles, "profiles/*")
	var profiles []markedProfile
	for _, p := range paths {
		data, _ := builtInFiles.ReadFile(p)
		profiles = append(profiles, r.profile(strings.TrimSuffix(path.Base(p), ".yml"), source.NewFile(p, string(data))))
	}
	return profiles
}

// namedProfile reads an entry of the profiles list: a YAML file, or a built-in profile, which is then always on.
func (r *reader) namedProfile(n *yamlsrc.Node, builtIn []markedProfile) markedProfile {
	if name := r.text(n); strings.ContainsAny(name, "./") {
		if file := r.open(r.existingPath(n)); file != nil {
			return r.profile(name, file)
		}
		return markedProfile{}
	}
	var names []string
	for _, p := range builtIn {
		names = append(names, p.Names...)
	}
	if i := slices.Index(names, r.choice(n, "profile", names)); i >= 0 {
		return markedProfile{Profile: builtIn[i].Profile}
	}
	return markedProfile{}
}

func (r *reader) profile(name string, file *source.File) markedProfile {
	p := markedProfile{Profile: Profile{Names: []string{name}}}
	known := r.profileFields(&p.Profile)
	known["markers"] = func(n *yamlsrc.Node) { p.markers = each(r, n, r.text) }
	r.document(file, known)
	return p
}

// profileFields are the keys that a profile and the settings file share.
func (r *reader) profileFields(p *Profile) fields {
	return fields{
		"optional_groups":  func(n *yamlsrc.Node) { p.optional = each(r, n, r.groupGlob) },
		"operator_groups":  func(n *yamlsrc.Node) { p.operatorSupplied = each(r, n, r.groupGlob) },
		"odd_sized_groups": func(n *yamlsrc.Node) { p.OddSized = each(r, n, r.group) },
		"host_names":       func(n *yamlsrc.Node) { p.HostNames = each(r, n, r.hostNameRule) },
		"exclusive_groups": func(n *yamlsrc.Node) { p.Exclusive = each(r, n, r.exclusiveGroups) },
		"renames": func(n *yamlsrc.Node) {
			for _, pair := range r.pairs(n) {
				p.Renames = append(p.Renames, similar.Rename{Old: r.text(pair.Key), New: r.text(pair.Value)})
			}
		},
	}
}

func (r *reader) hostNameRule(n *yamlsrc.Node) (rule HostNameRule) {
	r.mapping(n, fields{
		"groups": func(n *yamlsrc.Node) { rule.Groups = some(r, n, r.group) },
		"reason": func(n *yamlsrc.Node) { rule.Reason = r.text(n) },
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
