package plan

import (
	"context"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// Survey holds the results of --host for all the hosts of a run.
type Survey struct {
	Run *flow.Run
	// Plays has one entry for each play of the run.
	Plays []SurveyedPlay
	Joins []SharedMembership
}

// SurveyedPlay is a play with its verdict on every host.
type SurveyedPlay struct {
	Play
	// Outcome is one line that lists the play's hosts, or explains why it has none.
	Outcome  string
	Verdicts []SharedVerdict
}

// SharedVerdict is a verdict, and all the hosts for which it holds.
type SharedVerdict struct {
	Verdict
	Hosts flow.Hosts
}

// SharedMembership is a Membership that several hosts gain during the run. Some of them may already be in the group.
type SharedMembership struct {
	Membership
	Hosts flow.Hosts
}

// SurveyRun explains one of r's runs. It computes one verdict for each class of hosts that a play treats alike.
func SurveyRun(ctx context.Context, r Request, run *flow.Run) *Survey {
	e := newExplainer(ctx, r, run)
	var everyone flow.Hosts
	for h := range e.Inventory.HostCount() + len(run.AddedHosts()) {
		everyone.Add(inventory.HostID(h))
	}
	survey := &Survey{Run: run, Joins: e.sharedMemberships(everyone)}
	for i, p := range run.Plays {
		play := e.play(ctx, i)
		verdicts := e.sharedVerdicts(everyone, p, e.unlimited.Plays[i])
		survey.Plays = append(survey.Plays, SurveyedPlay{play, play.outcome(), verdicts})
	}
	return survey
}

// sharedVerdicts splits the hosts by every set that verdict looks at.
func (e *explainer) sharedVerdicts(everyone flow.Hosts, p, unlimited *flow.Play) []SharedVerdict {
	classes := hostClasses{everyone}.split(p.Hosts, unlimited.Hosts)
	for _, term := range p.Terms {
		_, now := p.Group(term.Name)
		_, atEnd := e.run.Group(term.Name)
		classes = classes.split(term.Hosts, now, atEnd)
		if f := e.mismatch(term); f != nil {
			_, one := e.run.Group(f.Name)
			_, other := e.run.Group(f.Suggestion)
			classes = classes.split(one, other)
		}
	}
	var shared []SharedVerdict
	at := map[Verdict]int{}
	classes.each(func(h inventory.HostID, class flow.Hosts) {
		verdict := e.verdict(h, p, unlimited)
		if i, ok := at[verdict]; ok {
			shared[i].Hosts = shared[i].Hosts.Or(class)
		} else {
			at[verdict], shared = len(shared), append(shared, SharedVerdict{verdict, class})
		}
	})
	return shared
}

func (e *explainer) sharedMemberships(everyone flow.Hosts) []SharedMembership {
	classes := hostClasses{everyone}
	for _, join := range e.run.Joins {
		classes = classes.split(join.Hosts)
	}
	var shared []SharedMembership
	at := map[Membership]int{}
	classes.each(func(h inventory.HostID, class flow.Hosts) {
		for _, m := range e.joined(h, nil) {
			if i, ok := at[m]; ok {
				shared[i].Hosts = shared[i].Hosts.Or(class)
			} else {
				at[m], shared = len(shared), append(shared, SharedMembership{m, class})
			}
		}
	})
	return shared
}

// hostClasses are disjoint sets of hosts.
type hostClasses []flow.Hosts

// split divides the classes so that all the hosts of a class have the same level in each of reaches.
func (classes hostClasses) split(reaches ...flow.Reach) hostClasses {
	for _, reach := range reaches {
		for _, set := range []flow.Hosts{reach.Sure, reach.Possible} {
			for i, class := range classes {
				if !class.Overlaps(set) {
					continue
				}
				if outside := class.Without(set); !outside.Empty() {
					classes[i] = class.And(set)
					classes = append(classes, outside)
				}
			}
		}
	}
	return classes
}

// each calls visit for every class, with one of its hosts.
func (classes hostClasses) each(visit func(inventory.HostID, flow.Hosts)) {
	for _, class := range classes {
		for h := range class.All() {
			visit(h, class)
			break
		}
	}
}
