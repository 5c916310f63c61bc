package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// passes reports whether the task's conditions surely hold, and keeps their faults.
func (t *taskProbe) passes() bool {
	own := t.play.handedDown.conditions(t.step)
	conditions := own
	if t.probe.confirms && t.step.Task.Stops() { // A value that only leads to the check may be to blame, too.
		conditions = lists.Unique(slices.Concat(own, conditionsAround(t.step)))
	}
	for _, text := range conditions {
		if t.truthOf(text, slices.Contains(own, text)) != jinja.True {
			return false
		}
		t.guardReads = append(t.guardReads, t.reads()...)
	}
	t.restart()
	return true
}

// truthOf evaluates a condition. If it is the task's own, it keeps its faults.
func (t *taskProbe) truthOf(text *playbook.Text, isOwn bool) jinja.Truth {
	if isOwn && t.probe.risks&riskCondition != 0 && text.Expr != nil && text.Template == nil {
		t.probeOperands(text, text.Expr, true)
	}
	t.restart()
	result := t.condition(text)
	if truth, ok := result.(jinja.Truth); ok {
		return truth
	}
	if isOwn {
		t.recordIfFailed(result)
	}
	return jinja.Maybe
}

// probeOperands looks for text among the operands of a condition that are surely evaluated.
// isResult is set if the value of x would be that of the whole condition.
func (t *taskProbe) probeOperands(text *playbook.Text, x jinja.Expr, isResult bool) {
	if not, ok := x.(*jinja.Unary); ok && not.Op == "not" {
		t.probeOperands(text, not.X, false)
		return
	}
	if logic, ok := x.(*jinja.Binary); ok && (logic.Op == "and" || logic.Op == "or") {
		left, decisive := t.partTruth(text, logic.X), jinja.TruthOf(logic.Op == "or")
		if t.probeOperands(text, logic.X, isResult && left == decisive); left == decisive.Not() {
			t.probeOperands(text, logic.Y, isResult)
		}
		return
	}
	t.restart()
	defer t.setTextOnly(t.setTextOnly(false))
	operand, isText := t.partValue(text, x).(string)
	switch {
	case isText && isResult && !t.play.run.Inventory.Config.TruthyConditions:
		t.record(&fault{faultKey: faultKey{TextResult, text, x}, subject: operand})
	case isText && spelledBoolean(operand) == jinja.False:
		t.record(&fault{faultKey: faultKey{TextTakenAsTrue, text, x}, subject: operand})
	}
}

// spelledBoolean returns the boolean that text spells, or Maybe.
func spelledBoolean(text string) jinja.Truth {
	if len(text) <= len("false") {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return jinja.True
		case "false", "no", "off", "0":
			return jinja.False
		}
	}
	return jinja.Maybe
}

// partTruth returns the truth of a part of a condition.
func (s scope) partTruth(text *playbook.Text, x jinja.Expr) jinja.Truth {
	result := s.render(text, func(s scope) any {
		truth, _ := s.jinja.Condition(x, s)
		return truth
	})
	if truth, ok := result.(jinja.Truth); ok {
		return truth
	}
	return jinja.Maybe
}

// probeAssert keeps each condition of an assert that is false, so that one check finds all of them.
func (t *taskProbe) probeAssert() {
	hasFailed := false
	for _, text := range t.step.Task.That {
		faults := len(t.probe.faults)
		truth := t.truthOf(text, true)
		if hasFailed { // Ansible does not get here, and the earlier condition may be this one's guard.
			t.probe.faults = t.probe.faults[:faults]
		}
		if truth == jinja.False {
			t.recordCheck(text, []*playbook.Text{text}, jinja.False)
		}
		hasFailed = hasFailed || truth != jinja.True
	}
}

// probeFail keeps a fail that the host has reached. The innermost conditions are what it checks.
func (t *taskProbe) probeFail() {
	for step := t.step; step != nil; step = step.Parent {
		if len(step.Task.When) > 0 {
			t.recordCheck(step.Task.When[0], step.Task.When, jinja.True)
			return
		}
	}
}

// recordCheck keeps a FailedCheck whose conditions all have the given outcome.
func (t *taskProbe) recordCheck(at *playbook.Text, conditions []*playbook.Text, outcome jinja.Truth) {
	f := &fault{faultKey: faultKey{kind: FailedCheck, text: at}}
	for _, text := range conditions {
		if !t.probe.confirms {
			break
		}
		for _, clause := range t.decidingClauses(text, text.Expr, outcome) {
			t.restart()
			t.partTruth(text, clause)
			t.trace.read = t.inputs()
			f.clauses, f.inputs = append(f.clauses, t.trace), append(f.inputs, t.trace.read...)
			t.restart()
			if in, ok := clause.(*jinja.Binary); ok && f.key == nil && (in.Op == "in" || in.Op == "not in") {
				f.key, f.subject = t.missingChoice(text, in)
			}
		}
	}
	t.restart()
	t.record(f)
}

// missingChoice returns the operands of "key in choices" if it is false, and otherwise nil.
func (s scope) missingChoice(text *playbook.Text, in *jinja.Binary) (key, choices any) {
	if s.partTruth(text, in) != jinja.TruthOf(in.Op == "not in") {
		return nil, nil
	}
	return s.partValue(text, in.X), s.partValue(text, in.Y)
}

// partValue returns the value of a part of a condition, with its items unforced.
func (s scope) partValue(text *playbook.Text, x jinja.Expr) any {
	return s.render(text, func(s scope) any { return s.jinja.Shallow(s.jinja.Expr(x, s)) })
}

// decidingClauses returns the operands of and, or and not that give x its outcome.
func (s scope) decidingClauses(text *playbook.Text, x jinja.Expr, outcome jinja.Truth) []jinja.Expr {
	if not, ok := x.(*jinja.Unary); ok && not.Op == "not" {
		return s.decidingClauses(text, not.X, outcome.Not())
	}
	logic, ok := x.(*jinja.Binary)
	switch {
	case !ok || logic.Op != "and" && logic.Op != "or":
		return []jinja.Expr{x}
	case outcome != jinja.TruthOf(logic.Op == "or"):
		return append(s.decidingClauses(text, logic.X, outcome), s.decidingClauses(text, logic.Y, outcome)...)
	case s.partTruth(text, logic.X) == outcome:
		return s.decidingClauses(text, logic.X, outcome)
	}
	return s.decidingClauses(text, logic.Y, outcome)
}
