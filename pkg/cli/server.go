package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/server"
)

func (a *app) serverCommand() *cobra.Command {
	var severity choice
	cmd := &cobra.Command{
		Use:   "server",
		Short: "Serve an editor over the Language Server Protocol",
		Long: `Serve an editor over the Language Server Protocol, on standard input and output. The editor starts it.

It shows what lint reports as you type. It completes groups, hosts and variables, shows their hosts and values,
finds where they are defined and used, and renames groups and hosts. It writes no file and runs no script.`,
		Example:           "  invcheck server\n  invcheck server --severity note",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := server.Serve(cmd.Context(), server.Options{
				In: a.stdin, Out: a.stdout, Log: a.stderr,
				Disk: source.Disk{}, Getenv: a.getenv,
				Lowest: severityOf(severity), Version: version(), Release: a.release.chosen,
			})
			if errors.Is(err, server.ErrNoShutdown) { // The protocol asks for the exit code 1.
				return errFindings
			}
			return err
		},
	}
	severity.register(cmd, "severity", "the lowest severity to show", "warning", "error", "note")
	cmd.Flags().Bool("stdio", true, "has no effect; some editors always pass it")
	cmd.Flags().Int("clientProcessId", 0, "has no effect; some editors always pass it")
	return cmd
}
