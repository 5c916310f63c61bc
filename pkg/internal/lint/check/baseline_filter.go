package check

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Filter returns the findings that the baseline does not accept, and the entries that no finding needs.
// If only a part of the project was checked, judged reports which files lie in that part; otherwise it is nil.
func (b *Baseline) Filter(findings []diag.Finding, judged func(path string) bool) (fresh []diag.Finding, stale []BaselineEntry) {
	m := matcher{Baseline: b, free: map[diag.Identity][]int{}, used: make([]bool, len(b.entries))}
	for i, entry := range b.entries {
		m.free[entry.Identity] = append(m.free[entry.Identity], i)
		if entry.covers != oneFinding {
			m.broad = append(m.broad, i)
		}
	}
	// Each finding gets its own entry before any gets one that only nearly fits.
	fresh = slices.Clone(findings)
	for _, accepts := range []func(diag.Finding) bool{m.takeSame, m.takeNear, m.takeBroad} {
		fresh = slices.DeleteFunc(fresh, accepts)
	}
	for i, entry := range b.entries {
		if !m.used[i] && (judged == nil || judged(source.Abs(b.root, entry.File))) {
			stale = append(stale, entry)
		}
	}
	return fresh, stale
}

// matcher hands out the entries of a baseline, by their indexes.
type matcher struct {
	*Baseline
	free map[diag.Identity][]int
	// broad are the entries that stand for many findings.
	broad []int
	used  []bool
}

// take uses up the first entry for f that fits, and reports whether there is one.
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

func (m *matcher) takeSame(f diag.Finding) bool {
	return m.take(f, func(recorded diag.Severity, _ BaselineEntry) bool { return recorded == f.Severity })
}

// takeNear accepts a finding that was recorded as graver, under a fact that is now folded into it, or before its
// look-alike was seen. A certain fault is not new either if more evidence has turned its warning into an error.
func (m *matcher) takeNear(f diag.Finding) bool {
	isNoMilder := func(recorded diag.Severity, _ BaselineEntry) bool { return recorded >= f.Severity }
	wasReported := func(recorded diag.Severity, _ BaselineEntry) bool { return recorded >= min(f.Severity, diag.Warning) }
	isAccepted := m.take(f, func(recorded diag.Severity, entry BaselineEntry) bool {
		return isNoMilder(recorded, entry) || f.Certainty == diag.Certain && !entry.Uncertain && wasReported(recorded, entry)
	})
	for _, fact := range f.Folded {
		isAccepted = m.take(fact, isNoMilder) || isAccepted
	}
	if isAccepted || !f.IsMismatch() {
		return isAccepted
	}
	as := func(rule string) diag.Finding { return diag.Finding{Rule: rule, Span: f.Span, Name: f.Name} }
	return m.take(as(mismatchRule), isNoMilder) ||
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
