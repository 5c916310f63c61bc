package jinja

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// caused returns v if it is an Undefined with a Cause.
func caused(v any) (Undefined, bool) {
	u, ok := v.(Undefined)
	return u, ok && u.Cause != nil
}

func isRaised(v any) bool {
	u, ok := v.(Undefined)
	return ok && u.raised
}

func raise(u Undefined) Undefined {
	u.raised = true
	return u
}

func isUnknown(v any) bool {
	_, ok := v.(Unknown)
	return ok
}

// keep stores in kept the failure to report: the first with a Cause, or else the first. Later failures with a Cause go
// to Risks.
func (e *Evaluator) keep(kept **Undefined, u Undefined) {
	switch first := *kept; {
	case first == nil || first.Cause == nil && u.Cause != nil:
		*kept = new(u)
	case u.Cause != nil:
		e.risk(u)
		first.raised = first.raised || u.raised
	case first.Cause == nil:
		first.raised = first.raised || u.raised
	}
}

func (e *Evaluator) risk(u Undefined) {
	if u.Cause != nil {
		u.raised = false
		e.Risks = append(e.Risks, u)
	}
}

// failureAmong returns the Undefined that an operation on values propagates, or nil.
func (e *Evaluator) failureAmong(values ...any) *Undefined {
	var kept *Undefined
	for _, v := range values {
		if u, ok := v.(Undefined); ok {
			e.keep(&kept, u)
		}
	}
	return kept
}

// eachFailure reports each Undefined in v, forcing only what may turn out to be one.
func (e *Evaluator) eachFailure(v any, found func(Undefined)) {
	if !e.enter() {
		return
	}
	defer e.leave()
	switch v := e.resolve(v).(type) {
	case Undefined:
		found(v)
	case *cell, tuple:
		e.eachFailure(v.(Lazy).Force(), found)
	case []any:
		for _, item := range v {
			e.eachFailure(item, found)
		}
	case *value.Map:
		for _, item := range v.All() {
			e.eachFailure(item, found)
		}
	}
}

// EachCause reports each Undefined with a Cause in v, at any depth. It forces only what may hold one.
func (e *Evaluator) EachCause(v any, found func(Undefined)) {
	if !e.enter() {
		return
	}
	defer e.leave()
	switch v := v.(type) {
	case Undefined:
		if v.Cause != nil {
			found(v)
		}
	case Fallible:
		if v.MayFail() {
			e.EachCause(v.Force(), found)
		}
	case *cell, tuple, maybeUndefined, deferred, conditionalArg:
		e.EachCause(v.(Lazy).Force(), found)
	case []any:
		for _, item := range v {
			e.EachCause(item, found)
		}
	case *value.Map:
		for _, item := range v.All() {
			e.EachCause(item, found)
		}
	}
}

// guard evaluates the subject of default, "is defined" or get, and drops the Risks that it adds.
func (e *Evaluator) guard(subject func() any) (v any, defined Truth) {
	before := len(e.Risks)
	v = e.resolve(subject())
	if isRaised(v) {
		return v, Maybe
	}
	risky := len(e.Risks) > before
	e.dropRisks(before)
	switch v.(type) {
	case Undefined, omitted:
		return v, False
	case Unknown:
		return v, Maybe
	}
	if risky {
		return v, Maybe
	}
	return v, True
}

func (e *Evaluator) dropRisks(from int) { e.Risks = e.Risks[:min(from, len(e.Risks))] }

// either returns what is known of a value that is a or b.
func (e *Evaluator) either(a, b any) any {
	a, b = e.resolve(a), e.resolve(b)
	if same(a, b) {
		return a
	}
	e.eachFailure(a, e.risk)
	e.eachFailure(b, e.risk)
	return Unknown{}
}

// same reports whether a and b are obviously the same known value. It forces nothing.
func same(a, b any) bool {
	switch a := a.(type) {
	case nil, bool, int64, float64, string, *value.Map, *cell, *namespace, *macro, *module:
		return a == b
	case []any:
		b, ok := b.([]any)
		if !ok || len(a) != len(b) {
			return false
		}
		return len(a) == 0 || &a[0] == &b[0] || len(a) <= scansPerStep && slices.EqualFunc(a, b, sameItem)
	}
	return false
}

func sameItem(a, b any) bool {
	_, nested := a.([]any)
	return !nested && same(a, b)
}

// maybeUndefined is a variable that a branch may have left undefined. It is a risk only once it is used.
type maybeUndefined struct {
	e    *Evaluator
	a, b any
}

func (d maybeUndefined) Force() any { return d.e.either(d.a, d.b) }

// omitted is the value of an inline if without else: undefined, but harmless and printed as nothing.
type omitted struct{}

func (omitted) Force() any { return "" }
