package check

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Filter returns the findings that the baseline does not accept, and the entries that match no finding. If only a part
// of the project was checked, isChecked reports whether a file is in that part; otherwise it is nil.
func (b *Baseline) Filter(
	findings []diag.Finding, isChecked func(path string) bool,
) (fresh []diag.Finding, stale []BaselineEntry) {
	m := matcher{Baseline: b, free: map[diag.Identity][]int{}, used: make([]bool, len(b.entries))}
	for i, entry := range b.entries {
		m.free[entry.Identity] = append(m.free[entry.Identity], i)
		if entry.covers != oneFinding {
			m.broad = append(m.broad, i)
		}
	}
	// Match exact entries first, so that an approximate match cannot take another finding's entry.
	fresh = slices.Clone(findings)
	for _, accepts := range []func(diag.Finding) bool{m.takeExact, m.takeEquivalent, m.takeBroad} {
		fresh = slices.DeleteFunc(fresh, accepts)
	}
	for i, entry := range b.entries {
		if !m.used[i] && (isChecked == nil || isChecked(source.Abs(b.root, entry.File))) {
			stale = append(stale, entry)
		}
	}
	return fresh, stale
}

// matcher assigns the entries of a baseline to findings. It refers to entries by index.
type matcher struct {
	*Baseline
	free map[diag.Identity][]int
	// broad are the entries that cover many findings.
	broad []int
	used  []bool
}

// take consumes the first entry for f that fits, and reports whether there was one.
func (m *matcher) take(f diag.Finding, fits func(recorded diag.Severity, entry BaselineEntry) bool) bool {
	identity := m.identify(f)
	for at, i := range m.free[identity] {
		if recorded, _ := diag.ParseSeverity(m.entries[i].Severity); fits(recorded, m.entries[i]) {
			free := m.free[identity]
			free[at] = free[0]
			m.free[identity], m.used[i] = free[1:], true
			return true
		}
	}
	return false
}

func (m *matcher) takeExact(f diag.Finding) bool {
	return m.take(f, func(recorded diag.Severity, _ BaselineEntry) bool { return recorded == f.Severity })
}

// takeEquivalent accepts a finding that was recorded with a higher severity, as a fact that is now folded into it, or
// before its similar name was found. It also accepts a certain finding that more evidence has turned from a warning
// into an error.
func (m *matcher) takeEquivalent(f diag.Finding) bool {
	isAtLeastAsSevere := func(recorded diag.Severity, _ BaselineEntry) bool { return recorded >= f.Severity }
	wasReported := func(recorded diag.Severity, _ BaselineEntry) bool {
		return recorded >= min(f.Severity, diag.Warning)
	}
	isAccepted := m.take(f, func(recorded diag.Severity, entry BaselineEntry) bool {
		return isAtLeastAsSevere(recorded, entry) ||
			f.Certainty == diag.Certain && !entry.Uncertain && wasReported(recorded, entry)
	})
	for _, fact := range f.Folded {
		isAccepted = m.take(fact, isAtLeastAsSevere) || isAccepted
	}
	if isAccepted || !f.IsMismatch() {
		return isAccepted
	}
	as := func(rule string) diag.Finding { return diag.Finding{Rule: rule, Span: f.Span, Name: f.Name} }
	return m.take(as(mismatchRule), isAtLeastAsSevere) ||
		m.take(as("unmatched-pattern"), wasReported) || m.take(as("undefined-group"), wasReported)
}

func (m *matcher) takeBroad(f diag.Finding) bool {
	for _, i := range m.broad {
		if m.entries[i].includes(m.root, f) {
			m.used[i] = true
			return true
		}
	}
	return false
}
