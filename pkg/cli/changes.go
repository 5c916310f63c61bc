package cli

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// patchFlags ask for a patch in place of the edits.
type patchFlags struct{ diff, showSecrets bool }

func (f *patchFlags) register(flags *pflag.FlagSet, diffUsage string) {
	flags.BoolVar(&f.diff, "diff", false, diffUsage)
	flags.BoolVar(&f.showSecrets, "show-secrets", false, "do not mask what looks like a secret in the patch of --diff")
}

// applyOrPrint applies a plan, or prints it as a patch with paths relative to top.
func (a *app) applyOrPrint(plan *patch.Plan, top string, flags patchFlags, by patch.Writer) error {
	if flags.diff {
		diff := plan.Diff(top)
		if masked, isMasked := patch.MaskDiff(diff); isMasked && !flags.showSecrets {
			a.say("invcheck: secrets are masked in this patch, so it may not apply; --show-secrets prints it whole")
			diff = masked
		}
		_, err := io.WriteString(a.stdout, diff)
		return err
	}
	remarks, err := plan.Apply(by)
	for _, remark := range remarks {
		a.say("invcheck: %s", remark)
	}
	return err
}

// printPlan prints the files that a plan moves and edits.
func (a *app) printPlan(out io.Writer, plan *patch.Plan, asDiff bool) {
	moved, edited := "moved", "edited"
	if asDiff {
		moved, edited = "would move", "would edit"
	}
	dir := a.tree.Real(a.dir)
	for _, m := range plan.Moves() {
		printLine(out, "%s %s to %s", moved, source.Rel(dir, m.From), source.Rel(dir, m.To))
	}
	switch paths := plan.Edited(); len(paths) {
	case 0:
	case 1:
		printLine(out, "%s %s", edited, source.Rel(dir, paths[0]))
	default:
		printLine(out, "%s %d files: %s", edited, len(paths), diag.List(source.RelAll(dir, paths)))
	}
}

// These limit the lists that printLeft prints, unless --show-all is given.
const (
	maxBlockedShown = 30
	maxLeftShown    = 5
)

// printLeft lists the places that still have the old name, or may have it.
func (a *app) printLeft(out io.Writer, left rewrite.Left, showAll bool) {
	section := func(heading string, count, most int, line func(i int) string) {
		if count == 0 {
			return
		}
		printLine(out, "")
		printLine(out, "%s:", heading)
		if showAll || count <= most+1 {
			most = count
		}
		for i := range most {
			printLine(out, "  %s", line(i))
		}
		if most < count {
			printLine(out, "  and %d more (--show-all lists them)", count-most)
		}
	}
	excerpts := func(spans []source.Span) func(int) string {
		return func(i int) string { return spans[i].Place(a.dir) + ": " + report.Excerpt(spans[i]) }
	}
	section("left for you to check", len(left.Blocked), maxBlockedShown, func(i int) string {
		return left.Blocked[i].Span.Place(a.dir) + ": " + diag.MaskMessage(left.Blocked[i].Message)
	})
	section("not traced: the name is not known before the run, and may be the old one",
		len(left.Untraced), maxLeftShown, excerpts(left.Untraced))
	section("left, since these mean something else", len(left.Words), maxLeftShown, excerpts(left.Words))
	section("left in comments and messages", len(left.Prose), maxLeftShown, excerpts(left.Prose))
	section("left in files that Ansible does not read", len(left.OtherFiles), maxLeftShown, func(i int) string {
		return source.Rel(a.dir, left.OtherFiles[i])
	})
	unread := a.unreadLines(left.Unread, showAll)
	section("not searched", len(unread), maxLeftShown, func(i int) string { return unread[i] })
}

// unreadLines describes what could not be searched. Unless showAll is set, several items of a kind share one line.
func (a *app) unreadLines(unread []diag.Unchecked, showAll bool) (lines []string) {
	plurals := map[diag.UncheckedKind]string{
		diag.Encrypted:    "encrypted files",
		diag.NotInstalled: "roles or collections that are not installed",
		diag.NotRun:       "inventory scripts or plugins that were not run",
	}
	names := map[diag.UncheckedKind][]string{}
	for _, u := range unread {
		names[u.Kind] = append(names[u.Kind], cmp.Or(u.Name, source.Rel(a.dir, u.Path)))
	}
	isListed := map[diag.UncheckedKind]bool{}
	for _, u := range unread {
		switch {
		case showAll || len(names[u.Kind]) == 1 || plurals[u.Kind] == "":
			lines = append(lines, source.Rel(a.dir, u.Path)+": "+diag.MaskMessage(u.Reason))
		case !isListed[u.Kind]:
			isListed[u.Kind] = true
			lines = append(lines, plurals[u.Kind]+": "+diag.List(lists.Unique(names[u.Kind])))
		}
	}
	return lines
}
