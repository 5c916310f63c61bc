package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Host describes the groups, plays and variables files of one host in a run.
type Host struct {
	Name   string       `json:"name"`
	Groups []Membership `json:"groups"`
	// Plays has one entry for each play of the plan.
	Plays []Verdict `json:"plays"`
	// VarsFiles are in rising order of precedence.
	VarsFiles []VarsFile `json:"vars_files"`
}

// Membership records how a host first joins a group.
type Membership struct {
	Group string `json:"name"`
	// Source is inventory, parent, group_by or add_host.
	Source string `json:"source"`
	// Child is the group through which a parent has the host.
	Child string `json:"child,omitzero"`
	report.Place
	// Play is the number, from 1, of the play in which the host joins. It is 0 for a membership from the inventory.
	Play    int  `json:"play"`
	Certain bool `json:"certain"`
}

const (
	fromInventory = "inventory"
	fromParent    = "parent"
)

// Verdict says whether a host is in a play: yes, maybe or no.
type Verdict struct {
	In     string `json:"in"`
	Reason string `json:"reason"`
}

func (e *explainer) host(name string) (*Host, error) {
	h, ok := e.run.HostID(name)
	if !ok {
		return nil, e.Inventory.UnknownHost(name, e.run.AddedHosts())
	}
	host := &Host{Name: name, Groups: e.joined(h, e.declared(h)), Plays: []Verdict{}}
	for i, p := range e.run.Plays {
		host.Plays = append(host.Plays, e.verdict(h, p, e.unlimited.Plays[i]))
	}
	host.VarsFiles = e.varsFiles(h)
	return host, nil
}

// isAdded reports whether the host comes from add_host and not from the inventory.
func (e *explainer) isAdded(h inventory.HostID) bool { return int(h) >= e.Inventory.HostCount() }

// declared returns the host's groups in the inventory, nearest first and without all.
func (e *explainer) declared(h inventory.HostID) []Membership {
	memberships := []Membership{}
	if e.isAdded(h) {
		return memberships
	}
	direct, via := e.Inventory.DirectGroups(h), map[*inventory.Group]string{}
	for _, g := range e.Inventory.HostGroups(h) {
		place := e.place(e.Inventory.MemberPlace(g, h))
		m := Membership{Group: g.Name, Source: fromInventory, Place: place, Certain: true}
		if !slices.Contains(direct, g) {
			m.Source, m.Child, m.Place = fromParent, via[g], e.childPlace(g.Name, via[g])
		}
		for _, parent := range g.Parents {
			if via[parent] == "" {
				via[parent] = g.Name
			}
		}
		if g.Name != inventory.All {
			memberships = append(memberships, m)
		}
	}
	return memberships
}

// childPlace returns where the inventory puts child under parent, or the zero Place if only the run does.
func (e *explainer) childPlace(parent, child string) report.Place {
	if g := e.Inventory.Group(child); g != nil {
		for _, m := range g.Mentions {
			if m.Kind == inventory.Child && m.Parent == parent {
				return e.place(m.Span)
			}
		}
	}
	return report.Place{}
}

// joined appends the groups that the host joins during the run.
func (e *explainer) joined(h inventory.HostID, memberships []Membership) []Membership {
	at := map[string]int{}
	for i, m := range memberships {
		at[m.Group] = i
	}
	var add func(m Membership)
	add = func(m Membership) {
		switch i, has := at[m.Group]; {
		case !has:
			at[m.Group], memberships = len(memberships), append(memberships, m)
		case m.Certain && !memberships[i].Certain:
			memberships[i] = m
		default:
			return
		}
		for _, parent := range e.run.Parents(m.Group) {
			place := cmp.Or(e.childPlace(parent, m.Group), m.Place)
			add(Membership{
				Group: parent, Source: fromParent, Child: m.Group, Place: place, Play: m.Play, Certain: m.Certain,
			})
		}
	}
	for _, join := range e.run.Joins {
		if level := join.Hosts.Level(h); level >= flow.Possible && (join.Group != inventory.All || e.isAdded(h)) {
			play := slices.Index(e.run.Plays, join.Play) + 1
			add(Membership{
				Group: join.Group, Source: join.Task.Module, Place: e.place(join.Task.Span),
				Play: play, Certain: level == flow.Sure,
			})
		}
	}
	return memberships
}

// verdict says whether h is in p. unlimited is the same play without --limit.
func (e *explainer) verdict(h inventory.HostID, p, unlimited *flow.Play) Verdict {
	verdict := e.verdictByTerms(h, p, unlimited)
	if verdict.In == "no" && unlimited.Hosts.Level(h) < flow.Possible {
		verdict.Reason += Assuming(AssumedDefaults(p))
	}
	return verdict
}

func (e *explainer) verdictByTerms(h inventory.HostID, p, unlimited *flow.Play) Verdict {
	terms := func(op pattern.Op, fits func(flow.Level) bool) (names []string) {
		for _, term := range p.Terms {
			if term.Op == op && fits(term.Hosts.Level(h)) {
				names = append(names, withoutOperator(term))
			}
		}
		return names
	}
	has := func(level flow.Level) bool { return level >= flow.Possible }
	lacks := func(level flow.Level) bool { return !has(level) }
	isSure := func(level flow.Level) bool { return level == flow.Sure }
	isUnsure := func(level flow.Level) bool { return level == flow.Possible }
	switch level := p.Hosts.Level(h); {
	case level == flow.Sure:
		if through := slices.Concat(terms(pattern.Union, isSure), terms(pattern.Intersect, isSure)); through != nil {
			return Verdict{"yes", "in " + diag.List(through)}
		}
		return Verdict{"yes", "not excluded"}
	case level == flow.Possible:
		unsure := slices.Concat(
			terms(pattern.Union, isUnsure),
			terms(pattern.Intersect, isUnsure),
			terms(pattern.Exclude, isUnsure),
		)
		if unsure == nil || slices.ContainsFunc(p.Terms, func(t flow.Term) bool { return t.Vague }) {
			return Verdict{"maybe", e.whyUnsure(p).Message}
		}
		return Verdict{"maybe", "may be in " + diag.List(unsure)}
	case errors.Is(p.Err, pattern.ErrUnsupported):
		return Verdict{"maybe", p.Err.Error()}
	case p.Err != nil || len(p.Terms) == 0:
		return Verdict{"no", e.whyEmpty(p, unlimited).Message}
	case has(unlimited.Hosts.Level(h)) && !e.isAdded(h):
		return Verdict{"no", "left out by --limit"}
	case terms(pattern.Union, has) == nil && terms(pattern.Union, lacks) != nil:
		return Verdict{"no", e.notIn(h, p, terms(pattern.Union, lacks))}
	case terms(pattern.Intersect, lacks) != nil:
		return Verdict{"no", e.notIn(h, p, terms(pattern.Intersect, lacks))}
	case terms(pattern.Exclude, isSure) != nil:
		return Verdict{"no", "excluded, since it is in " + diag.List(terms(pattern.Exclude, isSure))}
	case e.Limit != nil:
		return Verdict{"no", "left out by --limit"}
	}
	return Verdict{"no", "not in " + inventory.All}
}

func withoutOperator(term flow.Term) string { return term.Text[term.NameStart-term.Start:] }

// notIn explains why h is in none of names. It mentions a near miss, such as a misspelt group, if there is one.
func (e *explainer) notIn(h inventory.HostID, p *flow.Play, names []string) string {
	text := "not in " + diag.List(names)
	if len(names) > 1 {
		text = "in none of " + diag.List(names)
	}
	for _, term := range p.Terms {
		if !slices.Contains(names, withoutOperator(term)) {
			continue
		}
		_, now := p.Group(term.Name)
		_, atEnd := e.run.Group(term.Name)
		switch f := e.mismatch(term); {
		case now.Level(h) >= flow.Possible && term.Subscript == nil:
			return fmt.Sprintf("in group %s, but the pattern selects the host of that name instead", term.Name)
		case now.Level(h) >= flow.Possible:
			return fmt.Sprintf("in %s, but not at %s", term.Name, withoutOperator(term)[len(term.Name):])
		case atEnd.Level(h) >= flow.Possible:
			return fmt.Sprintf("joins %s only later", term.Name)
		case f != nil && e.isIn(h, f.Name, f.Suggestion):
			return fmt.Sprintf("%s: %q should be %q", text, f.Name, f.Suggestion)
		}
	}
	return text
}

func (e *explainer) isIn(h inventory.HostID, groups ...string) bool {
	return slices.ContainsFunc(groups, func(group string) bool {
		_, hosts := e.run.Group(group)
		return hosts.Sure.Has(h)
	})
}
