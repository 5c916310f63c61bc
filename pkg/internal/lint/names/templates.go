package names

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// TemplateMismatch is an unused group of a template or a Vagrantfile, paired with a similar name that code needs. Such
// files cannot be run directly, so only their names are compared.
type TemplateMismatch struct {
	// Group is the first place of the wrong name.
	Group project.Place
	Used  similar.Match
	// Template is nil for a Vagrantfile.
	Template *Scope
}

// TemplateMismatches compares the names of the templates and Vagrantfiles that have no run with those of the code.
func (p *Project) TemplateMismatches() (found []TemplateMismatch) {
	used := similar.NewIndex(p.Code.Groups.Names, p.Profile.Renames)
	compare := func(groups []project.Place, template *Scope) {
		has := map[string]bool{}
		for _, group := range groups {
			has[group.Name] = true
		}
		for _, group := range groups {
			if p.Code.Groups.Of(group.Name) != nil {
				continue
			}
			for _, match := range used.Find(group.Name) {
				if !has[match.Name] && (match.IsCertain() || !p.IsDefined(match.Name)) && !p.isTypo(match.Name) {
					found = append(found, TemplateMismatch{group, match, template})
					break
				}
			}
		}
	}
	for _, s := range p.Scopes {
		if s.Template && len(s.Runs) == 0 && p.Workspace.InactiveKindOf(s.Name) == "" {
			written := lists.Keep(s.Groups(), func(g *inventory.Group) bool { return g.Place().File != nil })
			places := lists.Map(written, func(g *inventory.Group) project.Place {
				return project.Place{Name: g.Name, Span: g.Place()}
			})
			compare(places, s)
		}
	}
	for _, path := range p.Workspace.Vagrantfiles(p.Project) {
		inFile := func(group project.Place) bool { return group.Span.Path() == path }
		compare(lists.Keep(p.Scenarios().Groups, inFile), nil)
	}
	return found
}

// isTypo reports whether some inventory shows that the code has a name wrong.
func (p *Project) isTypo(name string) bool { return p.misspelt[name] != nil }
