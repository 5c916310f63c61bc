package rules

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
)

// code is the names that some files use and make.
type code struct {
	groups, hosts nameUses
	// tests and bareLookups count the uses of each group that allow for its absence, and those that do not.
	tests, bareLookups map[string]int
	// made are the groups and hosts that group_by and add_host name, whether or not a host gets there.
	made map[string]bool
	// families are the globs of those whose names are templated.
	families []string
	// makesAnyHost is set when add_host is given a name that only the run knows.
	makesAnyHost bool
}

// nameUses gives the uses of each name. names are in order of first use.
type nameUses struct {
	names []string
	of    map[string][]*playbook.Use
}

func (n *nameUses) add(use *playbook.Use) {
	if n.of == nil {
		n.of = map[string][]*playbook.Use{}
	}
	if n.of[use.Name] == nil {
		n.names = append(n.names, use.Name)
	}
	n.of[use.Name] = append(n.of[use.Name], use)
}

// readCode indexes lists of files, which may overlap.
func (p *pass) readCode(lists ...[]*playbook.File) *code {
	c := &code{tests: map[string]int{}, bareLookups: map[string]int{}, made: map[string]bool{}}
	seen := map[*playbook.File]bool{}
	for _, files := range lists {
		for _, file := range files {
			if len(file.Uses) == 0 || seen[file] {
				continue
			}
			if seen[file] = true; !p.workspace.Settings.Excluded(file.Path) {
				for _, use := range p.Index.Uses(file) {
					c.add(use)
				}
			}
		}
	}
	return c
}

func (p *pass) codeOf(program *playbook.Program) *code {
	return p.programCode.Get(program, func() *code { return p.readCode(p.Reached(program)) })
}

func (c *code) add(use *playbook.Use) {
	switch {
	case use.Kind == playbook.Made || use.Kind == playbook.HostMade:
		c.made[use.Name] = true
		c.makesAnyHost = c.makesAnyHost || use.Kind == playbook.HostMade && use.Name == ""
		if playbook.IsSpecific(use.Family) && !slices.Contains(c.families, use.Family) {
			c.families = append(c.families, use.Family)
		}
	case use.Name == "":
	case use.Kind.NeedsHost():
		c.hosts.add(use)
	case use.Kind != playbook.Term:
		c.groups.add(use)
		if use.Kind == playbook.Existence || use.Kind == playbook.Fallback {
			c.tests[use.Name]++
		} else if isBareLookup(use) {
			c.bareLookups[use.Name]++
		}
	case use.Term.IsLiteral() && (use.Play == nil || !use.Play.IsBridge() && !lacksBraces(use.Play)):
		c.groups.add(use)
	}
}

// mayMake tells whether some group_by or add_host can give that name.
func (c *code) mayMake(name string) bool { return c.made[name] || c.fitsFamily(name) }

func (c *code) fitsFamily(name string) bool {
	return slices.ContainsFunc(c.families, func(glob string) bool { return pattern.Glob(glob, name) })
}

// expectsAbsence tells whether the code is written for the group to be missing.
// A few tests among many plain lookups do not show that.
func (c *code) expectsAbsence(group string) bool {
	const lookupsPerTest = 5
	return c.tests[group] > 0 && c.bareLookups[group] <= c.tests[group]*lookupsPerTest
}

func isBareLookup(use *playbook.Use) bool { return use.Kind == playbook.Lookup && !use.Guarded }

func isTerm(use *playbook.Use) bool { return use.Kind == playbook.Term }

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

// isDefined tells whether any inventory, scenario or task of the project gives that name.
func (p *pass) isDefined(name string) bool {
	return p.code.mayMake(name) || p.Elsewhere().Defines(name)
}

// lacksMostTargets recognises a framework, or a repository that publishes only a part of its inventory.
func (p *pass) lacksMostTargets() bool {
	const tooManySlips = 10
	known, unknown := 0, 0
	for name, uses := range p.code.groups.of {
		switch {
		case !slices.ContainsFunc(uses, func(use *playbook.Use) bool { return isTarget(use) && !use.Default }):
		case p.isDefined(name):
			known++
		default:
			unknown++
		}
	}
	return unknown > tooManySlips && unknown > known || unknown > 2*tooManySlips
}
