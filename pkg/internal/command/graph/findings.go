package graph

import (
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Finding is what lint says of one cause.
type Finding struct {
	report.Brief
	Name       string    `json:"name"`
	Details    []string  `json:"details"`
	Related    []Related `json:"related"`
	suggestion string
	// spellings are the two names of a mismatch, the wrong one first.
	spellings []string
	// isFolded is set for one of a flood, which lint too would only count.
	isFolded bool
}

// Related is another place that belongs to a finding, such as a play that it empties.
type Related struct {
	report.Place
	Message string `json:"message"`
}

// addFindings keeps every finding, and puts each beside the group that it names. Places are seen from dir.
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

// findingsBesideNoGroup returns the findings that a drawing of the groups alone would lose.
func (graph *Graph) findingsBesideNoGroup() []*Finding {
	placed := map[*Finding]bool{}
	for _, g := range graph.Groups {
		for _, f := range g.Findings {
			placed[f] = true
		}
	}
	return lists.Keep(graph.Findings, func(f *Finding) bool { return !placed[f] && !f.isFolded })
}
