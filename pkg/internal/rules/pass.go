package rules

import (
	"context"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/project"
)

// pass is one project while the rules look at it.
type pass struct {
	*project.Project
	ctx      context.Context
	findings []diag.Finding
}

// Check follows every run of a project and applies the rules. If ctx ends, the result is cut short.
func Check(ctx context.Context, w *project.Workspace, p *project.Project) ([]diag.Finding, []*flow.Run) {
	s := &pass{Project: p, ctx: ctx}
	for _, inv := range p.Inventories {
		for _, f := range inv.AsRead.Findings {
			f.Inventories = []string{inv.Name}
			s.findings = append(s.findings, f)
		}
	}
	for _, rule := range slices.Clone(All) {
		if rule.run != nil {
			rule.run(s)
		}
	}
	follower := flow.NewFollower(p)
	var runs []*flow.Run
	for _, pair := range p.Pairs {
		runs = append(runs, follower.Follow(ctx, pair, flow.Options{}))
	}
	return s.findings, runs
}
