package rules

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/diag"
	"github.com/invcheck/invcheck/pkg/internal/discover"
	"github.com/invcheck/invcheck/pkg/internal/flow"
	"github.com/invcheck/invcheck/pkg/internal/memo"
	"github.com/invcheck/invcheck/pkg/internal/playbook"
	"github.com/invcheck/invcheck/pkg/internal/project"
	"github.com/invcheck/invcheck/pkg/internal/source"
)

// pass is one project while the rules look at it.
type pass struct {
	*project.Project
	ctx       context.Context
	workspace *discover.Workspace
	follower  *flow.Follower
	runs      []*flow.Run
	clusters  []*cluster
	// code is what all the project's files name, and unused what the roles that nothing runs name.
	code, unused *code
	programCode  memo.Map[*playbook.Program, *code]
	// isPartial tells whether the project's inventories lack most of what its plays target.
	isPartial func() bool

	rule     *Rule
	findings []diag.Finding
	byName   map[string]int
}

// Check follows every run of a project and applies the rules. If ctx ends, the result is cut short.
func Check(ctx context.Context, w *discover.Workspace, of *project.Project) ([]diag.Finding, []*flow.Run) {
	p := &pass{Project: of, ctx: ctx, workspace: w, follower: flow.NewFollower(of)}
	p.runs = memo.Parallel(p.Pairs, func(pair project.Pair) *flow.Run { return p.follower.Follow(ctx, pair, flow.Options{}) })
	p.code, p.unused = p.readCode(p.Files), p.readCode(p.Unused)
	p.isPartial = sync.OnceValue(p.lacksMostTargets)
	p.clusters = memo.Parallel(p.Inventories, p.newCluster)
	for _, c := range p.clusters {
		p.findings = append(p.findings, c.ownFindings()...)
	}
	for _, p.rule = range All {
		if p.rule.run != nil && ctx.Err() == nil {
			p.byName = map[string]int{}
			p.rule.run(p)
		}
	}
	for i := range p.findings {
		dropRepeats(&p.findings[i])
		p.softenGuess(&p.findings[i])
	}
	return p.findings, p.runs
}

// report records a finding of the rule at work.
func (p *pass) report(f diag.Finding) {
	f.Rule = p.rule.Name
	p.findings = append(p.findings, f)
}

// reportName is report for a cause that several inventories may share. Findings about one name become one:
// the gravest, with the places of the others.
func (p *pass) reportName(f diag.Finding) {
	i, seen := p.byName[f.Name]
	if !seen {
		p.byName[f.Name] = len(p.findings)
		p.report(f)
		return
	}
	kept := &p.findings[i]
	if f.Rule = kept.Rule; f.Severity > kept.Severity {
		*kept, f = f, *kept
	}
	if f.Severity == kept.Severity {
		kept.Inventories = append(kept.Inventories, f.Inventories...)
	}
	if f.Severity >= min(kept.Severity, diag.Warning) {
		kept.Related = append(append(kept.Related, diag.Related{Span: f.Span}), f.Related...)
		kept.Fix = joinFixes(kept.Fix, f.Fix)
	}
}

// joinFixes returns one fix with the edits of both, or nil if either is missing or they disagree.
func joinFixes(a, b *diag.Fix) *diag.Fix {
	if a == nil || b == nil {
		return nil
	}
	joined := &diag.Fix{Safe: a.Safe && b.Safe, Edits: slices.Clone(a.Edits)}
	for _, edit := range b.Edits {
		if i := slices.IndexFunc(a.Edits, func(e diag.Edit) bool { return e.Span == edit.Span }); i < 0 {
			joined.Edits = append(joined.Edits, edit)
		} else if a.Edits[i] != edit {
			return nil
		}
	}
	return joined
}

// dropRepeats leaves each related place once, and never the finding's own.
func dropRepeats(f *diag.Finding) {
	if len(f.Related) == 0 {
		return
	}
	seen := map[source.Span]bool{f.Span: true}
	f.Related = slices.DeleteFunc(slices.Clone(f.Related), func(r diag.Related) bool {
		isRepeat := seen[r.Span] || r.Span.File == nil
		seen[r.Span] = true
		return isRepeat
	})
}

// rel returns a path as the user would write it.
func (p *pass) rel(path string) string { return source.Rel(p.workspace.Dir, path) }

// isClosedEverywhere tells whether the project has inventories and all their names are known.
func (p *pass) isClosedEverywhere() bool {
	return len(p.clusters) > 0 && !slices.ContainsFunc(p.clusters, func(c *cluster) bool { return c.Open })
}

func placesOf(uses []*playbook.Use) []diag.Related {
	places := make([]diag.Related, 0, len(uses))
	for _, use := range uses {
		places = append(places, diag.Related{Span: use.Span})
		if use.Via.File != nil {
			places = append(places, diag.Related{Span: use.Via, Message: "through " + use.Var})
		}
	}
	return places
}

// playPlace returns the place of a play's pattern, with the play's name.
func playPlace(play *playbook.Play) diag.Related {
	place := diag.Related{Span: play.Span}
	if play.Hosts != nil {
		place.Span = play.Hosts.Span()
	}
	if play.Name != "" {
		place.Message = strconv.Quote(play.Name)
	}
	return place
}

func lines(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
