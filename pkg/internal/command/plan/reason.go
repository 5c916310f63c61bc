package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
)

// Reason says why a play has no certain host.
type Reason struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// The kinds of Reason, as released.
const (
	kindInvalid       = "invalid"
	kindMismatch      = "mismatch"
	kindMissing       = "missing"
	kindCompatibility = "compatibility"
	kindOptional      = "optional"
	kindPattern       = "pattern"
	kindLimit         = "limit"
	kindUnknown       = "unknown"
)

// gravity orders the kinds that a term can have, the likeliest mistake first.
var gravity = []string{kindMismatch, kindMissing, kindPattern, kindOptional}

func reasonf(kind, format string, args ...any) *Reason {
	return &Reason{kind, fmt.Sprintf(format, args...)}
}

// whyOnlyMisspelt returns the reason if each term that may give a play hosts is a mismatch, and otherwise nil. A source that
// was not read could still have a host of that very name, but lint does not count on that unless isInDoubt is set.
func (e *explainer) whyOnlyMisspelt(p *flow.Play) (reason *Reason, isInDoubt bool) {
	s := e.NamesOf(e.Project).Scope(e.Inventory)
	for _, term := range p.Terms {
		if term.Op != pattern.Union || term.Hosts.Best() < flow.Possible {
			continue
		}
		m := e.NamesOf(e.Project).In(e.unlimited, term.Name).Mismatch
		if m == nil || m.Used != term.Name || s.Has(term.Name) || s.Makes(term.Name) {
			return nil, false
		}
		if m.Unread != "" {
			reason, isInDoubt = reasonf(kindMismatch, "%q looks like a slip for %q, but %s", m.Wrong(), m.Right(), m.Unread), true
		}
		reason = cmp.Or(reason, e.mismatchReason(m))
	}
	return reason, isInDoubt
}

func (e *explainer) whyUnsure(p *flow.Play) *Reason {
	switch {
	case slices.ContainsFunc(p.Terms, func(t flow.Term) bool { return t.Vague }):
		return reasonf(kindUnknown, "the pattern reads a variable whose value is not known; give it with -e")
	case e.Inventory.Open:
		return reasonf(kindUnknown, "the inventory has a source that was not read")
	case e.Inventory.Sample:
		return reasonf(kindUnknown, "the inventory is a sample, with no hosts yet")
	}
	return reasonf(kindUnknown, "it depends on what only a real run knows")
}

func (e *explainer) whyEmpty(p, unlimited *flow.Play) *Reason {
	switch {
	case p.Err != nil:
		return reasonf(kindInvalid, "Ansible stops at %v", p.Err)
	case len(p.Terms) == 0:
		return reasonf(kindInvalid, "the play's hosts are empty or cannot be worked out")
	case unlimited.Hosts.Best() >= flow.Possible:
		return reasonf(kindLimit, "--limit leaves out all its hosts")
	}
	var reasons []*Reason
	for _, term := range emptyTerms(unlimited) {
		reasons = append(reasons, e.whyEmptyTerm(unlimited, term))
	}
	if reasons == nil {
		return reasonf(kindPattern, "no host fits all the terms together")
	}
	slices.SortStableFunc(reasons, func(a, b *Reason) int { return slices.Index(gravity, a.Kind) - slices.Index(gravity, b.Kind) })
	if p.Play.IsBridge() && reasons[0].Kind != kindMismatch {
		return reasonf(kindCompatibility, "a compatibility play, for inventories that have hosts under %q", p.Terms[0].Name)
	}
	var messages []string
	for _, reason := range reasons {
		messages = append(messages, reason.Message)
	}
	return &Reason{reasons[0].Kind, strings.Join(slices.Compact(messages), "; ")}
}

// emptyTerms returns the terms that leave a play without hosts because they have none themselves.
func emptyTerms(p *flow.Play) []flow.Term {
	isFull := func(t flow.Term) bool { return t.Hosts.Best() >= flow.Possible }
	hasStart := slices.ContainsFunc(p.Terms, func(t flow.Term) bool { return t.Op == pattern.Union && isFull(t) })
	return slices.DeleteFunc(slices.Clone(p.Terms), func(t flow.Term) bool {
		return isFull(t) || t.Op == pattern.Exclude || t.Op == pattern.Union && hasStart
	})
}

func (e *explainer) whyEmptyTerm(p *flow.Play, term flow.Term) *Reason {
	name, answer := term.Name, e.NamesOf(e.Project).In(e.unlimited, term.Name)
	_, hosts := p.Group(name)
	_, atEnd := e.unlimited.Group(name)
	switch {
	case answer.Status == names.Misspelt:
		return e.mismatchReason(answer.Mismatch)
	case term.Subscript != nil && hosts.Best() >= flow.Possible:
		return reasonf(kindPattern, "group %q has too few hosts for %s", name, term.Text)
	case term.Vague && name == "*":
		return reasonf(kindMissing, "the inventory has no hosts, and the pattern reads a variable whose value is not known")
	case term.Vague:
		return reasonf(kindMissing, "no host fits %q, where a star stands for a value that is not known", name)
	case !term.IsLiteral():
		return reasonf(kindMissing, "%q matches no host", name)
	case atEnd.Best() >= flow.Possible:
		return reasonf(kindMissing, "group %q gets its hosts only later in the run", name)
	case answer.Status == names.Made:
		return reasonf(kindOptional, "the task at %s puts no host into group %q", e.place(answer.Place), name)
	case answer.Status == names.Empty:
		return reasonf(kindOptional, "group %q is empty", name)
	}
	if doubt := e.NamesOf(e.Project).SkipDoubt(e.unlimited, name); doubt.Exists() {
		return reasonf(kindOptional, "%q is not there, and %s", name, doubt.Reason)
	}
	return reasonf(kindMissing, "the inventory has no group or host %q", name)
}

// misnaming is the two names by which an inventory and the code know one group.
type misnaming struct{ Name, Suggestion string }

// mismatch returns the wrong name and the right one, if the inventory knows a term by another name, and otherwise nil.
func (e *explainer) mismatch(term flow.Term) *misnaming {
	if m := e.NamesOf(e.Project).In(e.unlimited, term.Name).Mismatch; m != nil && !m.IsHost {
		return &misnaming{m.Wrong(), m.Right()}
	}
	return nil
}

func (e *explainer) mismatchReason(m *names.Mismatch) *Reason {
	place := e.place(m.Place())
	if place.IsFlag() {
		return reasonf(kindMismatch, "%s in %s", m, place)
	}
	return reasonf(kindMismatch, "%s at %s", m, place)
}
