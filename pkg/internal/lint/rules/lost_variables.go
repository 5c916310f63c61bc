package rules

import (
	"context"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// FailuresWithout returns a finding, with no message or severity, for each task that surely fails because inv lacks
// one of some variables. It leaves out the variables that undefined-variable checks, and those that -e or something
// that was not read may set.
func FailuresWithout(ctx context.Context, of *names.Project, inv *project.Inventory, lost []string) []diag.Finding {
	p := &pass{Project: of, shared: &shared{ctx: ctx}, rule: undefinedVariable}
	lost = lists.Keep(lost, func(name string) bool {
		return p.nearbyVariables().byName[name] == nil && !p.isPassedAnywhere(name)
	})
	if len(lost) == 0 {
		return nil
	}
	search := p.Follower.NewValueSearch(func(*project.Inventory) []string { return lost })
	for _, run := range p.Runs {
		if run.Inventory != inv || run.Evidence == diag.Inactive {
			continue
		}
		for _, failure := range search.Failures(ctx, run) {
			if failure.Fault != flow.UnsetVariable || !slices.Contains(lost, failure.Name) ||
				p.asksFor(run.Program, failure.Name) {
				continue
			}
			if f := p.failureFinding(failure); f.Certainty != diag.Possible {
				f.Span, f.Name, f.Details, f.Related = failure.At, failure.Name, []string{p.stopsAt(failure)}, nil
				p.report(f)
			}
		}
	}
	return p.findings
}
