package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// renamer holds the flags of the rename command.
type renamer struct {
	*app
	refactor.RenameRequest
	patchFlags
	showAll bool
}

func (a *app) renameCommand() *cobra.Command {
	r := &renamer{app: a}
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Rename a group or a host everywhere in the project",
		Long: `Rename a group or a host in inventories, the names of group_vars and host_vars files, patterns, lookups,
conditions, the variables that hold its name, and commands in scripts and CI files.
A host that Ansible reaches by its name gets that name as its ansible_host.

The rename is complete if every other occurrence of OLD is known to mean something else, such as a role or a tag,
no code depends on how the name is spelled, and every play gets the same hosts and every host the same values.

The exit code is 0 if the rename is complete, 1 if it was made and a place is left for you to check,
and 2 if it was refused and nothing was changed.`,
		Example: `  invcheck rename kube-master kube_control_plane --diff
  invcheck rename web web_servers
  invcheck rename app1 core1`,
		Args:              argCount(2, 2, "the old name and the new one"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Old, r.New = args[0], args[1]
			return r.run(cmd.Context())
		},
	}
	r.register(cmd.Flags(), "print the changes as a unified diff, and write nothing")
	cmd.Flags().BoolVar(&r.IsHost, "host", false, "rename the host, if a group has the same name")
	cmd.Flags().BoolVar(&r.showAll, "show-all", false,
		"list every place that keeps the old name, not only the first few")
	cmd.Flags().BoolVar(&r.Everywhere, "everywhere", false,
		"also change the other whole words in YAML, JSON, INI, TOML and template files")
	return cmd
}

func (r *renamer) run(ctx context.Context) error {
	w, err := r.openWhole(ctx)
	if err != nil {
		return err
	}
	if !r.diff {
		var cut *patch.Interrupted
		if w, cut, err = r.recoverWrite(ctx, w); err != nil {
			return err
		}
		if cut != nil && cut.Made && cut.Command == r.command() {
			return r.finished(cut.Writer)
		}
	}
	renamed, err := refactor.Rename(ctx, w, r.RenameRequest)
	if err != nil {
		return err
	}
	by := patch.Writer{Command: r.command(), Unproved: !renamed.IsProved()}
	if err := r.applyOrPrint(renamed.Plan, w.Top(), r.patchFlags, by); err != nil {
		return err
	}
	out := r.stdout
	if r.diff {
		out = r.stderr
	}
	r.printChanges(out, renamed)
	r.printLeft(out, renamed.Left, r.showAll)
	r.printEffects(out, renamed)
	if !renamed.IsProved() {
		return errFindings
	}
	return nil
}

func (r *renamer) command() string {
	command := "invcheck rename " + report.ShellWord(r.Old) + " " + report.ShellWord(r.New)
	if r.IsHost {
		command += " --host"
	}
	if r.Everywhere {
		command += " --everywhere"
	}
	return command
}

// finished reports a rename that was interrupted after it had changed every file.
func (r *renamer) finished(by patch.Writer) error {
	printLine(r.stdout, "renamed %q to %q", r.Old, r.New)
	if by.Unproved {
		printLine(r.stdout, "not proved: something differed or was left for you to change; `invcheck lint` may show it")
		return errFindings
	}
	return nil
}

func (r *renamer) printChanges(out io.Writer, renamed *refactor.Renamed) {
	verb := "renamed"
	if r.diff {
		verb = "would rename"
	}
	printLine(out, "%s %s %q to %q", verb, renamed.Noun(), r.Old, r.New)
	if renamed.Addressed {
		printLine(out, "%s keeps its address through a new ansible_host=%s", r.New, r.Old)
	}
	r.printPlan(out, renamed.Plan, r.diff)
}

func (r *renamer) printEffects(out io.Writer, renamed *refactor.Renamed) {
	printLine(out, "")
	for _, f := range renamed.Findings {
		printLine(out, "new %s: %s: %s [%s]", f.Severity, f.Span.Place(r.dir), diag.MaskMessage(f.Message), f.Rule)
	}
	for _, u := range renamed.Unchecked {
		printLine(out, "no longer checked: %s: %s", source.Rel(r.dir, u.Path), diag.MaskMessage(u.Reason))
	}
	for _, change := range renamed.Vars {
		printLine(out, "changed: %s", change.Describe(r.dir))
	}
	for _, change := range renamed.Plays {
		printLine(out, "changed: %s", change.Describe(r.dir))
	}
	printLine(out, "%s", verdict(renamed))
}

// verdict claims only what was checked.
func verdict(renamed *refactor.Renamed) string {
	switch runs := diag.Count(renamed.Runs, "run"); {
	case len(renamed.Plays) > 0:
		return "not every play gets the same hosts as before, in " + runs
	case len(renamed.Blocked) > 0:
		n := len(renamed.Blocked)
		return fmt.Sprintf("not proved: %s %s left for you to check",
			diag.Count(n, "place"), diag.Agree(n, "is", "are"))
	case renamed.Runs == 0:
		return "no playbook found, so no play was compared"
	case !renamed.IsProved():
		return "no play was seen to get other hosts, in " + runs + ", but something else changed"
	case len(renamed.Untraced) > 0:
		n := len(renamed.Untraced)
		return fmt.Sprintf("every play gets the same hosts as before, in %s, as far as the files that were read show; "+
			"%s %s not traced", runs, diag.Count(n, "name"), diag.Agree(n, "was", "were"))
	case len(renamed.Unread) > 0:
		return "every play gets the same hosts as before, in " + runs + ", as far as the files that were read show"
	default:
		return "every play gets the same hosts as before, in " + runs
	}
}
