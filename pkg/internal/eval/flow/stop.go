package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// stopConditions returns the conditions that may trigger a fail or an assert. It returns none
// if the run goes on after the task, or gets to it only through a handler or another failure.
func stopConditions(step *playbook.Step) []*playbook.Text {
	if !step.Task.Stops() || step.IgnoresErrors || step.Task.HasFailedWhen {
		return nil
	}
	var when []*playbook.Text
	for outer := step; outer != nil; outer = outer.Parent {
		if outer.OnDemand {
			return nil
		}
		when = append(when, outer.Task.When...)
	}
	if step.Task.Module == "assert" {
		return step.Task.That
	}
	return when
}

// checkStop finds the groups whose absence surely triggers a fail or an assert for the hosts that reach it.
func (p *Play) checkStop(step *playbook.Step) {
	conditions := lists.Keep(stopConditions(step), func(text *playbook.Text) bool {
		return !p.unmet(p.run.follower.project.Index.TestedGroups(text)).Empty()
	})
	stopsOn := jinja.TruthOf(step.Task.Module == "fail")
	p.executeFrom(Possible, step, func(s scope, level Level) {
		if s.conditions(p.handedDown.conditions(step), Sure) < Sure {
			return
		}
		for _, text := range conditions {
			for _, cause := range s.decidingGroups(text, stopsOn) {
				cause.stop = step.Task
				s.fail(jinja.Undefined{Cause: &cause}, level)
			}
		}
	})
}

// decidingGroups returns the missing or empty groups without which a condition might not come out as it surely does.
func (s scope) decidingGroups(text *playbook.Text, outcome jinja.Truth) []missing {
	risks := len(s.jinja.Risks)
	defer func() { s.jinja.Risks, s.ignoredGroup = s.jinja.Risks[:risks], "" }()
	hasOutcome := func() bool {
		truth, ok := s.condition(text).(jinja.Truth)
		return ok && truth == outcome
	}
	var absences []missing
	s.absences = &absences
	holds := hasOutcome()
	if s.absences = nil; !holds {
		return nil
	}
	return slices.DeleteFunc(absences, func(m missing) bool {
		s.ignoredGroup = m.group
		return hasOutcome()
	})
}

func (e *evaluation) isIgnored(group string) bool {
	return e.ignoredGroup != "" && e.ignoredGroup == group
}

func (e *evaluation) noteAbsence(m missing) {
	if e.absences != nil &&
		!slices.ContainsFunc(*e.absences, func(other missing) bool { return other.group == m.group }) {
		*e.absences = append(*e.absences, m)
	}
}
