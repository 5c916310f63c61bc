package report

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Folding selects the findings that the text report hides. Hidden findings are always counted in a summary line.
type Folding struct {
	// Off shows every finding, and every item that was not checked.
	Off bool
	// IsOutside, if set, reports whether a finding is about code that the user did not ask about.
	IsOutside func(diag.Finding) bool
}

// maxFindings limits the findings that are shown, over all rules.
const maxFindings = 200

// A flood limits the findings of one rule and severity: if there are more than most, only shown are listed.
type flood struct{ most, shown int }

var (
	errorFlood  = flood{most: 20, shown: 10}
	lesserFlood = flood{most: 10, shown: 5}
	// repetitiveFlood is for findings that differ only in the name.
	repetitiveFlood = flood{most: 3, shown: 1}
)

// folded is a list of findings, split into shown and hidden. Each part keeps the original order.
type folded struct {
	shown, hidden []diag.Finding
	// lines summarize the hidden findings.
	lines []string
}

// Fold returns the findings to show, in the order given, and lines that count the rest.
func Fold(findings []diag.Finding) (shown []diag.Finding, lines []string) {
	f := Folding{}.fold(findings)
	return f.shown, f.lines
}

func (folding Folding) fold(findings []diag.Finding) folded {
	if folding.Off {
		return folded{shown: findings}
	}
	f := folded{shown: findings}
	outside := f.hide(func(finding diag.Finding) bool {
		return folding.IsOutside != nil && folding.IsOutside(finding)
	})
	f.foldFloods()
	if len(f.shown) > maxFindings {
		room := tally(mostSevereFirst(f.shown)[:maxFindings])
		left := len(f.shown) - maxFindings
		f.hide(func(finding diag.Finding) bool {
			room[finding.Severity]--
			return room[finding.Severity] < 0
		})
		f.lines = append(f.lines, diag.Count(left, "more finding"))
	}
	if len(outside) > 0 {
		rules := distinct(outside, func(finding diag.Finding) string { return finding.Rule })
		f.lines = append(f.lines, fmt.Sprintf("%s outside the given paths [%s]", tally(outside), diag.List(rules)))
	}
	return f
}

// hide moves the matching findings from shown to hidden, and returns them.
func (f *folded) hide(matches func(diag.Finding) bool) []diag.Finding {
	before := len(f.hidden)
	f.shown = lists.Keep(f.shown, func(finding diag.Finding) bool {
		isHidden := matches(finding)
		if isHidden {
			f.hidden = append(f.hidden, finding)
		}
		return !isHidden
	})
	return f.hidden[before:]
}

func (f *folded) foldFloods() {
	type kind struct {
		rule     string
		severity diag.Severity
	}
	kindOf := func(finding diag.Finding) kind { return kind{finding.Rule, finding.Severity} }
	totals := map[kind]int{}
	for _, finding := range f.shown {
		totals[kindOf(finding)]++
	}
	for _, s := range distinct(f.shown, kindOf) {
		limit := lesserFlood
		if s.severity == diag.Error {
			limit = errorFlood
		} else if s.rule == inventory.RuleInvalidGroupName {
			limit = repetitiveFlood
		}
		if totals[s] <= limit.most {
			continue
		}
		// Show each name once, so that one name that is wrong in many places does not crowd out the others.
		shownNames, room := map[string]bool{}, limit.shown
		rest := f.hide(func(finding diag.Finding) bool {
			if kindOf(finding) != s {
				return false
			}
			if room == 0 || finding.Name != "" && shownNames[finding.Name] {
				return true
			}
			shownNames[finding.Name] = true
			room--
			return false
		})
		f.lines = append(f.lines, diag.Count(len(rest), "more "+s.severity.String())+aboutNames(rest)+" ["+s.rule+"]")
	}
}

func aboutNames(findings []diag.Finding) string {
	names := distinct(findings, func(f diag.Finding) string { return f.Name })
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return ""
	}
	quoted := lists.Map(names, func(name string) string { return `"` + diag.Mask(name) + `"` })
	return sentence(" about " + diag.List(quoted))
}

// distinct returns the unique keys of items, in order of first appearance.
func distinct[Item any, Key comparable](items []Item, keyOf func(Item) Key) []Key {
	return lists.Unique(lists.Map(items, keyOf))
}

// mostSevereFirst sorts findings by descending severity, and keeps the order within each severity.
func mostSevereFirst(findings []diag.Finding) []diag.Finding {
	bySeverity := func(a, b diag.Finding) int { return int(b.Severity) - int(a.Severity) }
	return slices.SortedStableFunc(slices.Values(findings), bySeverity)
}
