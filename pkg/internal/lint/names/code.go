package names

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// Code is the names that some files use and make.
type Code struct {
	Groups, Hosts Uses

	// tests and plainLookups count the uses of each group that allow for its absence, and those that do not.
	tests, plainLookups map[string]int
	// makers are the first group_by or add_host that names each group or host, whether or not a host gets there.
	makers map[string]*playbook.Use
	// families are those whose names are partly templated.
	families []*playbook.Use
	// addsAnyHost is set when add_host is given a name that only the run knows.
	addsAnyHost bool
}

// Uses gives the uses of each name.
type Uses struct {
	// Names are in order of first use.
	Names []string
	of    map[string][]*playbook.Use
}

// Of returns the uses of a name, or nil.
func (u *Uses) Of(name string) []*playbook.Use { return u.of[name] }

func (u *Uses) add(use *playbook.Use) {
	if u.of == nil {
		u.of = map[string][]*playbook.Use{}
	}
	if u.of[use.Name] == nil {
		u.Names = append(u.Names, use.Name)
	}
	u.of[use.Name] = append(u.of[use.Name], use)
}

func newCode() *Code {
	return &Code{tests: map[string]int{}, plainLookups: map[string]int{}, makers: map[string]*playbook.Use{}}
}

// readCode indexes lists of files, which may overlap. Inventories that are run with the same playbooks share one index.
func (p *Project) readCode(lists ...[]*playbook.File) *Code {
	var distinct []*playbook.File
	var key []byte
	seen := map[*playbook.File]bool{}
	for _, files := range lists {
		for _, file := range files {
			if len(file.Uses) > 0 && !seen[file] {
				seen[file], distinct = true, append(distinct, file)
				key = binary.AppendUvarint(key, p.fileNumbers.Get(file, func() uint64 { return p.lastFileNumber.Add(1) }))
			}
		}
	}
	return p.codes.Get(string(key), func() *Code {
		c := newCode()
		for _, file := range distinct {
			if !p.Workspace.Settings.Excluded(file.Path) {
				for _, use := range p.Index.Uses(file) {
					c.add(use)
				}
			}
		}
		return c
	})
}

// CodeOf returns what a playbook and all that it reaches name.
func (p *Project) CodeOf(program *playbook.Program) *Code {
	return p.programCode.Get(program, func() *Code { return p.readCode(p.Reached(program)) })
}

func (c *Code) add(use *playbook.Use) {
	switch {
	case use.Kind == playbook.Made || use.Kind == playbook.HostMade:
		if use.Name != "" && c.makers[use.Name] == nil {
			c.makers[use.Name] = use
		}
		c.addsAnyHost = c.addsAnyHost || use.Kind == playbook.HostMade && use.Name == ""
		if playbook.IsSpecific(use.Family) {
			c.families = append(c.families, use)
		}
	case use.Name == "":
	case use.Kind.NeedsHost():
		c.Hosts.add(use)
	case use.Kind != playbook.Term:
		c.Groups.add(use)
		if use.Kind == playbook.Existence || use.Kind == playbook.Fallback {
			c.tests[use.Name]++
		} else if IsPlainLookup(use) {
			c.plainLookups[use.Name]++
		}
	case use.Term.IsLiteral() && (use.Play == nil || !use.Play.IsBridge() && !LacksBraces(use.Play)):
		c.Groups.add(use)
	}
}

// Maker returns a group_by or add_host that can give that name, or nil.
func (c *Code) Maker(name string) *playbook.Use { return cmp.Or(c.makers[name], c.familyOf(name)) }

func (c *Code) familyOf(name string) *playbook.Use {
	if i := slices.IndexFunc(c.families, func(use *playbook.Use) bool { return pattern.Glob(use.Family, name) }); i >= 0 {
		return c.families[i]
	}
	return nil
}

// ExpectsAbsence tells whether the code is written for the group to be missing.
func (c *Code) ExpectsAbsence(group string) bool {
	return convention.IsMostlyGuarded(c.tests[group], c.plainLookups[group])
}

// IsPlainLookup tells whether a use is a lookup of a group with no guard in sight.
func IsPlainLookup(use *playbook.Use) bool { return use.Kind == playbook.Lookup && !use.Guarded }

// isTarget tells whether a use is a term that gives a play hosts.
func isTarget(use *playbook.Use) bool { return use.Play != nil && use.Term.Op != pattern.Exclude }

// isBeside tells whether the same expression, pattern or conditions also hold name.
func isBeside(use *playbook.Use, name string) bool {
	for other := range use.Beside {
		if other.Name == name {
			return true
		}
	}
	return false
}

var (
	magicLookup = memo.Regexp(`^\(?(groups|hostvars)(\[['"a-zA-Z_]|\.\w+(\[|\.\d|$|\s*[|+]))`)
	filtered    = memo.Regexp(`^([\w.-]+)\s*\|\s*(first|last|random|join|default|d|difference|union|intersect|unique|sort)\b`)
)

// IsLookupText tells whether text that Ansible takes as it is would be a lookup in groups or hostvars, had it braces.
func IsLookupText(text string) bool {
	return (strings.Contains(text, "groups") || strings.Contains(text, "hostvars")) && magicLookup().MatchString(text)
}

// IsExpression tells whether text that stands for a name is none, but an expression without its braces.
func IsExpression(text string) bool {
	return strings.Contains(text, "|") && filtered().MatchString(text) || IsLookupText(text)
}

// LacksBraces tells whether a play's pattern is such an expression, so that its terms are no names.
func LacksBraces(play *playbook.Play) bool {
	return slices.ContainsFunc(play.Hosts.Items(), func(item *playbook.Data) bool {
		text, ok := item.Literal()
		return ok && IsExpression(text.Source)
	})
}
