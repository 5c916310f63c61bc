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

// Miss is a term on Ansible's command line that matches no known group or host.
type Miss struct {
	Name
	// Doubt describes what may still match the term, or is "".
	Doubt string
	// Suggestion is the group or host that looks most like it, or "".
	Suggestion string
	// IsTypo is set when the name is defined nowhere and is close enough to Suggestion to count as a typo.
	IsTypo bool
	// Err is set if Ansible stops at the term.
	Err error

	project     *Project
	name        string
	run         *flow.Run
	isExclusion bool
}

// Grounds returns the grounds of a finding about the term. certainty applies to the inventory as it was read.
func (m *Miss) Grounds(certainty diag.Certainty) diag.Grounds {
	g := diag.Grounds{Certainty: certainty, Evidence: m.run.Evidence, Doubt: m.project.FailureDoubt(m.run, m.name)}
	// A command may exclude a group that only other inventories have. In a named run, only this inventory counts.
	if m.Err == nil && !m.IsTypo && (m.isExclusion && m.run.Evidence < diag.Named || m.Status == Optional) {
		g.Doubt = m.project.SkipDoubt(m.run, m.name)
	}
	if m.run.Inventory.Evidence == diag.Inactive && m.run.Evidence < diag.Named {
		// The real inventory may have the name.
		g.Certainty, g.Evidence = min(certainty, diag.Likely), diag.Inactive
	}
	return g
}

// Miss returns nil if a term names a host or a group, even an empty one, that the inventory or a task of the run
// defines. If a task may create any group, the result has a Doubt unless a similar name exists.
func (p *Project) Miss(run *flow.Run, term pattern.Term) *Miss {
	atStart, atEnd, err := run.Names(term)
	m := &Miss{
		Name:        p.In(run, term.Name),
		Err:         err,
		project:     p,
		name:        term.Name,
		run:         run,
		isExclusion: term.Op == pattern.Exclude,
	}
	fits := func(name string) bool { return !term.IsRegex() && pattern.Glob(term.Name, name) }
	isMade := m.Status == Made || slices.ContainsFunc(run.Made(), fits) || slices.ContainsFunc(run.AddedHosts(), fits)
	switch {
	case err != nil:
		return m
	case atStart == flow.Sure || isMade || inventory.IsLocalhost(term.Name):
		return nil
	case term.IsLiteral():
		m.Suggestion, m.IsTypo = p.nearest(run, term.Name)
	}
	switch {
	case m.Status == Unread && p.scopes[run.Inventory].unreadSource(term.Name, run) != "":
		m.Doubt = m.Why
	case atStart > flow.Never:
		m.Doubt = "a source that was not read may define it"
	case m.Suggestion == "" && (atEnd > flow.Never || run.MakesUnknown() || len(run.Unread) > 0):
		m.Doubt = "the run may create it"
	}
	return m
}

// nearest returns the closest name. It is more lenient than the search for mismatches, because the term is already
// known to be wrong.
func (p *Project) nearest(run *flow.Run, name string) (near string, isTypo bool) {
	if alike := p.GroupsLike(run.Inventory, name); len(alike) > 0 {
		near = alike[0].Name
	} else if alike, ok := p.Scope(run.Inventory).HostLike(name); ok {
		near = alike.Name
	} else {
		known := slices.Concat(run.Inventory.GroupNames(), run.Made(), run.Inventory.HostNames())
		near, _ = similar.Closest(name, known)
		return near, false
	}
	// A host that differs from another only in its number is as likely retired as mistyped.
	return near, withoutDigits(near) != withoutDigits(name) && !p.IsDefined(name)
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// RunsOfCall returns the runs of a call that has an inventory. An ad hoc command, or one whose playbooks are unknown,
// gets a run with no plays.
func (p *Project) RunsOfCall(call *project.Call) []*flow.Run {
	if runs := p.runsOfCall[call.StatedBy]; runs != nil {
		return runs
	}
	run := p.Follower.Idle(p.ctx, call.Inventory, nil)
	run.Evidence = call.Evidence
	return []*flow.Run{run}
}
