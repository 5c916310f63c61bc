package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// probeLoop searches the scope's task once for each item that its loop surely has.
func (s scope) probeLoop() {
	t := &taskProbe{scope: s, loopReads: s.reads()}
	defer func(outer *trace) { s.trace = outer }(s.trace)
	loop := s.step.Task.Loop
	if t.restart(); loop == nil {
		t.probeItem()
		return
	}
	if t.hasWrongCollection() {
		return
	}
	var list itemList
	if list.collect(s, loop); s.jinja.Steps <= 0 {
		s.exhaust()
	} else if len(list.items) > sampledItems {
		s.cutLoopShort()
	}
	if len(list.failed) > 0 {
		// Ansible forgives an undefined loop if the task is skipped. Whether first_found fails is up to its options.
		inputs := t.inputs()
		if t.scope = s.with(loop.Var, jinja.Unknown{}); loop.Plugin != "first_found" && t.passes() {
			if t.trace != nil {
				t.trace.read = inputs
			}
			t.inLoopItems = true
			t.recordIfFailed(list.failed[0])
			t.inLoopItems = false
		}
		return
	}
	t.loopReads = append(t.loopReads, s.reads()...)
	for i, item := range list.items[:min(len(list.items), sampledItems)] {
		s.spent += 1 + MaxSteps - s.jinja.Steps
		if t.scope = s.with(loop.Var, item); loop.IndexVar != "" && !list.incomplete {
			t.scope = t.with(loop.IndexVar, int64(i))
		}
		if s.spent > searchSteps {
			s.leaveOut(overSearchSteps)
			return
		}
		t.probeItem()
	}
}

// hasWrongCollection keeps the fault of a loop over the wrong type. Ansible stops at it before any condition.
func (t *taskProbe) hasWrongCollection() bool {
	t.restart()
	t.jinja.Steps = MaxSteps
	f := t.wrongCollection(t.step.Task.Loop)
	if f != nil {
		t.record(f)
	}
	return f != nil
}

func needsCollection(loop *playbook.Loop) bool { return loop.Plugin == "list" || loop.Plugin == "dict" }

// wrongCollection returns the fault of a loop over a value of the wrong type, or nil.
func (s scope) wrongCollection(loop *playbook.Loop) *fault {
	text := loop.Items.Text()
	if text == nil || !needsCollection(loop) || loop.Plugin == "list" && !loop.IsKeyword {
		return nil
	}
	v := s.jinja.Shallow(s.template(text))
	items, isList := v.([]any)
	if loop.Plugin == "list" {
		if isList || typeWords(v) == "" {
			return nil
		}
		return &fault{faultKey: faultKey{kind: NotAList, text: text}, subject: v}
	}
	if len(items) > 0 { // with_dict also takes a list of mappings.
		v = s.jinja.Shallow(items[0])
	}
	if _, isMap := v.(*value.Map); isMap || typeWords(v) == "" {
		return nil
	}
	if isList {
		v = items
	}
	return &fault{faultKey: faultKey{kind: NotAMapping, text: text}, subject: v}
}

// typeWords names the type of a value that is not a list, or returns "" if it is not known.
func typeWords(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case int64, float64:
		return "a number"
	case string:
		return "text"
	case *value.Map:
		return "a mapping"
	}
	return ""
}
