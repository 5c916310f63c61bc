package cli

import (
	"io"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// carryOut writes a plan, or prints it as a patch that applies in top.
func (a *app) carryOut(plan *patch.Plan, top string, asDiff bool, by patch.Writer) error {
	if asDiff {
		_, err := io.WriteString(a.stdout, plan.Diff(top))
		return err
	}
	remarks, err := plan.Apply(by)
	for _, remark := range remarks {
		a.say("invcheck: %s", remark)
	}
	return err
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

// tellLeft lists what keeps an old name. remedy follows the headings of the words that a flag would change.
func (a *app) tellLeft(out io.Writer, left rewrite.Left, remedy string) {
	section := func(heading string, lines []string) {
		if len(lines) > 0 {
			tell(out, "")
			tell(out, "%s:", heading)
		}
		for _, line := range lines {
			tell(out, "  %s", line)
		}
	}
	excerpt := func(at source.Span) string { return at.Place(a.dir) + ": " + report.Excerpt(at) }
	section("left for you to change", lists.Map(left.Blocked, func(r diag.Related) string {
		return r.Span.Place(a.dir) + ": " + diag.MaskMessage(r.Message)
	}))
	section("left, though these may mean the group"+remedy, lists.Map(left.Words, excerpt))
	section("left in comments and messages"+remedy, lists.Map(left.Prose, excerpt))
	section("left in other files", source.RelAll(a.dir, left.OtherFiles))
	section("not searched", lists.Map(left.Unread, func(u diag.Unchecked) string {
		return source.Rel(a.dir, u.Path) + ": " + diag.MaskMessage(u.Reason)
	}))
}
