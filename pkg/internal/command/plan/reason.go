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

// The kinds of Reason. They are documented JSON values.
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

// kindsByPriority orders the kinds that a term can have, the most likely mistake first.
var kindsByPriority = []string{kindMismatch, kindMissing, kindPattern, kindOptional}

func reasonf(kind, format string, args ...any) *Reason {
	return &Reason{kind, fmt.Sprintf(format, args...)}
}

// whyOnlyMisspelt returns the reason if every term that may give the play hosts is misspelt, and otherwise nil.
// isUncertain is set if an unread source may still supply the name.
func (e *explainer) whyOnlyMisspelt(p *flow.Play) (reason *Reason, isUncertain bool) {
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
			reason = reasonf(kindMismatch, "%q looks like a typo of %q, but %s", m.Wrong(), m.Right(), m.Unread)
			isUncertain = true
		}
		reason = cmp.Or(reason, e.mismatchReason(m))
	}
	return reason, isUncertain
}

func (e *explainer) whyUnsure(p *flow.Play) *Reason {
	switch {
	case slices.ContainsFunc(p.Terms, func(t flow.Term) bool { return t.Vague }):
		return reasonf(kindUnknown, "the pattern reads an unknown variable; give it with -e")
	case e.Inventory.Open:
		return reasonf(kindUnknown, "the inventory has a source that was not read")
	case e.Inventory.Sample:
		return reasonf(kindUnknown, "the inventory is a sample, with no hosts yet")
	}
	return reasonf(kindUnknown, "it is decided at run time")
}

func (e *explainer) whyEmpty(p, unlimited *flow.Play) *Reason {
	switch {
	case p.Err != nil:
		return reasonf(kindInvalid, "Ansible stops at %v", p.Err)
	case len(p.Terms) == 0:
		return reasonf(kindInvalid, "the play's hosts are empty or cannot be evaluated")
	case unlimited.Hosts.Best() >= flow.Possible:
		return reasonf(kindLimit, "--limit leaves out all its hosts")
	}
	var reasons []*Reason
	for _, term := range emptyTerms(unlimited) {
		reasons = append(reasons, e.whyEmptyTerm(unlimited, term))
	}
	if reasons == nil {
		return reasonf(kindPattern, "no host matches all the terms")
	}
	slices.SortStableFunc(reasons, func(a, b *Reason) int {
		return slices.Index(kindsByPriority, a.Kind) - slices.Index(kindsByPriority, b.Kind)
	})
	if p.Play.IsCompatibilityPlay() && reasons[0].Kind != kindMismatch {
		return reasonf(kindCompatibility, "a compatibility play, for inventories that have hosts under %q",
			p.Terms[0].Name)
	}
	var messages []string
	for _, reason := range reasons {
		messages = append(messages, reason.Message)
	}
	return &Reason{reasons[0].Kind, strings.Join(slices.Compact(messages), "; ")}
}

// emptyTerms returns the terms that leave a play without hosts because they have none themselves.
func emptyTerms(p *flow.Play) []flow.Term {
	hasHosts := func(t flow.Term) bool { return t.Hosts.Best() >= flow.Possible }
	hasUnionWithHosts := slices.ContainsFunc(p.Terms, func(t flow.Term) bool {
		return t.Op == pattern.Union && hasHosts(t)
	})
	return slices.DeleteFunc(slices.Clone(p.Terms), func(t flow.Term) bool {
		return hasHosts(t) || t.Op == pattern.Exclude || t.Op == pattern.Union && hasUnionWithHosts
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
		return reasonf(kindMissing, "the inventory has no hosts, and the pattern reads an unknown variable")
	case term.Vague:
		return reasonf(kindMissing, "no host matches %q, where * is an unknown value", name)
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

// spellings holds the wrong and the right name of a group.
type spellings struct{ Name, Suggestion string }

// mismatch returns both spellings if the inventory spells a term's group differently, and otherwise nil.
func (e *explainer) mismatch(term flow.Term) *spellings {
	if m := e.NamesOf(e.Project).In(e.unlimited, term.Name).Mismatch; m != nil && !m.IsHost {
		return &spellings{m.Wrong(), m.Right()}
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
