package report

import (
	"fmt"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Folding says which findings people are spared. What is folded is always counted in a line of its own.
type Folding struct {
	// Off shows every finding, and every item that was not checked.
	Off bool
	// IsOutside, if set, tells whether a finding is about code that the user did not ask about.
	IsOutside func(diag.Finding) bool
}

// maxFindings is the most findings that are shown, however many rules they have.
const maxFindings = 200

// A flood is more than most findings of one rule and severity. Only the first few of it are shown.
type flood struct{ most, shown int }

var (
	errorFlood  = flood{most: 20, shown: 10}
	lesserFlood = flood{most: 10, shown: 5}
	// repetitiveFlood is for findings that all say the same, each of another name.
	repetitiveFlood = flood{most: 3, shown: 1}
)

// folded is a list of findings, split for reading. Each part is in the order given.
type folded struct {
	shown, hidden []diag.Finding
	// lines tell what is hidden.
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
	outside := f.hide(func(finding diag.Finding) bool { return folding.IsOutside != nil && folding.IsOutside(finding) })
	f.foldFloods()
	if len(f.shown) > maxFindings {
		room, left := tally(gravestFirst(f.shown)[:maxFindings]), len(f.shown)-maxFindings
		f.hide(func(finding diag.Finding) bool { room[finding.Severity]--; return room[finding.Severity] < 0 })
		f.lines = append(f.lines, diag.Count(left, "more finding"))
	}
	if len(outside) > 0 {
		rules := distinct(outside, func(finding diag.Finding) string { return finding.Rule })
		f.lines = append(f.lines, fmt.Sprintf("%s outside the given paths [%s]", tally(outside), diag.List(rules)))
	}
	return f
}

// hide moves the findings that fit out of sight, and returns them.
func (f *folded) hide(fits func(diag.Finding) bool) []diag.Finding {
	before := len(f.hidden)
	f.shown = lists.Keep(f.shown, func(finding diag.Finding) bool {
		isHidden := fits(finding)
		if isHidden {
			f.hidden = append(f.hidden, finding)
		}
		return !isHidden
	})
	return f.hidden[before:]
}

func (f *folded) foldFloods() {
	type sort struct {
		rule     string
		severity diag.Severity
	}
	sortOf := func(finding diag.Finding) sort { return sort{finding.Rule, finding.Severity} }
	totals := map[sort]int{}
	for _, finding := range f.shown {
		totals[sortOf(finding)]++
	}
	for _, s := range distinct(f.shown, sortOf) {
		limit := lesserFlood
		if s.severity == diag.Error {
			limit = errorFlood
		} else if s.rule == inventory.RuleInvalidGroupName {
			limit = repetitiveFlood
		}
		if totals[s] <= limit.most {
			continue
		}
		// One name that is wrong in many places must not take the room of the other names.
		shownNames, room := map[string]bool{}, limit.shown
		rest := f.hide(func(finding diag.Finding) bool {
			if sortOf(finding) != s {
				return false
			}
			if room == 0 || finding.Name != "" && shownNames[finding.Name] {
				return true
			}
			shownNames[finding.Name], room = true, room-1
			return false
		})
		f.lines = append(f.lines, diag.Count(len(rest), "more "+s.severity.String())+aboutNames(rest)+" ["+s.rule+"]")
	}
}

func aboutNames(findings []diag.Finding) string {
	names := slices.DeleteFunc(distinct(findings, func(f diag.Finding) string { return f.Name }), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return ""
	}
	return sentence(" about " + diag.List(lists.Map(names, func(name string) string { return `"` + diag.Mask(name) + `"` })))
}

// distinct returns the keys of items, each where it first shows.
func distinct[Item any, Key comparable](items []Item, keyOf func(Item) Key) []Key {
	return lists.Unique(lists.Map(items, keyOf))
}

// gravestFirst keeps the order within each severity.
func gravestFirst(findings []diag.Finding) []diag.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b diag.Finding) int { return int(b.Severity) - int(a.Severity) })
}
