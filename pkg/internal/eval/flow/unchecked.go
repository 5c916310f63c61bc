package flow

import (
	"errors"
	"fmt"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// Unchecked returns the patterns and tasks that could not be evaluated within the limits.
// It includes what any ValueSearch has left out so far.
func (r *Run) Unchecked() []diag.Unchecked {
	var unchecked []diag.Unchecked
	note := func(at source.Span, reason string) {
		reason = fmt.Sprintf("line %d %s", at.From().Line, reason)
		unchecked = append(unchecked, diag.Unchecked{Path: at.Path(), Reason: reason, Kind: diag.OverLimit})
	}
	for _, play := range r.Plays {
		for _, term := range play.Terms {
			cause, ok := errors.AsType[*pattern.TermError](term.Err)
			if ok && errors.Is(cause, pattern.ErrUnsupported) {
				note(term.Span, fmt.Sprintf("has a pattern whose hosts are not known, since %v", cause.Err))
			}
		}
	}
	for _, task := range r.Exhausted {
		note(task, overSteps.String())
	}
	for _, task := range r.longLoops {
		note(task, overItems.String())
	}
	r.unsearched.mu.Lock()
	defer r.unsearched.mu.Unlock()
	for _, part := range r.unsearched.parts {
		note(part.task, part.why.String())
	}
	return unchecked
}

// IsFullySearched reports whether the searches for failing values have left out nothing so far.
func (r *Run) IsFullySearched() bool {
	r.unsearched.mu.Lock()
	defer r.unsearched.mu.Unlock()
	return len(r.unsearched.parts) == 0
}

// omission is why a task is not evaluated in full.
type omission uint8

const (
	overSteps omission = iota
	overItems
	overTextSteps
	overSearchSteps
	overSuspects
	afterOpenSetFact
)

func (o omission) String() string {
	switch o {
	case overItems:
		return fmt.Sprintf("has a loop of which only the first %d items are searched for failures", sampledItems)
	case overTextSteps:
		return fmt.Sprintf("has a template whose values take more to check than the limit of %d steps", textSteps)
	case overSearchSteps:
		return fmt.Sprintf("takes more than the limit of %d steps or %d faults, so the values of some hosts or items "+
			"are not checked", searchSteps, maxFaults)
	case overSuspects:
		return fmt.Sprintf("may fail, and reads more than the limit of %d values that could be the cause", maxSuspects)
	case afterOpenSetFact:
		return "sets a fact whose name is not known until the run, so the values that later tasks read are not checked"
	}
	return fmt.Sprintf("takes more to evaluate than the limit of %d steps, or of %v for regexes",
		MaxSteps, pyre.TimeLimit)
}

// unsearched is the tasks that the searches for failing values have not covered. It is safe for concurrent use.
type unsearched struct {
	mu    sync.Mutex
	parts []unsearchedTask
	seen  map[unsearchedTask]bool
}

type unsearchedTask struct {
	task source.Span
	why  omission
}

func (u *unsearched) add(task source.Span, why omission) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.seen == nil {
		u.seen = map[unsearchedTask]bool{}
	}
	if part := (unsearchedTask{task, why}); !u.seen[part] {
		u.seen[part], u.parts = true, append(u.parts, part)
	}
}

// leaveOut records that a search for failing values does not cover the scope's task.
func (s scope) leaveOut(why omission) {
	if s.probe != nil && s.step.Task.Span.File != nil {
		s.play.run.unsearched.add(s.step.Task.Span, why)
	}
}

// exhaust records that the scope's task has used up its steps.
func (s scope) exhaust() {
	s.play.run.exhaust(s.step.Task.Span)
	s.leaveOut(overSteps)
}

// cutLoopShort records that only sampledItems items of the scope's loop are evaluated.
func (s scope) cutLoopShort() {
	s.play.run.noteLongLoop(s.step.Task.Span)
	s.leaveOut(overItems)
}
