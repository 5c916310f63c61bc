package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/command/showconfig"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func (a *app) configCommand() *cobra.Command {
	var flags projectFlags
	var format choice
	cmd := &cobra.Command{
		Use:   "config [PATH...]",
		Short: "Show the configuration in effect, where it comes from, and what was skipped",
		Long: `Show what lint would use, given the same paths and flags: the projects, their inventories and
playbooks and how they are paired, each Ansible setting with its origin, and what was skipped and why.`,
		Example: `  invcheck config
  invcheck config inventory/prod --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			w, err := flags.open(cmd.Context(), a, paths)
			if errors.Is(err, discover.ErrNothingToCheck) { // The output may show why, so go on.
				a.say("invcheck: %v", err)
			} else if err != nil {
				return err
			}
			return showconfig.Write(a.stdout, report.Format(format.word), w)
		},
	}
	flags.register(cmd)
	flags.registerPlaybooks(cmd)
	format.register(cmd, "format", "output format", string(report.Text), string(report.JSON))
	return cmd
}
