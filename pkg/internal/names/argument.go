package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/inventory"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/similar"
)

// Miss is a term from Ansible's command line that matches nothing that is known.
type Miss struct {
	Name
	// Doubt says what may match it all the same, or is "".
	Doubt string
	// Suggestion is the group or host that looks most like it, or "".
	Suggestion string
	// IsAlike is set when the two are so close that a mismatch would count them as one name.
	IsAlike bool
	// Err is set if Ansible stops at the term.
	Err error
}

// Miss returns nil if a term names a group, even an empty one, or a host, in the inventory or through a task of the run.
// A task that may make any group leaves a name in doubt, unless it has a look-alike.
func (p *Project) Miss(run *flow.Run, term pattern.Term) *Miss {
	atStart, atEnd, err := run.Names(term)
	m := &Miss{Name: p.In(run, term.Name), Err: err}
	fits := func(name string) bool { return !term.IsRegex() && pattern.Glob(term.Name, name) }
	isMade := m.Status == Made || slices.ContainsFunc(run.Made(), fits) || slices.ContainsFunc(run.AddedHosts(), fits)
	switch {
	case err != nil:
		return m
	case atStart == flow.Sure || isMade || inventory.IsLocalhost(term.Name):
		return nil
	case term.IsLiteral():
		m.Suggestion, m.IsAlike = p.nearest(run, term.Name)
	}
	switch {
	case m.Status == Unread:
		m.Doubt = m.Why
	case atStart > flow.Never:
		m.Doubt = "a source that was not read may give it"
	case m.Suggestion == "" && (atEnd > flow.Never || run.MakesUnknown() || len(run.Unread) > 0):
		m.Doubt = "the run may make it"
	}
	return m
}

// nearest casts a wider net than a mismatch does, since a term that somebody typed is wrong whatever was meant.
func (p *Project) nearest(run *flow.Run, name string) (near string, isAlike bool) {
	if alike := p.GroupsLike(run.Inventory, name); len(alike) > 0 {
		return alike[0].Name, true
	}
	if alike, ok := p.Scope(run.Inventory).HostLike(name); ok {
		return alike.Name, true
	}
	near, _ = similar.Closest(name, slices.Concat(run.Inventory.GroupNames(), run.Made(), run.Inventory.HostNames()))
	return near, false
}

// RunOfNothing returns a run on an inventory that has no play, as an ad hoc command is.
func (p *Project) RunOfNothing(inv *project.Inventory, evidence diag.Evidence) *flow.Run {
	return p.Follower.Follow(p.ctx, project.Pair{Inventory: inv, Program: &playbook.Program{}, Evidence: evidence}, flow.Options{})
}
