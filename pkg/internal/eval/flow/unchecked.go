package flow

import (
	"errors"
	"fmt"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/pyre"
)

// Unchecked returns the patterns and tasks that could not be evaluated within the limits.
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
		note(
			task,
			fmt.Sprintf(
				"takes more to evaluate than the limit of %d steps, or of %v for regexes",
				MaxSteps,
				pyre.TimeLimit,
			),
		)
	}
	for _, task := range r.longLoops {
		note(task, fmt.Sprintf("has a loop of which only the first %d items are searched for lookups", sampledItems))
	}
	return unchecked
}
