package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

func (a *app) listCommand() *cobra.Command {
	var flags inventoryFlags
	var host string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Print the inventory as ansible-inventory --list does",
		Long: `Print the inventory as ansible-inventory --list does.
Without -i, it is the one in Ansible's configuration.
The exit code is 1 if a source or a file of variables does not parse.`,
		Example: `  invcheck list -i inventory/prod
  invcheck list -i inventory/prod --host web1`,
		Args:              argCount(0, 0, "only flags"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			inv, config, err := flags.load(cmd.Context(), a)
			if err != nil {
				return err
			}
			playbookDir := cmp.Or(config.PlaybookDir, a.dir)
			var skipped []diag.Unchecked
			if cmd.Flags().Changed("host") {
				var h inventory.HostID
				if h, err = a.oneHost(inv, config, host); err == nil {
					skipped, err = inv.WriteHost(a.stdout, playbookDir, h)
				}
			} else {
				skipped, err = inv.WriteList(a.stdout, playbookDir)
			}
			a.sayUnchecked(skipped)
			if err == nil && slices.ContainsFunc(skipped, a.isBroken) {
				return errFindings
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&host, "host", "", "print only the variables of the host with this `name`")
	return cmd
}

// isBroken reports whether a skipped variables file fails to load, rather than being encrypted.
func (a *app) isBroken(skipped diag.Unchecked) bool {
	file, err := a.tree.Read(skipped.Path)
	return err != nil || !yamlsrc.IsVault(file)
}

// oneHost accepts any pattern that matches one host, as ansible-inventory --host does.
func (a *app) oneHost(inv *inventory.Inventory, config *ansiblecfg.Config, text string) (inventory.HostID, error) {
	hosts, err := a.matchHosts(inv, config, text)
	if err != nil {
		return 0, err
	}
	if len(hosts) > 1 {
		return 0, fmt.Errorf("--host takes one host, and %q matches %d", text, len(hosts))
	}
	return hosts[0], nil
}
