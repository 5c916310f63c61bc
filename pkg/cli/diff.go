package cli

import (
	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/diff"
)

func (a *app) diffCommand() *cobra.Command {
	var flags projectFlags
	var format choice
	var exitCode, runFilters bool
	cmd := &cobra.Command{
		Use:   "diff [REVISION]",
		Short: "Show what changed since a git revision, in groups and in each play's hosts",
		Long: `Compare the working tree with a git revision, by default HEAD. For each inventory, show the hosts and groups
that come and go, the plays that gain or lose hosts, first hosts that code reads, and new findings.
The revision is read through git; the working tree is not touched.

The exit code is 1 if an inventory in the working tree does not parse, or with --exit-code if anything differs.`,
		Example: `  invcheck diff
  invcheck diff origin/main -i inventory/prod -p site.yml
  invcheck diff origin/main --format markdown > comment.md`,
		Args:              takes(0, 1, "one revision at most"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(a, nil)
			if err != nil {
				return err
			}
			result, err := diff.Run(cmd.Context(), request, append(args, "HEAD")[0], runFilters)
			if err != nil {
				return err
			}
			if err := result.Write(a.stdout, format.word); err != nil {
				return err
			}
			if result.Failed || exitCode && result.Differs() {
				return errFindings
			}
			return nil
		},
	}
	// A script or a snapshot tells of today alone, so their flags are not offered.
	flags.registerSources(cmd)
	flags.registerExtraVars(cmd)
	flags.registerPlaybooks(cmd)
	format.register(cmd, "format", "the kind of output", diff.Formats...)
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 if anything differs")
	cmd.Flags().BoolVar(&runFilters, "run-filters", false, "let git run its smudge filters, such as git-crypt's, on the revision's files")
	return cmd
}
