package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/report"
	"github.com/invcheck/invcheck/pkg/internal/respell"
	"github.com/invcheck/invcheck/pkg/internal/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// renamer is one use of the rename command.
type renamer struct {
	*app
	respell.Request
	diff bool
}

func (a *app) renameCommand() *cobra.Command {
	r := &renamer{app: a}
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename a group everywhere in the project",
		Long: `Rename a group in inventories, their templates, Molecule scenarios, the names of group_vars files,
host patterns, lookups, group_by, add_host and the variables that hold its name.

Hosts, roles and tags keep their names. Every other place where OLD stands as a whole word is listed.
Each run is then followed again, to see whether every play still gets the same hosts.

The exit code is 0 if every run is as before, 1 if one is not, and 2 if nothing was renamed.`,
		Example: `  invcheck rename kube-master kube_control_plane --diff
  invcheck rename web web_servers`,
		Args:              takes(2, 2, "the old name and the new one"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Old, r.New = args[0], args[1]
			return r.run(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&r.diff, "diff", false, "print the changes as a unified diff, and write nothing")
	cmd.Flags().BoolVar(&r.Everywhere, "everywhere", false, "also change the other whole words in YAML, INI and template files")
	return cmd
}

func (r *renamer) run(ctx context.Context) error {
	w, err := r.openWhole(ctx)
	if err != nil {
		return err
	}
	renamed, err := rewrite.Rename(ctx, w, r.Request)
	if err != nil {
		return err
	}
	if err := r.carryOut(renamed.Plan, w.Top(), r.diff); err != nil {
		return err
	}
	out := r.stdout
	if r.diff {
		out = r.stderr
	}
	r.tellChanges(out, renamed)
	r.tellLeft(out, renamed.Renaming)
	r.tellEffects(out, renamed)
	if !renamed.Keeps() {
		return errFindings
	}
	return nil
}

func (r *renamer) tellChanges(out io.Writer, renamed *rewrite.Renamed) {
	verb := "renamed"
	if r.diff {
		verb = "would rename"
	}
	tell(out, "%s group %q to %q", verb, r.Old, r.New)
	r.tellPlan(out, renamed.Plan, r.diff)
}

func (r *renamer) tellLeft(out io.Writer, renaming *respell.Renaming) {
	var blocked, unknown, prose []string
	for _, left := range renaming.Left {
		switch place := left.Span.Place(r.dir); {
		case left.Reason != "":
			blocked = append(blocked, place+": "+left.Reason)
		case left.InProse:
			prose = append(prose, place+": "+report.Excerpt(left.Span))
		default:
			unknown = append(unknown, place+": "+report.Excerpt(left.Span))
		}
	}
	section := func(heading string, lines []string) {
		if len(lines) > 0 {
			tell(out, "")
			tell(out, "%s:", heading)
		}
		for _, line := range lines {
			tell(out, "  %s", line)
		}
	}
	section("left for you to change", blocked)
	section("left, though these may mean the group (--everywhere changes them)", unknown)
	section("left in comments and messages (--everywhere changes them)", prose)
	section("left in files that are not YAML, INI or templates", source.RelAll(r.dir, renaming.OtherFiles))
}

func (r *renamer) tellEffects(out io.Writer, renamed *rewrite.Renamed) {
	tell(out, "")
	for _, f := range renamed.Findings {
		tell(out, "new %s: %s: %s [%s]", f.Severity, f.Span.Place(r.dir), diag.MaskMessage(f.Message), f.Rule)
	}
	for _, u := range renamed.Unchecked {
		tell(out, "no longer checked: %s: %s", source.Rel(r.dir, u.Path), diag.MaskMessage(u.Reason))
	}
	for _, change := range renamed.Vars {
		tell(out, "changed: %s", change.Describe(r.dir))
	}
	for _, change := range renamed.Plays {
		tell(out, "changed: %s", change.Describe(r.dir))
	}
	switch runs := diag.Count(renamed.Runs, "run"); {
	case renamed.Runs == 0:
		tell(out, "no playbook found, so no play was compared")
	case len(renamed.Plays) == 0:
		tell(out, "every play gets the same hosts as before, in %s", runs)
	default:
		tell(out, "not every play gets the same hosts as before, in %s", runs)
	}
}
