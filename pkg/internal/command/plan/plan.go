// Package plan shows which hosts each play of a run gets and why, and where its tasks run.
package plan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// Request says which run to explain.
type Request struct {
	Workspace *discover.Workspace
	Project   *project.Project
	// Outcome is the result of checking the run. Listing its tasks modifies the run.
	*check.Outcome
	// Host names a host to explain, and Tasks asks for the tasks that run elsewhere.
	Host  string
	Tasks bool
}

// Plan is the output of the plan command. It holds no variable values.
type Plan struct {
	Version   int    `json:"version"`
	Playbook  string `json:"playbook"`
	Inventory string `json:"inventory"`
	Plays     []Play `json:"plays"`
	Host      *Host  `json:"host,omitzero"`
	// Errors are the findings that would fail a check of the run.
	Errors    []report.Brief   `json:"errors"`
	Unchecked []report.Skipped `json:"unchecked"`
}

// Play is one play, in running order.
type Play struct {
	Name string `json:"name"`
	report.Place
	Pattern string `json:"pattern"`
	// Hosts are the hosts that the play is certain to get. Possible are those that it may also get.
	Hosts    report.Hosts `json:"hosts"`
	Possible report.Hosts `json:"possible"`
	// Open is set if the play may also get unknown hosts.
	Open bool `json:"open"`
	// Reason explains why the play has no certain host. It is nil if it has one.
	Reason *Reason `json:"reason"`
	Tasks  []Task  `json:"tasks,omitzero"`
}

// MayGetHosts reports whether the play gets a host, or may get one.
func (p Play) MayGetHosts() bool { return len(p.Hosts) > 0 || p.isUnsure() }

// Task is a task that runs somewhere other than on each host of its play.
type Task struct {
	Name string `json:"name"`
	report.Place
	Keywords []string `json:"keywords"`
	// Controller, Hosts and Unknown say where the task runs. Unknown means a host that is chosen at run time.
	Controller bool         `json:"controller"`
	Hosts      report.Hosts `json:"hosts"`
	Unknown    bool         `json:"unknown"`
	// Certain is set if the task is certain to run in all those places.
	Certain bool `json:"certain"`
}

type explainer struct {
	Request
	project.Pair
	run *flow.Run
	// unlimited is the run without the limit.
	unlimited *flow.Run
}

func newExplainer(ctx context.Context, r Request, run *flow.Run) *explainer {
	e := &explainer{Request: r, Pair: *run.Pair, run: run, unlimited: run}
	if whole := *run.Pair; whole.Limit != nil {
		whole.Limit = nil
		e.unlimited = flow.NewFollower(r.Project).Follow(ctx, whole, flow.Options{})
	}
	if len(e.unlimited.Plays) < len(run.Plays) { // It was cancelled.
		e.unlimited = run
	}
	return e
}

// Run explains a run. It fails if the run has no such host, or if ctx is cancelled.
func Run(ctx context.Context, r Request) (*Plan, error) {
	e := newExplainer(ctx, r, r.Runs[0])
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	playbooks := source.RelAll(r.Workspace.Dir, append([]string{e.Program.Path}, e.Program.Then...))
	plan := &Plan{
		Version: report.JSONVersion, Playbook: strings.Join(playbooks, " "),
		Inventory: e.rel(e.Inventory.Name),
		Plays:     []Play{}, Errors: []report.Brief{}, Unchecked: report.SkippedOf(r.Workspace.Dir, r.Unchecked),
	}
	for i := range e.run.Plays {
		plan.Plays = append(plan.Plays, e.play(ctx, i))
	}
	for _, f := range r.Findings {
		if f.Severity == diag.Error {
			plan.Errors = append(plan.Errors, report.BriefOf(r.Workspace.Dir, f))
		}
	}
	var err error
	if r.Host != "" {
		if plan.Host, err = e.host(r.Host); err != nil {
			return nil, err
		}
	}
	return plan, ctx.Err()
}

func (e *explainer) rel(path string) string { return source.Rel(e.Workspace.Dir, path) }

func (e *explainer) place(span source.Span) report.Place {
	return report.PlaceOf(e.Workspace.Dir, span)
}

func (e *explainer) play(ctx context.Context, i int) Play {
	p := e.run.Plays[i]
	play := Play{
		Name: diag.MaskMessage(p.Play.Name), Place: e.place(p.Play.Span), Pattern: diag.Mask(p.Play.Pattern()),
		Hosts:    e.run.HostNames(p.Order(p.Hosts.Sure)),
		Possible: e.run.HostNames(p.Order(p.Hosts.Possible.Without(p.Hosts.Sure))),
		Open:     p.Hosts.Possible.Has(flow.Anyone),
	}
	switch best := p.Hosts.Best(); {
	case errors.Is(p.Err, pattern.ErrUnsupported):
		play.Open, play.Reason = true, reasonf(kindUnknown, "%v", p.Err)
	case best == flow.Sure:
	case best == flow.Possible:
		if reason, isInDoubt := e.whyOnlyMisspelt(p); reason != nil && len(play.Possible) == 0 {
			play.Reason, play.Open = reason, isInDoubt
		} else {
			play.Reason = e.whyUnsure(p)
		}
	default:
		play.Reason = e.whyEmpty(p, e.unlimited.Plays[i])
	}
	if e.Tasks {
		play.Tasks = []Task{}
		for _, route := range p.Routes(ctx) {
			play.Tasks = append(play.Tasks, e.task(route))
		}
	}
	return play
}

func (e *explainer) task(route *flow.Route) Task {
	task := Task{
		Name:     diag.MaskMessage(route.Task.Name),
		Place:    e.place(route.Task.Span),
		Keywords: route.Keywords,
		Hosts:    []string{},
	}
	if task.Name == "" {
		task.Name = route.Task.Module
	}
	task.Certain = !slices.ContainsFunc(route.Targets, func(t flow.Target) bool { return t.Level < flow.Sure })
	for _, target := range route.Targets {
		switch {
		case target.Controller:
			task.Controller = true
		case target.Host == "":
			task.Unknown = true
		default:
			task.Hosts = append(task.Hosts, target.Host)
		}
	}
	return task
}
