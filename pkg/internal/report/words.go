package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/lists"
)

// How much of one finding people are shown. The JSON format has all of it.
const (
	maxSentence = 400
	maxDetails  = 10
	maxRelated  = 3
)

// sentence makes a message fit to show: masked, on one line, and without its middle if it is very long.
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

// explanation returns the lines that follow a finding's message: its details, then its first related places.
func (o Options) explanation(f diag.Finding) []string {
	lines := details(f)
	places := OnePerLine(f.Related)
	for i, related := range places {
		lead := "also at"
		switch {
		case i == maxRelated:
			return append(lines, "and at "+diag.Count(len(places)-i, "more place"))
		case len(places) == 1:
			lead = "see"
		case i == 0:
			lead = "first at"
		}
		place := Place{o.rel(related.Span.Path()), related.Span.From().Line}
		lines = append(lines, strings.TrimSpace(lead+" "+place.String()+" "+sentence(related.Message)))
	}
	return lines
}

// OnePerLine drops the places that would read the same as an earlier one, since no column is shown.
func OnePerLine(places []diag.Related) []diag.Related {
	type line struct {
		path   string
		number int
	}
	seen := map[line]bool{}
	return slices.DeleteFunc(slices.Clone(places), func(place diag.Related) bool {
		at := line{place.Span.Path(), place.Span.From().Line}
		isRepeat := seen[at] && place.Message == ""
		seen[at] = true
		return isRepeat
	})
}

// paragraph returns a finding's message and explanation, one part a line.
func (o Options) paragraph(f diag.Finding) string {
	return strings.Join(append([]string{sentence(f.Message)}, o.explanation(f)...), "\n")
}

func summary(r *diag.Result) string {
	var counts [diag.Error + 1]int
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	var parts []string
	for severity := diag.Error; severity >= diag.Note; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, diag.Count(counts[severity], severity.String()))
		}
	}
	if parts == nil {
		parts = []string{"no problems"}
	}
	return fmt.Sprintf("%s in %s and %s", diag.List(parts), diag.Count(r.Inventories, "inventory"), diag.Count(r.Playbooks, "playbook"))
}
