package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/command/diff"
)

func (a *app) diffCommand() *cobra.Command {
	var flags projectFlags
	var format choice
	var against []string
	var exitCode, runFilters bool
	cmd := &cobra.Command{
		Use:   "diff [REVISION]",
		Short: "Show what changed since a git revision, or what one inventory has and another lacks",
		Long: `Compare the working tree with a git revision, by default HEAD. New errors, hosts that lose plays and new
first hosts come first. Then come each inventory's hosts, groups, plays and variables, without their values.
It ends with the ansible-playbook commands for the runs that the change may affect.
The revision is read through git; the working tree is not touched.

With --against, compare two inventories instead: the groups and variables that only one has, and the plays
that get no host in the other.

The exit code is 1 if an inventory in the working tree does not parse, or with --exit-code if anything differs.`,
		Example: `  invcheck diff
  invcheck diff origin/main -i inventory/prod -p site.yml
  invcheck diff origin/main --format markdown > comment.md
  invcheck diff -i inventory/staging --against inventory/prod`,
		Args:              argCount(0, 1, "one revision at most"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(a, nil)
			if err != nil {
				return err
			}
			var result diff.Result
			switch {
			case len(against) == 0:
				result, err = diff.Run(cmd.Context(), request, append(args, "HEAD")[0], runFilters)
			case len(args) > 0 || runFilters:
				err = errors.New(
					"--against compares two inventories of the working tree, " +
						"so it takes no revision and no --run-filters",
				)
			default:
				request.Choose = a.chooseInventory
				result, err = diff.Against(cmd.Context(), request, against)
			}
			if err != nil {
				return err
			}
			if err := diff.Write(a.stdout, result, format.word); err != nil {
				return err
			}
			if result.Fails() || exitCode && result.Differs() {
				return errFindings
			}
			return nil
		},
	}
	// A script or a snapshot describes only the current hosts, so diff has no flags for them.
	flags.registerSources(cmd)
	flags.registerExtraVars(cmd)
	flags.registerPlaybooks(cmd)
	format.register(cmd, "format", "output format", diff.Formats...)
	cmd.Flags().StringArrayVar(
		&against, "against", nil, "compare with the inventory of this `source`, not with a revision (repeatable)",
	)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 if anything differs")
	cmd.Flags().BoolVar(
		&runFilters,
		"run-filters",
		false,
		"let git run its smudge filters, such as git-crypt's, on the revision's files",
	)
	return cmd
}
