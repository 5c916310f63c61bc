package graph

import (
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Finding is a finding of lint.
type Finding struct {
	report.Brief
	Name       string    `json:"name"`
	Details    []string  `json:"details"`
	Related    []Related `json:"related"`
	suggestion string
	// spellings are the two names of a mismatch, the wrong one first.
	spellings []string
	// isFolded is set if there are so many similar findings that lint only counts this one.
	isFolded bool
}

// Related is another place that belongs to a finding, such as a play that it empties.
type Related struct {
	report.Place
	Message string `json:"message"`
}

// addFindings adds the findings, and attaches each to the group that it names. Paths are relative to dir.
func (graph *Graph) addFindings(dir string, findings []diag.Finding) {
	groups := graph.byName()
	var shown []diag.Finding
	shown, graph.foldedLines = report.Fold(findings)
	for _, f := range findings {
		finding := findingOf(dir, f)
		if finding.isFolded = len(shown) == 0 || diag.Compare(shown[0], f) != 0; !finding.isFolded {
			shown = shown[1:]
		}
		graph.Findings = append(graph.Findings, finding)
		g := groups[f.Name]
		if g != nil {
			g.Findings = append(g.Findings, finding)
		}
		if !f.IsMismatch() {
			continue
		}
		if g == nil || g.Missing { // The playbook is the side that is wrong.
			if g = groups[f.Suggestion]; g == nil {
				continue
			}
			g.Findings = append(g.Findings, finding)
		}
		g.Mismatched = true
	}
}

func findingOf(dir string, f diag.Finding) *Finding {
	finding := &Finding{
		Brief: report.BriefOf(dir, f), Name: diag.Mask(f.Name), Details: lists.Map(f.Details, diag.MaskMessage),
		suggestion: f.Suggestion,
		Related: lists.Map(report.OnePerLine(f.Related), func(r diag.Related) Related {
			return Related{report.PlaceOf(dir, r.Span), diag.MaskMessage(r.Message)}
		}),
	}
	if f.IsMismatch() {
		finding.spellings = []string{f.Name, f.Suggestion}
	}
	return finding
}

// unattachedFindings returns the findings that belong to no group of the drawing.
func (graph *Graph) unattachedFindings() []*Finding {
	placed := map[*Finding]bool{}
	for _, g := range graph.Groups {
		for _, f := range g.Findings {
			placed[f] = true
		}
	}
	return lists.Keep(graph.Findings, func(f *Finding) bool { return !placed[f] && !f.isFolded })
}
