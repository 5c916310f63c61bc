package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Miss is a term from Ansible's command line that matches nothing that is known.
type Miss struct {
	Name
	// Doubt says what may match it all the same, or is "".
	Doubt string
	// Suggestion is the group or host that looks most like it, or "".
	Suggestion string
	// IsSlip is set when the name is defined nowhere, and so close to the suggestion that a mismatch would count them as one.
	IsSlip bool
	// Err is set if Ansible stops at the term.
	Err error

	project     *Project
	name        string
	run         *flow.Run
	isExclusion bool
}

// Grounds returns those of a finding about the term, which is that certain of the inventory as it was read.
func (m *Miss) Grounds(certainty diag.Certainty) diag.Grounds {
	g := diag.Grounds{Certainty: certainty, Evidence: m.run.Evidence, Doubt: m.project.FailureDoubt(m.run, m.name)}
	// A command may spare a group that only other inventories have. Who names the run asks about this one.
	if m.Err == nil && !m.IsSlip && (m.isExclusion && m.run.Evidence < diag.Named || m.Status == Optional) {
		g.Doubt = m.project.SkipDoubt(m.run, m.name)
	}
	if m.run.Inventory.Evidence == diag.Aside && m.run.Evidence < diag.Named { // The real one may have the name.
		g.Certainty, g.Evidence = min(certainty, diag.Likely), diag.Aside
	}
	return g
}

// Miss returns nil if a term names a group, even an empty one, or a host, in the inventory or through a task of the run.
// A task that may make any group leaves a name in doubt, unless it has a look-alike.
func (p *Project) Miss(run *flow.Run, term pattern.Term) *Miss {
	atStart, atEnd, err := run.Names(term)
	m := &Miss{Name: p.In(run, term.Name), Err: err, project: p, name: term.Name, run: run, isExclusion: term.Op == pattern.Exclude}
	fits := func(name string) bool { return !term.IsRegex() && pattern.Glob(term.Name, name) }
	isMade := m.Status == Made || slices.ContainsFunc(run.Made(), fits) || slices.ContainsFunc(run.AddedHosts(), fits)
	switch {
	case err != nil:
		return m
	case atStart == flow.Sure || isMade || inventory.IsLocalhost(term.Name):
		return nil
	case term.IsLiteral():
		m.Suggestion, m.IsSlip = p.nearest(run, term.Name)
	}
	switch {
	case m.Status == Unread && p.scopes[run.Inventory].unreadSource(term.Name, run) != "":
		m.Doubt = m.Why
	case atStart > flow.Never:
		m.Doubt = "a source that was not read may give it"
	case m.Suggestion == "" && (atEnd > flow.Never || run.MakesUnknown() || len(run.Unread) > 0):
		m.Doubt = "the run may make it"
	}
	return m
}

// nearest casts a wider net than a mismatch does, since a term that somebody typed is wrong whatever was meant.
func (p *Project) nearest(run *flow.Run, name string) (near string, isSlip bool) {
	if alike := p.GroupsLike(run.Inventory, name); len(alike) > 0 {
		near = alike[0].Name
	} else if alike, ok := p.Scope(run.Inventory).HostLike(name); ok {
		near = alike.Name
	} else {
		near, _ = similar.Closest(name, slices.Concat(run.Inventory.GroupNames(), run.Made(), run.Inventory.HostNames()))
		return near, false
	}
	// A host that differs from another only in its number is as likely retired as mistyped.
	return near, withoutDigits(near) != withoutDigits(name) && !p.IsDefined(name)
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// RunsOfCall returns the runs that a call with an inventory states. An ad hoc command, or one whose playbooks are not known,
// gets a run of no plays.
func (p *Project) RunsOfCall(call *project.Call) []*flow.Run {
	if runs := p.runsOfCall[call.StatedBy]; runs != nil {
		return runs
	}
	run := p.Follower.Idle(p.ctx, call.Inventory, nil)
	run.Evidence = call.Evidence
	return []*flow.Run{run}
}
