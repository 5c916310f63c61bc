package cli

import (
	"io"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/patch"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// carryOut writes a plan, or prints it as a patch that applies in top.
func (a *app) carryOut(plan *patch.Plan, top string, asDiff bool) error {
	if asDiff {
		_, err := io.WriteString(a.stdout, plan.Diff(top))
		return err
	}
	return plan.Apply()
}

// tellPlan names the moves of a plan and counts its edited files.
func (a *app) tellPlan(out io.Writer, plan *patch.Plan, asDiff bool) {
	moved, edited := "moved", "edited"
	if asDiff {
		moved, edited = "would move", "would edit"
	}
	dir := a.tree.Real(a.dir)
	for _, m := range plan.Moves() {
		tell(out, "%s %s to %s", moved, source.Rel(dir, m.From), source.Rel(dir, m.To))
	}
	switch paths := plan.Edited(); len(paths) {
	case 0:
	case 1:
		tell(out, "%s %s", edited, source.Rel(dir, paths[0]))
	default:
		tell(out, "%s %d files: %s", edited, len(paths), diag.List(source.RelAll(dir, paths)))
	}
}
