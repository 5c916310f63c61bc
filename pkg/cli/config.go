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
		Short: "Show what is in force, where it came from, and what was passed over",
		Long: `Show what lint would work with, given the same paths and flags: the projects, their inventories and
playbooks and how these are paired, each of Ansible's settings with its origin, and what was passed over and why.`,
		Example: `  invcheck config
  invcheck config inventory/prod --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			w, err := flags.open(cmd.Context(), a, paths)
			if errors.Is(err, discover.ErrNothingToCheck) { // That is an answer here, and the rest may tell why.
				a.say("invcheck: %v", err)
			} else if err != nil {
				return err
			}
			return showconfig.Write(a.stdout, report.Format(format.word), w)
		},
	}
	flags.register(cmd)
	flags.registerPlaybooks(cmd)
	format.register(cmd, "format", "the kind of output", string(report.Text), string(report.JSON))
	return cmd
}
