package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/command/vars"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// varsFlags holds the flags of the vars command.
type varsFlags struct {
	*app
	projectFlags
	format      choice
	play        int
	showSecrets bool
}

func (a *app) varsCommand() *cobra.Command {
	v := &varsFlags{app: a}
	cmd := &cobra.Command{
		Use:   "vars HOST [NAME...]",
		Short: "Show which value a host gets, where it is set, and what it overrides",
		Long: `Show each variable of a host: its value, where it is set, and the definitions that it overrides.

With -p, show them at the start of the host's first play, including role variables, play vars and vars_files.
Without -i, the inventory is the configured one, or else the only one in the project.
It exits 1 if a NAME is not set.`,
		Example: `  invcheck vars worker1 -i inventory/prod
  invcheck vars worker1 http_port -i inventory/prod -p site.yml --play 3`,
		Args: argCount(1, math.MaxInt, "a host"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(v.playbooks) > 1:
				return errors.New("vars takes one playbook")
			case cmd.Flags().Changed("play") && (v.play < 1 || v.playbooks == nil):
				return errors.New("--play takes the number, from 1, of a play in the playbook of -p")
			}
			return v.run(cmd.Context(), args[0], append([]string(nil), args[1:]...))
		},
	}
	v.register(cmd)
	v.format.register(cmd, "format", "output format", "text", "json")
	flags := cmd.Flags()
	flags.StringArrayVarP(&v.playbooks, "playbook", "p", nil, "include the variables of this `playbook`")
	flags.IntVar(&v.play, "play", 0, "use the play with this `number` in plan, instead of the host's first play")
	flags.BoolVar(&v.showSecrets, "show-secrets", false, "do not mask what looks like a secret")
	return cmd
}

func (v *varsFlags) run(ctx context.Context, host string, names []string) error {
	one, err := v.openOne(ctx, v.app)
	if err != nil {
		return err
	}
	request := vars.Request{
		Dir: v.dir, Tree: v.tree, Project: one.project, Inventory: one.inventory,
		Host: host, Names: names, Play: v.play, ShowSecrets: v.showSecrets,
	}
	if v.playbooks != nil {
		request.Pair = one.project.Pairs[0]
	}
	for _, arg := range v.extraVars {
		file, err := one.Library.ExtraVars(v.dir, arg)
		if err != nil {
			return err
		}
		request.Extra = append(request.Extra, file)
	}
	result, err := vars.Run(ctx, request)
	switch {
	case err != nil:
		return err
	case v.format.word == "json":
		err = report.WriteJSON(v.stdout, result)
	default:
		err = result.WriteText(v.stdout)
	}
	if err == nil && result.LacksNamed() {
		return errFindings
	}
	return err
}
