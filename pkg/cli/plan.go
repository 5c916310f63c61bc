package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/check"
	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/pattern"
	"github.com/invcheck/invcheck/pkg/internal/plan"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/report"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// planner is one use of the plan command.
type planner struct {
	*app
	projectFlags
	format      choice
	limit, host string
	tasks       bool
}

func (a *app) planCommand() *cobra.Command {
	p := &planner{app: a}
	cmd := &cobra.Command{
		Use:   "plan PLAYBOOK",
		Short: "Show which hosts each play gets",
		Long: `Show every play in running order, with the hosts that it surely gets and those that it may get.
Groups that group_by and add_host make on the way count. An empty play says why it is empty.

Without -i, the inventory is the configured one, or else the only one in the project.`,
		Example: `  invcheck plan -i inventory/prod site.yml
  invcheck plan -i inventory/prod site.yml --host worker1
  invcheck plan -i inventory/prod site.yml --tasks --limit worker1`,
		Args:    takes(1, 1, "one playbook"),
		PreRunE: apart([2]string{"host", "tasks"}),
		RunE: func(cmd *cobra.Command, args []string) error {
			p.playbooks = args
			return p.run(cmd.Context())
		},
	}
	p.register(cmd)
	p.format.register(cmd, "format", "the kind of output", "text", "json")
	flags := cmd.Flags()
	flags.StringVarP(&p.limit, "limit", "l", "", "run only on the hosts of a `pattern`, or of @FILE")
	flags.StringVar(&p.host, "host", "", "explain one `host`: its groups, its plays and its files of variables")
	flags.BoolVar(&p.tasks, "tasks", false, "show the tasks that run somewhere other than on the play's hosts")
	return cmd
}

func (p *planner) run(ctx context.Context) error {
	one, err := p.openOne(ctx, p.app)
	if err != nil {
		return err
	}
	limit, err := p.readLimit(one.inventory)
	if err != nil {
		return err
	}
	outcome, err := check.Run(ctx, one.Workspace)
	if err != nil {
		return err
	}
	result, err := plan.Run(ctx, plan.Request{
		Workspace: one.Workspace, Project: one.project, Outcome: outcome, Limit: limit, Host: p.host, Tasks: p.tasks,
	})
	if err != nil {
		return err
	}
	if p.format.word == "json" {
		return report.WriteJSON(p.stdout, result)
	}
	return result.WriteText(p.stdout)
}

// readLimit returns the terms of --limit, with each @FILE replaced by its lines. Like Ansible, it fails if they leave no host.
func (p *planner) readLimit(inv *project.Inventory) ([]pattern.Term, error) {
	var terms []pattern.Term
	for _, term := range pattern.Parse(p.limit) {
		path, isFile := strings.CutPrefix(term.Text, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		file, err := p.tree.Read(source.Abs(p.dir, path))
		if err != nil {
			return nil, fmt.Errorf("--limit: %q: %w", path, source.Reason(err))
		}
		lines := pattern.Parse(strings.Join(strings.Fields(file.Text), ",") + ",")
		if len(lines) == 0 {
			return nil, fmt.Errorf("--limit: %q names no host", path)
		}
		terms = append(terms, lines...)
	}
	if terms == nil || inv.Open || inv.Sample {
		return terms, nil
	}
	result, err := pattern.Match(inv, terms)
	if err != nil {
		return nil, fmt.Errorf("--limit: %w", err)
	}
	var unmatched []string
	for _, term := range result.Unmatched {
		unmatched = append(unmatched, fmt.Sprintf("%q", term.Name))
	}
	if unmatched != nil {
		p.say("invcheck: --limit: the inventory has no group or host %s", diag.List(unmatched))
	}
	if len(result.Hosts) == 0 {
		return nil, fmt.Errorf("--limit %q leaves no host of the inventory, so Ansible would not start", p.limit)
	}
	return terms, nil
}
