package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

const (
	// MaxSteps limits the evaluation of one task, for one class of hosts and one item of its loop.
	MaxSteps = 100_000
	// maxLoopSteps limits it over all items, those of the loops around it too.
	maxLoopSteps = 20 * MaxSteps
	// maxNesting limits a chain of variables that read each other.
	maxNesting = 100
)

// evaluation evaluates one task for one class of hosts.
//
// It makes up to two passes. The first takes variables as they are. The second treats each switch as unknown.
// A switch is a condition that reads variables and no groups. What only the second pass reaches is Dormant.
type evaluation struct {
	jinja          jinja.Evaluator
	play           *Play
	class          *class
	variesSwitches bool
	// forgiven is set when the run goes on after a failure.
	forgiven bool
	// inLoopItems is set while the failures of a loop's items are recorded.
	inLoopItems bool
	// variableReads and groupReads count reads, to distinguish a switch from a test of the groups.
	variableReads, groupReads int
	// itemReads counts the reads of a loop's variables.
	itemReads int
	sawSwitch bool
	// spent counts steps towards maxLoopSteps.
	spent int
	// rendering are the texts being rendered, outermost first, each in its scope.
	rendering []scope
	// absences, if set, gathers the groups that are found missing or empty.
	absences *[]missing
	// ignoredGroup is a group that is treated as unknown, to see whether it decides a condition.
	ignoredGroup string
	// trace is nil unless someone asks what was read.
	trace *trace
	// probe is set while a task is searched for the faults that values cause.
	probe *probe
	// rendered caches values within one pass.
	rendered map[*playbook.Text]*rendered
	// effects wait until the members of the class are known.
	effects []func(members Hosts)
}

// missing is the cause of an undefined lookup.
type missing struct {
	group    string
	text     *playbook.Text
	at       jinja.Node
	minHosts int
	// stop is the fail or assert that the group triggers, if no lookup fails.
	stop *playbook.Task
}

func (m *missing) span() source.Span {
	if use := m.text.UseAt(m.at, m.group); use != nil {
		return use.Span
	}
	return m.text.Span() // groups was handed on from this text to the one that reads it.
}

func (p *Play) newEvaluation(c *class) *evaluation {
	e := &evaluation{play: p, class: c}
	e.jinja = jinja.Evaluator{Steps: MaxSteps, Judge: e.judge, Plugin: e.plugin, Include: e.include}
	e.jinja.LookupEnv, e.jinja.Overrides = p.run.LookupEnv, p.run.follower.plugins().Overrides
	config := p.run.Inventory.Config
	e.jinja.Release, e.jinja.Native = config.Release, config.Jinja2Native
	return e
}

// forClasses calls visit once or twice for each class of hosts, with the highest level that it may conclude.
// There is a second pass only if lowest is Dormant.
func (p *Play) forClasses(hosts Reach, lowest Level, visit func(*evaluation, Level)) {
	var done Hosts
	for h := range hosts.at(lowest).All() {
		if done.Has(h) {
			continue
		}
		e := p.newEvaluation(&class{host: h, alone: p.run.follower.uncached})
		level := e.class.level(hosts)
		if level > Dormant {
			visit(e, level)
		}
		if lowest == Dormant && (level == Dormant || e.sawSwitch) {
			e.variesSwitches, e.jinja.Steps, e.rendered = true, MaxSteps, nil
			visit(e, Dormant)
		}
		members := e.class.members(hosts.Dormant)
		done.AddAll(members)
		for _, effect := range e.effects {
			effect(members)
		}
	}
}

func (e *evaluation) judge(evaluate func() jinja.Truth) jinja.Truth {
	variables, groups := e.variableReads, e.groupReads
	wasTextOnly := e.setTextOnly(false)
	truth := evaluate()
	e.setTextOnly(wasTextOnly)
	if truth == jinja.Maybe || e.groupReads > groups || e.variableReads == variables {
		return truth
	}
	e.sawSwitch = true
	if e.variesSwitches {
		return jinja.Maybe
	}
	return truth
}

// setTextOnly says whether what is read from now on may go without telling hosts apart, and returns the former answer.
func (e *evaluation) setTextOnly(textOnly bool) (was bool) {
	if e.class != nil {
		was, e.class.textOnly = e.class.textOnly, textOnly
	}
	return was
}

// floor is the lowest level that counts as "may be" in this pass.
func (e *evaluation) floor() Level {
	if e.variesSwitches {
		return Dormant
	}
	return Possible
}

// truth turns a level into the answer that this pass gives.
func (e *evaluation) truth(level Level) jinja.Truth {
	e.sawSwitch = e.sawSwitch || level == Dormant
	switch {
	case level == Sure:
		return jinja.True
	case level >= e.floor():
		return jinja.Maybe
	}
	return jinja.False
}

// recordFailures records the lookups that failed on the way to a result, and reports whether the result is such a
// failure.
func (e *evaluation) recordFailures(result any, level Level) bool {
	for _, risk := range e.jinja.Risks {
		e.fail(risk, min(level, Possible))
	}
	e.jinja.Risks = e.jinja.Risks[:0]
	undefined, ok := result.(jinja.Undefined)
	return ok && e.fail(undefined, level)
}

func (e *evaluation) fail(undefined jinja.Undefined, level Level) bool {
	cause, ok := undefined.Cause.(*missing)
	if ok && level > Never {
		isMade := func(use *playbook.Use) bool { return use.Name == cause.group || use.Name == "" }
		if e.forgiven || e.forgivesUndefined() ||
			slices.ContainsFunc(e.play.run.follower.agenda(e.play.Body).madeByHandlers, isMade) {
			level = min(level, Possible)
		}
		e.play.run.fail(cause, level)
	}
	return ok
}

// forgivesUndefined reports whether the settings let a template or a condition read something undefined.
func (e *evaluation) forgivesUndefined() bool {
	return e.play.run.Inventory.Config.ForgivesUndefined && !e.inLoopItems
}

// render evaluates a text in its scope, unless it is already being rendered.
func (s scope) render(text *playbook.Text, evaluate func(scope) any) any {
	if len(s.rendering) >= maxNesting {
		return jinja.Unknown{}
	}
	for _, outer := range s.rendering {
		if outer.text == text && outer.step == s.step { // A fact may read what the same task set when it ran before.
			return jinja.Unknown{}
		}
	}
	s.text = text
	s.rendering = append(s.rendering, s)
	result := evaluate(s)
	s.rendering = s.rendering[:len(s.rendering)-1]
	return result
}

// template returns the value of a text, which may be lazy.
func (s scope) template(text *playbook.Text) any {
	if text.Template == nil {
		return jinja.Unknown{}
	}
	return s.render(text, func(s scope) any {
		result := s.jinja.Template(text.Template, s)
		if nested, ok := result.(deferred); ok { // Forcing it here lets render detect a cycle.
			return nested.Force()
		}
		return result
	})
}

// failure returns the jinja.Undefined on which a text fails. Any other result means that it is not known to fail.
func (s scope) failure(text *playbook.Text) any {
	if text.Template == nil {
		return nil
	}
	isThorough := s.probe != nil || s.play.run.follower.uncached
	return s.render(text, func(s scope) any { return s.jinja.Failure(text.Template, s, isThorough) })
}

// condition returns a text's jinja.Truth, or the jinja.Undefined on which it fails.
func (s scope) condition(text *playbook.Text) any {
	if text.Expr == nil || s.jinja.Release.RefusesBareInlineIf() && isBareInlineIf(text) {
		return jinja.Unknown{}
	}
	return s.render(text, func(s scope) any {
		if text.Template != nil { // Ansible evaluates the text that a template gives as the condition.
			if inner, isText := s.jinja.Shallow(s.jinja.Expr(text.Expr, s)).(string); isText && inner != "" {
				return jinja.Maybe
			}
		}
		truth, failed := s.jinja.Condition(text.Expr, s)
		if failed != nil {
			return *failed
		}
		return truth
	})
}

func isBareInlineIf(condition *playbook.Text) bool {
	_, isInlineIf := condition.Expr.(*jinja.Cond)
	start, _ := condition.Expr.Pos()
	return isInlineIf && start == 0
}

// conditions lowers level by each condition in turn. Like Task._resolve_conditional, it stops at the first that is
// false.
func (s scope) conditions(texts []*playbook.Text, level Level) Level {
	for _, text := range texts {
		if level == Never {
			break
		}
		result := s.condition(text)
		truth, ok := result.(jinja.Truth)
		if s.recordFailures(result, level) {
			return Never
		}
		if !ok {
			truth = jinja.Maybe
		}
		level = level.when(truth)
	}
	return level
}

// data returns a value whose templates are rendered when they are read.
// Where Templar.template renders a whole value at once, a lookup that fails in any part is the result.
func (s scope) data(d *playbook.Data) any {
	v := s.lazyData(d)
	if d == nil || len(d.Texts) == 0 || d.Text() != nil || !s.jinja.Release.RendersWholeValues() || !s.mayFail(d) {
		return v
	}
	variables, groups := s.variableReads, s.groupReads
	var failures []jinja.Undefined
	if s.jinja.EachCause(v, func(u jinja.Undefined) { failures = append(failures, u) }); failures != nil {
		s.jinja.Risks = append(s.jinja.Risks, failures[1:]...)
		return failures[0]
	}
	s.variableReads, s.groupReads = variables, groups // Only the part that is read counts.
	return v
}

func (s scope) lazyData(d *playbook.Data) any {
	if d == nil {
		return jinja.Unknown{}
	}
	var shared *scope
	return d.ValueIn(s.jinja.Release, func(part *playbook.Data) any {
		if shared == nil { // A plain value needs no copy of the scope.
			shared = new(s)
		}
		if text := part.Text(); text != nil {
			return deferred{shared, text, part}
		}
		return &collection{scope: shared, data: part}
	})
}

// collection is a list or a mapping with templates in it, which is built when it is first read.
type collection struct {
	scope *scope
	data  *playbook.Data
	built any
}

func (c *collection) Force() any {
	if c.built == nil {
		c.built = c.scope.lazyData(c.data)
	}
	return c.built
}

func (c *collection) MayFail() bool { return c.scope.mayFail(c.data) }

// deferred is a template that is rendered only if it is read.
type deferred struct {
	scope *scope
	text  *playbook.Text
	data  *playbook.Data
}

func (d deferred) Force() any { return d.scope.cachedTemplate(d.text) }

func (d deferred) MayFail() bool { return d.scope.mayFail(d.data) }

func (s scope) mayFail(d *playbook.Data) bool {
	if s.probe != nil && s.probe.confirms {
		return true
	}
	return s.play.run.follower.project.Index.DataNeeds(d).Overlaps(s.evaluation.play.unmetNeeds)
}

func (e *evaluation) plugin(name string) jinja.Plugin {
	answer := scope.matching
	switch {
	case len(e.rendering) == 0:
		return nil
	case name == "template":
		answer = scope.lookedUpTemplate
	case name == "varnames":
		answer = scope.variableNames
	case name != "inventory_hostnames":
		return nil
	}
	return func(args []any) any {
		var terms []string
		for _, arg := range args {
			if term, ok := arg.(string); ok {
				terms = append(terms, term)
			}
		}
		if len(terms) == 0 || len(terms) < len(args) {
			return jinja.Unknown{}
		}
		return answer(e.rendering[len(e.rendering)-1], terms)
	}
}

func (s scope) lookedUpTemplate(terms []string) any {
	if len(terms) > 1 {
		return jinja.Unknown{}
	}
	file := s.play.Body.LookedUpTemplate(s.step, terms[0])
	if file == nil || file.Template == nil {
		return jinja.Unknown{}
	}
	s.inLookup = true
	return s.template(file.Template)
}

func (e *evaluation) include(name string) (*jinja.Template, jinja.Scope) {
	s := e.rendering[len(e.rendering)-1]
	file := s.play.Body.IncludedTemplate(s.step, playbook.Inclusion{From: s.text, ByLookup: s.inLookup}, name)
	if file == nil || file.Template == nil {
		return nil, nil
	}
	s.text = file.Template
	return file.Template.Template, s
}
