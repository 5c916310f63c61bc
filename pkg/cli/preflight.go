package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/preflight"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

func (a *app) preflightCommand() *cobra.Command {
	var flags projectFlags
	cmd := &cobra.Command{
		Use:   "preflight [flags] ARGUMENTS...",
		Short: "Check a command of ansible-playbook before it runs",
		Long: `Take the arguments of ansible-playbook, check that one run, and show the hosts of its plays.
It exits 1 if the run would fail or miss a host that you named, and 2 if Ansible would refuse the arguments.
No baseline applies.

It never prompts and connects to no host. Its own flags go before Ansible's arguments.`,
		Example: `  invcheck preflight -i inventory/prod site.yml --limit 'web:!canary'
  invcheck preflight "$@" && ansible-playbook "$@"`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, words []string) error {
			words, err := parseOwnFlags(cmd, words)
			if err != nil {
				return err
			}
			args, err := cmdline.ParseArgs(cmdline.Playbook, cmdline.Typed(words))
			switch {
			case args.Help:
				return cmd.Help()
			case err != nil:
				return explainOwnFlag(cmd, err)
			case args.NoRun:
				return nil
			}
			return a.preflight(cmd.Context(), flags, args)
		},
	}
	flags.registerDynamic(cmd)
	return cmd
}

// parseOwnFlags sets the command's own flags from the start of words, and returns the rest.
func parseOwnFlags(cmd *cobra.Command, words []string) ([]string, error) {
	for len(words) > 0 && strings.HasPrefix(words[0], "--") {
		name, value, hasValue := strings.Cut(words[0][2:], "=")
		flag := cmd.Flag(name)
		if flag == nil || name == "help" {
			break
		}
		switch words = words[1:]; {
		case hasValue:
		case flag.NoOptDefVal != "":
			value = flag.NoOptDefVal
		case len(words) == 0:
			return nil, fmt.Errorf("--%s needs a value", name)
		default:
			value, words = words[0], words[1:]
		}
		if err := flag.Value.Set(value); err != nil {
			return nil, fmt.Errorf("--%s: %w", name, err)
		}
	}
	return words, nil
}

// explainOwnFlag explains where invcheck's own flags go, if err is about one or a typo of one. They are not accepted
// among Ansible's arguments, because a wrapper script passes those to Ansible, which would reject them.
func explainOwnFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*cmdline.UnknownFlagError](err)
	if !ok {
		return err
	}
	name, isLong := strings.CutPrefix(unknown.Flag, "--")
	if isLong && cmd.Flag(name) != nil {
		return fmt.Errorf("%s is invcheck's own flag, so it goes before Ansible's arguments", unknown.Flag)
	}
	if near, ok := closestFlag(cmd, name); ok && isLong && unknown.Suggestion == "" {
		return fmt.Errorf("%w; did you mean invcheck's own --%s, which goes before Ansible's arguments?", err, near)
	}
	return err
}

func (a *app) preflight(ctx context.Context, flags projectFlags, args cmdline.Args) error {
	request, err := flags.request(a, nil)
	if err != nil {
		return err
	}
	loader, err := request.Loader()
	if err != nil {
		return err
	}
	config, err := a.ansibleConfig(loader)
	if err != nil {
		return err
	}
	request.Sources = preflight.Sources(args, request, os.LookupEnv)
	if len(args.Inventories) == 0 && len(request.Sources) > 0 {
		a.say("invcheck: ANSIBLE_INVENTORY is set and empty, so Ansible uses the working directory as its inventory")
	}
	if request.Sources, err = request.ChosenSources(config); err != nil {
		return err
	}
	hasDefault := a.tree.Entry(source.Abs(a.dir, ansiblecfg.DefaultInventory)).Kind != source.Missing
	if len(request.Sources) == 0 && hasDefault {
		request.Sources = []string{ansiblecfg.DefaultInventory}
	} else if len(request.Sources) == 0 {
		a.say("invcheck: no inventory is given or configured, so Ansible has only localhost")
		if listed := a.listedChoices(loader.Settings); listed != nil {
			a.say("invcheck: Ansible does not read %s, which lists %s", settings.FileName, diag.List(listed))
		}
		request.Sources = []string{preflight.NoInventory}
	}
	command, err := preflight.Open(ctx, request, config, args, os.LookupEnv)
	if err != nil {
		return err
	}
	if err := a.refuseFailed(command.Projects[0].Inventories[0].AsRead); err != nil {
		return err
	}
	if err := a.refuseBrokenPlaybooks(command.Projects[0]); err != nil {
		return err
	}
	result, err := command.Check(ctx)
	if err != nil {
		return err
	}
	if err := result.WriteText(a.stdout); err != nil || result.Passes() {
		return err
	}
	return errFindings
}
