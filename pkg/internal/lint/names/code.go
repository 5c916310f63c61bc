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

// Code holds the names that a set of files uses and creates.
type Code struct {
	Groups, Hosts Uses

	// tests and plainLookups count the uses of each group that allow for its absence, and those that do not.
	tests, plainLookups map[string]int
	// creators holds the first group_by or add_host that names each group or host, even if no host reaches it.
	creators map[string]*playbook.Use
	// families holds the group_by and add_host uses whose names are partly templated.
	families []*playbook.Use
	// addsAnyHost is set when add_host is given a name that is known only at run time.
	addsAnyHost bool
}

// Uses maps each name to its uses.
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
	return &Code{tests: map[string]int{}, plainLookups: map[string]int{}, creators: map[string]*playbook.Use{}}
}

// readCode indexes lists of files, which may overlap. Inventories that are run with the same playbooks share one index.
func (p *Project) readCode(lists ...[]*playbook.File) *Code {
	var distinct []*playbook.File
	var key []byte
	seen := map[*playbook.File]bool{}
	for _, files := range lists {
		for _, file := range files {
			if len(file.Uses) > 0 && !seen[file] {
				seen[file] = true
				distinct = append(distinct, file)
				number := p.fileNumbers.Get(file, func() uint64 { return p.lastFileNumber.Add(1) })
				key = binary.AppendUvarint(key, number)
			}
		}
	}
	return p.codes.Get(string(key), func() *Code {
		c := newCode()
		for _, file := range distinct {
			if !p.Workspace.Settings.Excluded(file.Path) {
				for _, use := range p.Index.Uses(file) {
					if !p.replaced[use] && !p.isPartOfAddress(use) {
						c.add(use)
					}
				}
			}
		}
		return c
	})
}

// isPartOfAddress reports whether a use is a piece of a pattern such as 2001:db8::*, and the release does not split it.
func (p *Project) isPartOfAddress(use *playbook.Use) bool {
	if use.Play == nil {
		return false
	}
	text, _ := use.Play.Hosts.Literal()
	return strings.Contains(text.Source, "::") && use.Term.Text != text.Source &&
		len(pattern.ParseAs(p.Config.Release, text.Source)) == 1
}

// CodeOf returns the names in a playbook and in all the files that it reaches.
func (p *Project) CodeOf(program *playbook.Program) *Code {
	return p.programCode.Get(program, func() *Code { return p.readCode(p.Reached(program)) })
}

func (c *Code) add(use *playbook.Use) {
	switch {
	case use.Kind == playbook.Made || use.Kind == playbook.HostMade:
		if use.Name != "" && c.creators[use.Name] == nil {
			c.creators[use.Name] = use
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
	case use.Term.IsLiteral() && (use.Play == nil || !use.Play.IsCompatibilityPlay() && !LacksBraces(use.Play)):
		c.Groups.add(use)
	}
}

// Maker returns a group_by or add_host that can create name, or nil.
func (c *Code) Maker(name string) *playbook.Use { return cmp.Or(c.creators[name], c.familyOf(name)) }

func (c *Code) familyOf(name string) *playbook.Use {
	matches := func(use *playbook.Use) bool { return pattern.Glob(use.Family, name) }
	if i := slices.IndexFunc(c.families, matches); i >= 0 {
		return c.families[i]
	}
	return nil
}

// ExpectsAbsence reports whether the code is written to work without the group.
func (c *Code) ExpectsAbsence(group string) bool {
	return convention.IsMostlyGuarded(c.tests[group], c.plainLookups[group])
}

// IsPlainLookup reports whether a use is an unguarded lookup of a group.
func IsPlainLookup(use *playbook.Use) bool { return use.Kind == playbook.Lookup && !use.Guarded }

// isTarget reports whether a use is a term that selects hosts for a play.
func isTarget(use *playbook.Use) bool { return use.Play != nil && use.Term.Op != pattern.Exclude }

// appearsWith reports whether the same expression, pattern or conditions also hold name.
func appearsWith(use *playbook.Use, name string) bool {
	for other := range use.Beside {
		if other.Name == name {
			return true
		}
	}
	return false
}

const commonFilters = "first|last|random|join|default|d|difference|union|intersect|unique|sort"

var (
	magicLookup = memo.Regexp(`^\(?(groups|hostvars)(\[['"a-zA-Z_]|\.\w+(\[|\.\d|$|\s*[|+]))`)
	filtered    = memo.Regexp(`^([\w.-]+)\s*\|\s*(` + commonFilters + `)\b`)
)

// IsLookupText reports whether literal text would be a lookup in groups or hostvars if it had braces.
func IsLookupText(text string) bool {
	return (strings.Contains(text, "groups") || strings.Contains(text, "hostvars")) && magicLookup().MatchString(text)
}

// IsExpression reports whether text that should be a name is an expression without its braces.
func IsExpression(text string) bool {
	return strings.Contains(text, "|") && filtered().MatchString(text) || IsLookupText(text)
}

// LacksBraces reports whether a play's pattern is such an expression, in which case its terms are not names.
func LacksBraces(play *playbook.Play) bool {
	return slices.ContainsFunc(play.Hosts.Items(), func(item *playbook.Data) bool {
		text, ok := item.Literal()
		return ok && IsExpression(text.Source)
	})
}
