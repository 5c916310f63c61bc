package check

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// merge combines the findings that several inventories, projects or links produce for one position.
func merge(w *discover.Workspace, findings []diag.Finding) []diag.Finding {
	type key struct {
		rule, name, message, path string
		start                     int
	}
	var merged []diag.Finding
	at := map[key]int{}
	for _, f := range findings {
		path := f.Span.Path()
		if !f.Span.IsName() { // A finding about a link's name belongs to the link, not its target.
			path = w.Tree.Real(path)
		}
		k := key{f.Rule, f.Name, f.Message, path, f.Span.Start}
		i, seen := at[k]
		switch {
		case !seen:
			at[k] = len(merged)
			merged = append(merged, f)
		case f.Severity > merged[i].Severity:
			merged[i] = f
		case f.Severity == merged[i].Severity:
			merged[i].Inventories = slices.Concat(merged[i].Inventories, f.Inventories)
		}
	}
	for i := range merged {
		slices.Sort(merged[i].Inventories)
		merged[i].Inventories = slices.Compact(merged[i].Inventories)
		listInventories(w, &merged[i])
		explainMissingFix(w, &merged[i])
	}
	return merged
}

// explainMissingFix adds why a finding has no fix. It includes the obstacle's position if that differs from the
// finding's.
func explainMissingFix(w *discover.Workspace, f *diag.Finding) {
	reason, at := f.Obstacle.Message, f.Obstacle.Span
	if reason == "" {
		return
	}
	if at.File != nil && at.Place(w.Dir) != f.Span.Place(w.Dir) {
		reason = at.Place(w.Dir) + ": " + reason
	}
	f.Details = append(slices.Clip(f.Details), "no fix: "+reason)
}

// listInventories adds the inventories that a finding is about, unless its position shows that or there is only one.
func listInventories(w *discover.Workspace, f *diag.Finding) {
	isPlain := slices.ContainsFunc(f.Inventories, func(name string) bool { return source.Within(name, f.Span.Path()) })
	if isPlain || len(f.Inventories) == 0 || len(w.Projects) == 1 && len(w.Projects[0].Inventories) == 1 {
		return
	}
	f.Details = append(slices.Clip(f.Details), "checked against "+diag.List(source.RelAll(w.Dir, f.Inventories)))
}
