package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// probe turns an evaluation into a search for the faults of some tasks.
type probe struct {
	// candidate is the task that is being evaluated.
	*candidate
	suspects *suspects
	// confirms is set for the slower evaluation that follows a hit, which records what each fault has read.
	confirms bool
	// without is a variable that is evaluated as if the inventory and -e did not give it.
	without string

	faults []*fault
}

// fault is one thing that goes wrong in a task.
type fault struct {
	faultKey
	in *candidate
	// name is the unset variable or the missing fact, and host the owner of the fact.
	name, host string
	// subject and key are the operands of a MissingKey, or of "in" in a FailedCheck.
	// For other faults subject is the value that is wrong.
	subject, key any

	// inputs are the definitions that the failing expression reads. all adds those of its conditions and loops.
	inputs, all []Definition
	// clauses are the traces of the parts of a FailedCheck that decide it.
	clauses []*trace
}

// faultKey identifies a fault across evaluations of one task.
type faultKey struct {
	kind ValueFault
	text *playbook.Text
	// node is nil if the fault is in the whole text, and text is nil if it is in the whole task.
	node jinja.Node
}

// findFaults evaluates some tasks for e's class of hosts, and returns each fault of each task once.
func (e *evaluation) findFaults(p probe, candidates []candidate) []*fault {
	e.probe, e.jinja.Explain = &p, e.explain
	s := e.scopeAt(nil)
	if p.confirms {
		s.trace = new(trace)
	}
	s.probeAll(candidates, 0)
	return p.faults
}

// probeAll searches candidates whose loop chains are the same up to depth. It evaluates each loop once for all of them.
func (s scope) probeAll(candidates []candidate, depth int) {
	for n := 0; len(candidates) > 0; candidates = candidates[n:] {
		n = sharingLoop(candidates, depth)
		c, inner := &candidates[0], candidates[:n]
		s.probe.candidate = c
		if depth < len(c.chain)-1 {
			s.enter(c.chain[depth:depth+1], Sure, func(s scope, level Level) {
				if level == Sure {
					s.probeAll(inner, depth+1)
				}
			})
		} else if s.step = c.step; s.host.in(c.hosts) && s.conditions(s.play.retested(c.step), Sure) == Sure {
			s.probeLoop()
		}
	}
}

// explain gives the cause for a fault that the evaluator meets.
func (e *evaluation) explain(f jinja.Fault) any {
	kind := MissingKey
	if f.Kind == jinja.BadVersion {
		kind = BadVersion
	}
	return &fault{faultKey: faultKey{kind, e.currentText(), f.At}, subject: f.Subject, key: f.Key}
}

func (e *evaluation) currentText() *playbook.Text {
	if len(e.rendering) == 0 {
		return nil
	}
	return e.rendering[len(e.rendering)-1].text
}

// unsetCause returns the cause for a variable that is not set, or nil if the operator may still pass it.
func (e *evaluation) unsetCause(name string) any {
	if e.probe == nil || e.probe.suspects.seeds[name]&riskUnset == 0 || name == e.probe.without {
		return nil
	}
	return &fault{faultKey: faultKey{kind: UnsetVariable, text: e.currentText()}, name: name}
}

// ignoresUser reports whether the evaluation leaves out what the inventory and -e say of a variable.
func (e *evaluation) ignoresUser(name string) bool { return e.probe != nil && e.probe.without == name }

// reads returns the definitions that have been read so far, if the scope records them.
func (s scope) reads() []Definition {
	if s.trace == nil {
		return nil
	}
	return slices.Clip(s.trace.read)
}

// taskProbe is the search of one task for one item of its loop.
type taskProbe struct {
	scope
	// loopReads are the definitions that the loops have read, and guardReads those of the conditions so far.
	loopReads, guardReads []Definition
	// earlierItemReads is the count of itemReads when the current expression began.
	earlierItemReads int
}

// record keeps a fault of the expression that the scope has just evaluated.
func (t *taskProbe) record(f *fault) {
	f.in = t.probe.candidate
	if slices.ContainsFunc(t.probe.faults, func(other *fault) bool { return other.in == f.in && other.faultKey == f.faultKey }) {
		return
	}
	f.inputs = append(f.inputs, t.inputs()...)
	f.all = slices.Concat(f.inputs, t.guardReads, t.loopReads)
	t.probe.faults = append(t.probe.faults, f)
}

// inputs returns what the current expression has read, itself or through the item of a loop.
func (t *taskProbe) inputs() []Definition {
	if t.itemReads > t.earlierItemReads {
		return slices.Concat(t.loopReads, t.reads())
	}
	return t.reads()
}

// recordIfFailed reports whether a result is undefined, and keeps its fault if it has one.
func (t *taskProbe) recordIfFailed(result any) bool {
	undefined, failed := result.(jinja.Undefined)
	if f, ok := undefined.Cause.(*fault); ok {
		t.record(f)
	}
	return failed
}

// restart begins a new trace, so that the next expression is blamed only for what it reads itself.
func (t *taskProbe) restart() {
	if t.earlierItemReads = t.itemReads; t.trace != nil {
		t.trace = new(trace)
	}
}

// probeLoop searches the scope's task once for each item that its loop surely has.
func (s scope) probeLoop() {
	t := &taskProbe{scope: s, loopReads: s.reads()}
	defer func(outer *trace) { s.trace = outer }(s.trace)
	loop := s.step.Task.Loop
	if t.restart(); loop == nil {
		t.probeItem()
		return
	}
	s.jinja.Steps = MaxSteps
	if f := s.wrongCollection(loop); f != nil { // Ansible stops at this even if the task would be skipped.
		t.record(f)
		return
	}
	var list itemList
	list.collect(s, loop)
	if len(list.failed) > 0 {
		// Ansible forgives an undefined loop if the task is skipped. Whether first_found fails is up to its options.
		inputs := t.inputs()
		if t.scope = s.with(loop.Var, jinja.Unknown{}); loop.Plugin != "first_found" && t.passes() {
			if t.trace != nil {
				t.trace.read = inputs
			}
			t.recordIfFailed(list.failed[0])
		}
		return
	}
	t.loopReads = append(t.loopReads, s.reads()...)
	for i, item := range list.items[:min(len(list.items), sampledItems)] {
		s.spent += 1 + MaxSteps - s.jinja.Steps
		if t.scope = s.with(loop.Var, item); loop.IndexVar != "" && !list.incomplete {
			t.scope = t.with(loop.IndexVar, int64(i))
		}
		if s.spent <= maxLoopSteps {
			t.probeItem()
		}
	}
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

func (t *taskProbe) probeItem() {
	task := t.step.Task
	t.jinja.Steps, t.jinja.Risks, t.guardReads = MaxSteps, nil, nil
	if t.step.End == t.step.Index+1 && !task.Executes() && task.Kind != playbook.Meta {
		return // Nothing inherits the conditions of an empty block or role.
	}
	if !t.passes() || !task.Executes() {
		return
	}
	if t.probe.risks&renderRisks != 0 {
		t.probeTexts()
	}
	switch task.Module {
	case "assert":
		t.probeAssert()
	case "fail":
		t.probeFail()
	}
}

// passes reports whether the task's conditions surely hold, and keeps their faults.
func (t *taskProbe) passes() bool {
	conditions := t.step.Task.When
	if t.probe.confirms && t.step.Task.Stops() { // A value that only leads to the check may be to blame, too.
		conditions = conditionsAround(t.step)
	}
	for _, text := range conditions {
		if t.truthOf(text, slices.Contains(t.step.Task.When, text)) != jinja.True {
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
	case isText && isResult && !t.jinja.Release.TakesTruthyConditions():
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

// probeTexts renders the task's arguments and its template, up to the first that fails.
func (t *taskProbe) probeTexts() {
	texts := t.step.Task.Texts
	if t.step.Task.Kind == playbook.Template {
		if files, level := t.templateFiles(Sure); level == Sure && len(files) == 1 && files[0] != nil && files[0].Template != nil {
			texts = append(slices.Clip(texts), files[0].Template)
		}
	}
	defer t.setTextOnly(t.setTextOnly(t.probe.risks&riskKeyPerHost == 0))
	for _, text := range texts {
		t.restart()
		t.recordIfFailed(t.jinja.Force(t.template(text)))
	}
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
