package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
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
	// unknown is a variable whose value is taken as not known.
	unknown string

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
	for len(candidates) > 0 {
		n := sharingLoop(candidates, depth)
		c, inner := &candidates[0], candidates[:n]
		s.probe.candidate, candidates = c, candidates[n:]
		if depth < len(c.chain)-1 {
			s.enter(c.chain[depth:depth+1], Sure, func(s scope, level Level) {
				if level == Sure {
					s.probeAll(inner, depth+1)
				}
			})
		} else if s.step = c.step; s.host.in(c.hosts) && s.conditions(s.play.retested(c.step), Sure) == Sure {
			s.probeLoop()
		} else if s.host.in(c.queued) {
			(&taskProbe{scope: s}).hasWrongCollection()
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
	isSame := func(other *fault) bool { return other.in == f.in && other.faultKey == f.faultKey }
	if slices.ContainsFunc(t.probe.faults, isSame) {
		return
	}
	if f.kind == MissingKey && !t.mayReadItem(f) {
		f.inputs = t.reads() // The loop is not to blame just because the same text prints its item.
	} else {
		f.inputs = append(f.inputs, t.inputs()...)
	}
	f.all = slices.Concat(f.inputs, t.guardReads, t.loopReads)
	t.probe.faults = append(t.probe.faults, f)
}

// mayReadItem reports whether the lookup of a fault may depend on the item of a loop.
func (t *taskProbe) mayReadItem(f *fault) bool {
	found := f.text == nil || strings.Contains(f.text.Source, "{%") // A template may give the item another name.
	jinja.Walk(f.node, func(n jinja.Node) bool {
		if name, ok := n.(*jinja.Name); ok {
			for step := t.step; step != nil; step = step.Parent {
				found = found || step.Task.Vars[name.Name] != nil
			}
		}
		return !found
	})
	return found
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
	if f, ok := undefined.Cause.(*fault); ok && (f.kind == BadVersion || !t.forgivesUndefined()) {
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

func (t *taskProbe) probeItem() {
	task := t.step.Task
	t.jinja.Steps, t.jinja.Risks, t.guardReads = MaxSteps, nil, nil
	defer func() {
		if t.jinja.Steps <= 0 {
			t.exhaust()
		}
	}()
	if t.step.End == t.step.Index+1 && !task.Executes() && task.Kind != playbook.Meta {
		return // Nothing inherits the conditions of an empty block or role.
	}
	if !t.passes() || !task.Executes() {
		return
	}
	if t.probe.risks&renderRisks != 0 {
		t.probeTexts()
	}
	if task.HasFailedWhen {
		return
	}
	switch task.Module {
	case "assert":
		t.probeAssert()
	case "fail":
		t.probeFail()
	}
}

// textSteps limits the rendering of one argument or template. Only one that goes through hundreds of hosts needs more.
const textSteps = 15_000

// probeTexts renders the task's arguments and its template, up to the first that fails.
func (t *taskProbe) probeTexts() {
	texts := t.step.Task.Texts
	if t.step.Task.Kind == playbook.Template {
		files, level := t.templateFiles(Sure)
		if level == Sure && len(files) == 1 && files[0] != nil && files[0].Template != nil {
			texts = append(slices.Clip(texts), files[0].Template)
		}
	}
	defer t.setTextOnly(t.setTextOnly(t.probe.risks&riskKeyPerHost == 0))
	for _, text := range texts {
		t.restart()
		withheld := max(t.jinja.Steps-textSteps, 0)
		t.jinja.Steps -= withheld
		if t.recordIfFailed(t.failure(text)); t.jinja.Steps <= 0 {
			t.leaveOut(overTextSteps)
		}
		t.jinja.Steps += withheld
	}
}
