package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// candidatesIn returns the steps of a play that may fail, in order.
func (s *suspects) candidatesIn(body *playbook.Body, handed handedDown) []candidate {
	s.mu.Lock()
	defer s.mu.Unlock()
	candidates, isKnown := s.bodies[body]
	if isKnown {
		return candidates
	}
	for i := 0; i < len(body.Steps); i++ {
		step := body.Steps[i]
		if step.OnDemand { // No host surely runs a handler or a rescue section.
			i = step.End - 1
			continue
		}
		if risks := s.stepRisks(step, handed[step]); risks != 0 {
			candidates = append(candidates, candidate{step: step, risks: risks, chain: loopChain(step)})
		}
	}
	s.bodies[body] = candidates
	return candidates
}

// loopScope holds what is known inside one sequence of loops and tasks with vars. A file that is included in the
// same way many times is thus analysed once.
type loopScope struct {
	items loopMarks
	tasks map[*playbook.Task]marks
	files map[*playbook.File]marks
	inner map[*playbook.Task]*loopScope
}

func newLoopScope(items loopMarks) *loopScope {
	return &loopScope{items, map[*playbook.Task]marks{}, map[*playbook.File]marks{}, map[*playbook.Task]*loopScope{}}
}

func (s *suspects) loopScopeAt(step *playbook.Step) *loopScope {
	if step == nil || !step.Looped {
		return s.outsideLoops
	}
	outer := s.loopScopeAt(step.Parent)
	if step.Task.Loop == nil && len(step.Task.Vars) == 0 {
		return outer
	}
	if outer.inner[step.Task] == nil {
		outer.inner[step.Task] = newLoopScope(s.loopMarksAt(step))
	}
	return outer.inner[step.Task]
}

// stepRisks returns the ways in which a step may fail, given the conditions that are handed down to it.
func (s *suspects) stepRisks(step *playbook.Step, handed []*playbook.Text) marks {
	switch {
	case step.IgnoresErrors || step.Choice != nil:
		return 0
	case s.picksAll && s.checksFacts:
		return allRisks
	case s.picksAll:
		return allRisks &^ riskFacts
	}
	in := s.loopScopeAt(step)
	risks, isKnown := in.tasks[step.Task]
	if !isKnown {
		risks = s.taskRisks(step.Task, in.items)
		in.tasks[step.Task] = risks
	}
	risks |= s.conditionRisks(handed, in.items)
	for _, file := range step.Templates {
		risks |= s.fileRisks(file, in)
	}
	if step.Task.Stops() && s.checkMarks(step)&s.decisive != 0 {
		risks |= riskCheck
	}
	return risks
}

// checkMarks returns the marks of all that decides whether a fail or an assert stops a host.
func (s *suspects) checkMarks(step *playbook.Step) marks {
	read := s.marksOf(nil, step.Task.That...)
	if slices.ContainsFunc(step.Task.That, readsByName) || slices.ContainsFunc(step.Task.When, readsByName) {
		return fromAnyName
	}
	for ; step != nil; step = step.Parent {
		if read |= s.marksOf(nil, step.Task.When...); step.Task.Loop != nil && step.Task.Loop.Items != nil {
			read |= s.marksOf(nil, step.Task.Loop.Items.Texts...)
		}
	}
	return read
}

func (s *suspects) fileRisks(file *playbook.File, in *loopScope) marks {
	risks, isKnown := in.files[file]
	if !isKnown && file.Template != nil {
		risks = s.risksOf(in.items, file.Template)
		in.files[file] = risks
	}
	return risks
}

func (s *suspects) taskRisks(task *playbook.Task, items loopMarks) marks {
	risks := s.risksOf(items, task.Texts...) | s.conditionRisks(task.When, items) | s.conditionRisks(task.That, items)
	if loop := task.Loop; loop != nil && loop.Items != nil {
		risks |= s.risksOf(items, loop.Items.Texts...)
		if text := loop.Items.Text(); text != nil && needsCollection(loop) && s.marksOf(items, text)&fromUser != 0 {
			risks |= riskLoop
		}
	}
	return risks
}

func (s *suspects) conditionRisks(conditions []*playbook.Text, items loopMarks) marks {
	risks := s.risksOf(items, conditions...)
	if slices.ContainsFunc(conditions, func(text *playbook.Text) bool { return s.mayGetText(text.Expr, items) }) {
		risks |= riskCondition
	}
	return risks
}

// loopMarksAt returns the marks that the loops around a step give, or nil if they do not depend on the user.
func (s *suspects) loopMarksAt(step *playbook.Step) loopMarks {
	var read marks
	for outer := step; outer != nil && outer.Looped; outer = outer.Parent {
		if loop := outer.Task.Loop; loop != nil && loop.Items != nil {
			read |= s.marksOf(nil, loop.Items.Texts...) | s.risksOf(nil, loop.Items.Texts...)
		}
	}
	if read&^(fromHost|fromAnyName) == 0 {
		return nil
	}
	items := loopMarks{}
	for outer := step; outer != nil && outer.Looped; outer = outer.Parent {
		for name, variable := range outer.Task.Vars { // The loop's own variable is among them, with no data.
			if variable.Data == nil || len(variable.Data.Texts) > 0 {
				items[name] = read
			}
		}
	}
	for outer := step; outer != nil && outer.Looped; outer = outer.Parent {
		for name, variable := range outer.Task.Vars {
			if variable.Data != nil && len(variable.Data.Texts) > 0 {
				items[name] |= s.risksOf(items, variable.Data.Texts...)
			}
		}
	}
	return items
}

// conditionsAround returns the conditions of a step and of the steps around it, innermost first.
func conditionsAround(step *playbook.Step) []*playbook.Text {
	var texts []*playbook.Text
	for ; step != nil; step = step.Parent {
		texts = append(texts, step.Task.When...)
	}
	return texts
}
