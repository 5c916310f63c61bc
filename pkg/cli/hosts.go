package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

func (a *app) hostsCommand() *cobra.Command {
	var flags inventoryFlags
	cmd := &cobra.Command{
		Use:   "hosts PATTERN",
		Short: "Print the hosts that a pattern matches, in Ansible's order",
		Long: `Print the hosts that a pattern matches, one per line, in Ansible's order.
Terms that match nothing are explained on standard error. The exit code is 1 if no host matches.`,
		Example: `  invcheck hosts -i inventory/prod 'web:&eu:!canary'`,
		Args:    argCount(1, 1, "one pattern"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return flags.completeGroups(cmd, *a, typed), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			inv, config, err := flags.load(cmd.Context(), a)
			if err != nil {
				return err
			}
			hosts, err := a.matchHosts(inv, config, args[0])
			if err != nil {
				return err
			}
			out := bufio.NewWriter(a.stdout)
			for _, h := range hosts {
				fmt.Fprintln(out, report.Line(inv.HostName(h)))
			}
			return out.Flush()
		},
	}
	flags.register(cmd)
	return cmd
}

// completeGroups returns group names for the last term of a pattern. It runs no script and reads no input.
func (f inventoryFlags) completeGroups(cmd *cobra.Command, quiet app, typed string) []cobra.Completion {
	f.runScripts = false
	quiet.stdin, quiet.stderr = strings.NewReader(""), io.Discard
	if isPipe(f.snapshot) {
		f.snapshot = ""
	}
	inv, _, err := f.load(cmd.Context(), &quiet)
	if err != nil {
		return nil
	}
	split := strings.LastIndexAny(typed, ",:&! ") + 1
	var completions []cobra.Completion
	for _, name := range inv.GroupNames() {
		if strings.HasPrefix(name, typed[split:]) && report.Safe(name) == name {
			completions = append(completions, typed[:split]+name)
		}
	}
	return completions
}
