package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// planner holds the flags of the plan command.
type planner struct {
	*app
	projectFlags
	format          choice
	limitText, host string
	tasks           bool
}

func (a *app) planCommand() *cobra.Command {
	p := &planner{app: a}
	cmd := &cobra.Command{
		Use:   "plan [PLAYBOOK]",
		Short: "Show which hosts each play gets",
		Long: `Show every play in running order, with the hosts that it is certain to get and those that it may get.
This includes the groups that group_by and add_host create. For a play with no hosts, show the reason.
With --host and no playbook, list the playbooks and plays that run on that host.

Without -i, the inventory is the configured one, or else the only one in the project.
It exits 1 if the run has an error.`,
		Example: `  invcheck plan -i inventory/prod site.yml
  invcheck plan -i inventory/prod site.yml --host worker1
  invcheck plan -i inventory/prod --host worker1
  invcheck plan -i inventory/prod site.yml --tasks --limit worker1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && p.host != "" && p.limitText == "" {
				return nil
			}
			return argCount(1, 1, "one playbook")(cmd, args)
		},
		PreRunE: exclusiveFlags([2]string{"host", "tasks"}),
		RunE: func(cmd *cobra.Command, args []string) error {
			p.playbooks = args
			return p.run(cmd.Context())
		},
	}
	p.register(cmd)
	p.format.register(cmd, "format", "output format", "text", "json")
	flags := cmd.Flags()
	flags.StringVarP(&p.limitText, "limit", "l", "", "run only on the hosts of a `pattern`, or of @FILE")
	flags.StringVar(&p.host, "host", "", "explain one `host`: its groups, its plays and its variables files")
	flags.BoolVar(&p.tasks, "tasks", false, "show the tasks that run somewhere other than on the play's hosts")
	return cmd
}

func (p *planner) run(ctx context.Context) error {
	if err := p.parseLimit(); err != nil {
		return err
	}
	one, err := p.openOne(ctx, p.app)
	if err != nil {
		return err
	}
	if len(p.playbooks) == 0 {
		playbooks, err := plan.PlaybooksOf(ctx, one.Workspace, one.project, one.inventory, p.host)
		if err != nil {
			return err
		}
		return p.write(playbooks)
	}
	if err := p.checkLimit(one.inventory); err != nil {
		return err
	}
	outcome, err := check.Run(ctx, one.Workspace)
	if err != nil {
		return err
	}
	result, err := plan.Run(
		ctx,
		plan.Request{Workspace: one.Workspace, Project: one.project, Outcome: outcome, Host: p.host, Tasks: p.tasks},
	)
	if err != nil {
		return err
	}
	if err := p.write(result); err != nil || len(result.Errors) == 0 {
		return err
	}
	return errFindings
}

func (p *planner) write(result interface{ WriteText(io.Writer) error }) error {
	if p.format.word == "json" {
		return report.WriteJSON(p.stdout, result)
	}
	return result.WriteText(p.stdout)
}

// parseLimit splits --limit as the release of the working directory's project does.
func (p *planner) parseLimit() error {
	request := discover.Request{
		Tree: p.tree, Dir: p.dir, Getenv: p.getenv, RuleNames: rules.Names(), Release: p.release.chosen,
	}
	loader, _ := request.Loader() // Opening the project reports a fault in the settings.
	r := loader.ConfigAt(loader.StartDir(p.dir)).Release
	terms, err := cmdline.LimitTerms(r, p.tree, p.dir, cmdline.Typed([]string{p.limitText})[0])
	p.limit = cmdline.Pattern(terms)
	return err
}

// checkLimit warns about terms of --limit that match nothing. Like Ansible, it fails if the limit leaves no host.
func (p *planner) checkLimit(inv *project.Inventory) error {
	if p.limit == nil || !inv.IsComplete() {
		return nil
	}
	result, err := pattern.Match(inv, p.limit)
	if err != nil {
		return fmt.Errorf("--limit: %w", err)
	}
	if result.Unmatched != nil {
		names := lists.Map(result.Unmatched, func(term pattern.Term) string { return strconv.Quote(term.Name) })
		p.say("invcheck: --limit: the inventory has no group or host %s", diag.List(names))
	}
	if len(result.Hosts) == 0 {
		return fmt.Errorf("--limit %q leaves no host of the inventory, so Ansible would not start", p.limitText)
	}
	return nil
}
