package check

import (
	"cmp"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// fold combines the facts that have one cause into one finding. The positions of the others are listed under it.
func fold(facts []diag.Finding) []diag.Finding {
	var causes [][]diag.Finding
	at := map[string]int{}
	for _, f := range facts {
		if i, seen := at[f.Cause]; seen && f.Cause != "" {
			causes[i] = append(causes[i], f)
		} else {
			at[f.Cause] = len(causes)
			causes = append(causes, []diag.Finding{f})
		}
	}
	return lists.Map(causes, foldCause)
}

// foldCause takes the message and position from the fact with the highest weight, preferring warnings and errors to
// notes. It takes the severity from the most severe fact.
func foldCause(facts []diag.Finding) diag.Finding {
	slices.SortStableFunc(facts, func(a, b diag.Finding) int {
		return cmp.Or(
			cmp.Compare(min(b.Severity, diag.Warning), min(a.Severity, diag.Warning)),
			cmp.Compare(b.Weight, a.Weight),
			cmp.Compare(b.Severity, a.Severity),
		)
	})
	mostSevere := slices.MaxFunc(facts, func(a, b diag.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	f := facts[0]
	f.Severity, f.Grounds = mostSevere.Severity, mostSevere.Grounds
	f.Folded = facts[1:]
	f.Inventories, f.Related = nil, nil
	hasDetail := map[string]bool{f.Rule: true}
	seen := map[source.Span]bool{f.Span: true, {}: true}
	for i, fact := range facts {
		if fact.Severity == f.Severity {
			f.Inventories = append(f.Inventories, fact.Inventories...)
		}
		for _, place := range append(slices.Clip(fact.Related), diag.Related{Span: fact.Span}) {
			if !seen[place.Span] {
				seen[place.Span] = true
				f.Related = append(f.Related, place)
			}
		}
		if i > 0 && fact.Rule == f.Rule && fact.Certainty == f.Certainty && !fact.Doubt.Exists() {
			f.Fix = joinFixes(f.Fix, fact.Fix)
		}
		if fact.Weight > 0 && fact.Severity > diag.Note && !hasDetail[fact.Rule] && len(fact.Inventories) > 0 {
			hasDetail[fact.Rule] = true
			f.Details = slices.Concat(f.Details, fact.Details[:min(len(fact.Details), 1)])
		}
	}
	return f
}

// joinFixes returns one fix with the edits and moves of both, or nil if either is missing or they disagree.
func joinFixes(a, b *diag.Fix) *diag.Fix {
	if a == nil || b == nil {
		return nil
	}
	joined := &diag.Fix{Safe: a.Safe && b.Safe, Edits: slices.Clone(a.Edits), Moves: slices.Clone(a.Moves)}
	texts := map[source.Span]string{}
	for _, edit := range a.Edits {
		texts[edit.Span] = edit.Text
	}
	for _, edit := range b.Edits {
		if text, seen := texts[edit.Span]; !seen {
			joined.Edits = append(joined.Edits, edit)
		} else if text != edit.Text {
			return nil
		}
	}
	isNew := func(move diag.Move) bool { return !slices.Contains(a.Moves, move) }
	joined.Moves = append(joined.Moves, lists.Keep(b.Moves, isNew)...)
	return joined
}
