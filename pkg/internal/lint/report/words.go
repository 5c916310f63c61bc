package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// These limit how much of one finding is shown. The JSON format has all of it.
const (
	maxSentence = 400
	maxDetails  = 10
	maxRelated  = 3
	// maxListedPlaces is for the formats that hide nothing. It is well below the limits of code hosts.
	maxListedPlaces = 100
)

// sentence prepares a message for display: masked, on one line, and without its middle if it is very long.
func sentence(text string) string {
	runes := []rune(Safe(diag.MaskMessage(text)))
	if len(runes) <= maxSentence {
		return string(runes)
	}
	return string(runes[:maxSentence/2]) + ellipsis + string(runes[len(runes)-maxSentence/2:])
}

func details(f diag.Finding) []string {
	lines := lists.Map(f.Details[:min(len(f.Details), maxDetails)], sentence)
	if more := len(f.Details) - maxDetails; more > 0 {
		lines = append(lines, "and "+diag.Count(more, "more line"))
	}
	return lines
}

// Statement returns a finding's message and details, one per line, for a format that lists related places separately.
func Statement(f diag.Finding) string {
	return strings.Join(append([]string{sentence(f.Message)}, details(f)...), "\n")
}

// explanation returns the lines that follow a finding's message: its details, then its first related places.
func (o Options) explanation(f diag.Finding, mostPlaces int) []string {
	lines := details(f)
	// The finding's own line is already shown.
	places := OnePerLine(slices.Concat([]diag.Related{{Span: f.Span}}, f.Related))[1:]
	for i, related := range places {
		if i == mostPlaces {
			return append(lines, "and at "+diag.Count(len(places)-i, "more place"))
		}
		place := Place{o.rel(related.Span.Path()), related.Span.From().Line}
		line := leadOf(related, len(places)) + " " + place.String() + " " + sentence(related.Message)
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// leadOf returns the words before one of a finding's related places.
func leadOf(place diag.Related, places int) string {
	if places == 1 || explains(place) {
		return "see"
	}
	return string(cmp.Or(place.Lead, diag.AlsoAt))
}

// explains reports whether a related place has its own explanation, as a declaration does.
func explains(place diag.Related) bool { return place.Message != "" && place.Lead == "" }

// OnePerLine drops the places that add nothing to an earlier one on their line, since no column is shown.
func OnePerLine(places []diag.Related) []diag.Related {
	type line struct {
		path   string
		number int
	}
	seen := map[line]bool{}
	return slices.DeleteFunc(slices.Clone(places), func(place diag.Related) bool {
		at := line{place.Span.Path(), place.Span.From().Line}
		isRepeat := seen[at] && !explains(place)
		seen[at] = true
		return isRepeat
	})
}

// paragraph returns a finding's message and explanation, one part a line.
func (o Options) paragraph(f diag.Finding) string {
	return strings.Join(append([]string{sentence(f.Message)}, o.explanation(f, maxRelated)...), "\n")
}

// counts has the number of findings of each severity.
type counts [diag.Error + 1]int

func tally(findings []diag.Finding) (c counts) {
	for _, f := range findings {
		c[f.Severity]++
	}
	return c
}

func (c counts) String() string {
	var parts []string
	for severity := diag.Error; severity >= diag.Note; severity-- {
		if c[severity] > 0 {
			parts = append(parts, diag.Count(c[severity], severity.String()))
		}
	}
	return diag.List(parts)
}

// lastLine counts the findings. It says "no problems" only if every play was checked, and otherwise starts with what
// was not checked.
func lastLine(r *diag.Result) string {
	parts, nothing := gaps(r.Coverage), "no problems"
	if !r.Coverage.IsComplete() {
		nothing = "no findings"
	}
	checked := []string{diag.Count(r.Inventories, "inventory"), diag.Count(r.Playbooks, "playbook")}
	if r.Scenarios > 0 {
		checked = append(checked, diag.Count(r.Scenarios, "Molecule scenario"))
	}
	parts = append(parts, cmp.Or(tally(r.Findings).String(), nothing)+" in "+diag.List(checked))
	if n := r.UnpairedInventories; n > 0 && r.Coverage.Plays > 0 {
		parts = append(parts, "no playbook was paired with "+diag.Count(n, "inventory"))
	}
	return lastLineSince(strings.Join(parts, "; "), r.Since)
}

func gaps(c diag.Coverage) (parts []string) {
	if c.PlaysChecked < c.Plays {
		parts = append(parts, fmt.Sprintf("%d of %s not checked", c.Plays-c.PlaysChecked, diag.Count(c.Plays, "play")))
	}
	if c.UnreadImports > 0 {
		parts = append(parts, diag.Count(c.UnreadImports, "imported playbook")+" not read")
	}
	if c.Plays+c.UnreadImports == 0 {
		parts = append(parts, "no play checked")
	}
	return parts
}
