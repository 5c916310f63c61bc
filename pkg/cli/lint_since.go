package cli

import "github.com/invcheck/invcheck/pkg/internal/lint/check"

// narrow returns the function that picks the findings to fix, or nil if all are meant.
func (l *linter) narrow() func(*check.Outcome) *check.Outcome { return nil }

// keepReported drops the findings that the baseline accepts, and returns its entries that no finding needs.
func (l *linter) keepReported(outcome *check.Outcome) ([]check.BaselineEntry, error) {
	return outcome.Accept(l.baselinePath())
}
