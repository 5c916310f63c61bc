package change

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
)

// Verdict is the check of the later version, with the findings that only the change proves.
type Verdict struct {
	// Outcome has all findings, old and new.
	*check.Outcome
	novelties map[findingID]novelty
}

// findingID identifies a finding within one version.
type findingID struct {
	rule, name, message string
	span                source.Span
}

func idOf(f diag.Finding) findingID { return findingID{f.Rule, f.Name, f.Message, f.Span} }

// novelty is what is new about a finding.
type novelty struct {
	// isNew is set if the change brings the finding, makes it more severe, or spreads it.
	isNew bool
	// inventories are those of the finding's for which it is new.
	inventories []string
	isProven    bool
	// noHistory is set if git cannot show whether it is new.
	noHistory bool
}

// IsNew reports whether the change brings f, as far as git can show.
func (v *Verdict) IsNew(f diag.Finding) bool { return v.novelties[idOf(f)].isNew }

// IsProven reports whether f rests on what the change removed, so that a plain check could not give it.
func (v *Verdict) IsProven(f diag.Finding) bool { return v.novelties[idOf(f)].isProven }

// NewFor returns the inventories for which f is new.
func (v *Verdict) NewFor(f diag.Finding) []string { return v.novelties[idOf(f)].inventories }

// IsOld reports whether git shows that f was there before the change.
func (v *Verdict) IsOld(f diag.Finding) bool {
	n := v.novelties[idOf(f)]
	return !n.isNew && !n.noHistory
}

// Judge compares the findings of the two versions, and adds those about what the change removed.
func (c *Comparison) Judge() *Verdict {
	outcome := *c.After.Outcome
	v := &Verdict{Outcome: &outcome, novelties: map[findingID]novelty{}}
	if len(c.After.Projects) == 0 {
		return v
	}
	outcome.Findings = slices.Clone(outcome.Findings)
	removals := outcome.Admit(slices.Concat(c.removedNames(), c.removedReaders(), c.removedVariables()))
	m := c.newMatcher()
	for i, n := range m.match(outcome.Findings) {
		v.novelties[idOf(outcome.Findings[i])] = n
	}
	v.addRemovals(removals)
	c.softenInRefusedPlaybooks(v)
	slices.SortFunc(outcome.Findings, diag.Compare)
	return v
}

// softenInRefusedPlaybooks makes a warning of a new broken import in a playbook that Ansible already refused for one.
// No run worked before the change, so the change breaks none.
func (c *Comparison) softenInRefusedPlaybooks(v *Verdict) {
	isRefusal := func(f diag.Finding) bool { return f.Rule == "broken-import" && f.Severity == diag.Error }
	wasRefused := map[string]bool{}
	for _, f := range lists.Keep(c.Before.Findings, isRefusal) {
		wasRefused[f.Span.Path()] = true
	}
	for i, f := range v.Findings {
		if isRefusal(f) && v.IsNew(f) && wasRefused[c.Origin(f.Span.Path())] {
			v.Findings[i] = check.Weaken(f, "it refused this playbook before the change too")
		}
	}
}

// addRemovals adds the findings about removed names. Each replaces what the plain check says about its name,
// unless that is new and at least as severe.
func (v *Verdict) addRemovals(removals []diag.Finding) {
	if len(removals) == 0 {
		return
	}
	about := map[subject][]int{}
	for i, f := range v.Findings {
		for _, s := range subjectsOf(f) {
			if f.Rule == ruleVars {
				s.name = f.Span.Path()
			}
			about[s] = append(about[s], i)
		}
	}
	replaced := map[findingID]bool{}
	for _, removal := range removals {
		same := slices.Clone(about[subject{missingName, removal.Name}])
		if removal.Rule == RuleUnread {
			same = lists.Keep(about[subject{RuleUnread, removal.Name}], func(i int) bool {
				return slices.ContainsFunc(v.Findings[i].Inventories, func(name string) bool {
					return slices.Contains(removal.Inventories, name)
				}) || v.Findings[i].Span == removal.Span
			})
		}
		for _, related := range append(slices.Clip(removal.Related), diag.Related{Span: removal.Span}) {
			if related.Span.IsName() {
				same = append(same, about[subject{ruleVars, related.Span.Path()}]...)
			}
		}
		if i := slices.IndexFunc(same, func(i int) bool {
			f := v.Findings[i]
			return v.IsNew(f) && (f.Severity > removal.Severity || f.Severity == removal.Severity && f.IsMismatch())
		}); i >= 0 {
			f := &v.Findings[same[i]]
			leadWith(f, removal.Related[0])
			continue
		}
		for _, i := range same {
			if f := v.Findings[i]; v.IsNew(f) || f.Span == removal.Span {
				replaced[idOf(f)] = true
			}
		}
		v.novelties[idOf(removal)] = novelty{isNew: true, isProven: true, inventories: removal.Inventories}
		v.Findings = append(v.Findings, removal)
	}
	v.Findings = slices.DeleteFunc(v.Findings, func(f diag.Finding) bool { return replaced[idOf(f)] })
}

// leadWith makes the place that changed the first related place of f, in place of any other there.
func leadWith(f *diag.Finding, changed diag.Related) {
	others := lists.Keep(f.Related, func(r diag.Related) bool { return r.Span != changed.Span })
	f.Related = append([]diag.Related{changed}, others...)
}

// subject is what a finding is about, wherever it is reported.
type subject struct{ rule, name string }

// missingName stands for all rules about a name that is missing. Which of them reports it depends on its other uses.
const missingName = ""

func subjectsOf(f diag.Finding) []subject {
	switch {
	case f.IsMismatch(): // The side that is blamed depends on how often each spelling is used.
		return []subject{{missingName, f.Name}, {missingName, f.Suggestion}}
	case f.IsMissingGroup() || f.Rule == ruleHost || f.Rule == "idle-playbook":
		return []subject{{missingName, f.Name}}
	case f.Span.IsName() && strings.HasSuffix(f.Span.Path(), f.Name): // The name of a file changes when it is renamed.
		return []subject{{f.Rule, ""}}
	}
	return []subject{{f.Rule, f.Name}}
}
