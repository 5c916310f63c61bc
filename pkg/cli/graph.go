package cli

import (
	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/command/graph"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

func (a *app) graphCommand() *cobra.Command {
	var flags projectFlags
	var format choice
	cmd := &cobra.Command{
		Use:   "graph",
		Short: "Draw the groups of an inventory",
		Long: `Draw the groups of an inventory, with their hosts and what lint finds.
With -p, add the groups that the run creates and the plays that use each group.
The html format is one page that needs no network. It also shows each host's groups and plays,
for the playbooks of -p or else for all that match the inventory. No format shows variables.

Without -i, the inventory is the configured one, or else the only one in the project.`,
		Example: `  invcheck graph -i inventory/prod
  invcheck graph -i inventory/prod -p site.yml --format html > groups.html
  invcheck graph -i inventory/prod --format dot | dot -Tsvg > groups.svg`,
		Args:              argCount(0, 0, "only flags"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			one, err := flags.openOne(cmd.Context(), a)
			if err != nil {
				return err
			}
			outcome, err := check.Run(cmd.Context(), one.Workspace)
			if err != nil {
				return err
			}
			withRuns, unchecked := len(flags.playbooks) > 0, one.inventory.Unchecked
			if withRuns {
				unchecked = outcome.Unchecked
			}
			g := graph.New(cmd.Context(), graph.Request{
				Workspace: one.Workspace, Project: one.project, Inventory: one.inventory, Outcome: outcome,
				WithRuns: withRuns, Format: format.word,
			})
			skipped := report.SkippedOf(a.dir, unchecked)
			for _, line := range report.FoldSkipped(skipped, "invcheck lint --show-all lists each") {
				a.say("not checked: %s", line)
			}
			return graph.Write(a.stdout, format.word, g)
		},
	}
	flags.register(cmd)
	flags.registerPlaybooks(cmd)
	format.register(cmd, "format", "output format", graph.Formats...)
	return cmd
}
