package rules

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/rewrite"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/reads"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// pass is the state of one rule while it checks one project. Most rules loop over one of:
//
//   - p.Inventories, for what an inventory shows alone;
//   - p.Scopes, for an inventory together with its runs and the names that they use;
//   - p.Runs, for the plays of one playbook on one inventory.
//
// A rule starts a finding with about, aboutRun or aboutCode, and records it with report. The other report methods also
// merge the findings that have one cause.
type pass struct {
	*names.Project
	shared         *shared
	inventoryFixes *rewrite.Inventories
	rule           *Rule
	findings       []diag.Finding
}

// Prepare does the slow part of Check that needs no runs, so that it can overlap with following them.
func Prepare(p *project.Project) {
	for _, inv := range p.Inventories {
		reads.Of(p).Unread(inv)
	}
}

// Check returns the findings of all rules for a project, with grounds but no severity. If ctx is cancelled, the result
// is incomplete. It also returns the runs in which a value may fail, and does not search those that isClean rules out.
func Check(
	ctx context.Context, of *names.Project, isClean func(*flow.Run) bool,
) (findings []diag.Finding, unclean map[*flow.Run]bool) {
	for _, s := range of.Scopes {
		findings = append(findings, loadFindings(of, s)...)
	}
	common := &shared{ctx: ctx, valueCache: valueCache{isClean: isClean}}
	fixes := rewrite.InventoriesOf(of.Project)
	for _, found := range memo.Parallel(All, func(rule *Rule) []diag.Finding {
		p := &pass{Project: of, shared: common, inventoryFixes: fixes, rule: rule}
		if rule.run != nil && ctx.Err() == nil {
			rule.run(p)
		}
		return p.findings
	}) {
		findings = append(findings, found...)
	}
	return findings, (&pass{Project: of, shared: common}).uncleanRuns()
}

// forRuns checks the runs in parallel, each with its own pass, and keeps the findings in order.
func (p *pass) forRuns(check func(*pass, *flow.Run)) {
	for _, found := range memo.Parallel(p.Runs, func(run *flow.Run) []diag.Finding {
		own := &pass{Project: p.Project, shared: p.shared, inventoryFixes: p.inventoryFixes, rule: p.rule}
		check(own, run)
		return own.findings
	}) {
		p.findings = append(p.findings, found...)
	}
}

// report records a finding. Its evidence defaults to that of the file that it is in.
func (p *pass) report(f diag.Finding) {
	f.Rule = p.rule.Name
	if f.Evidence == 0 {
		f.Evidence = p.EvidenceAt(f.Span.Path())
	}
	p.findings = append(p.findings, f)
}

// reportName records a finding that is merged with the rule's other findings about the same name.
func (p *pass) reportName(f diag.Finding) {
	f.Cause = p.rule.Name + " " + f.Name
	p.report(f)
}

// reportPlace records a finding that is merged with the rule's other findings about the same name at the same place.
func (p *pass) reportPlace(f diag.Finding) {
	f.Cause = fmt.Sprint(p.rule.Name, " ", f.Span.Path(), " ", f.Span.Start, " ", f.Name)
	p.report(f)
}

// Weights of the effects of a missing name. The merged finding takes its message from the heaviest.
const (
	weightUnused uint8 = iota
	weightUnevaluated
	weightSwitchedOff
	weightSkipped
	weightFailure
	// weightScenarioKey is for a key in a scenario's group_vars that was expected to create the group. That mistake
	// causes the other effects.
	weightScenarioKey
)

// reportMissing records an effect of a missing name. It is merged with the other effects, whichever rule finds them.
func (p *pass) reportMissing(name string, weight uint8, f diag.Finding) {
	f.Cause, f.Weight = "missing "+name, weight
	p.report(f)
}

// misnamedCause returns the cause that merges all findings about the name of a group in an inventory.
func misnamedCause(s *names.Scope, group string) string { return "misnamed " + s.Name + " " + group }

// about returns a partial finding about one inventory.
func about(s *names.Scope, certainty diag.Certainty) diag.Finding {
	return diag.Finding{
		Grounds:     diag.Grounds{Certainty: certainty, Evidence: s.Evidence},
		Inventories: inventoryNames(s.Inventory),
	}
}

// aboutRun returns a partial finding about one run.
func aboutRun(run *flow.Run, certainty diag.Certainty) diag.Finding {
	return diag.Finding{
		Grounds:     diag.Grounds{Certainty: certainty, Evidence: run.Evidence},
		Inventories: inventoryNames(run.Inventory),
	}
}

// aboutCode returns the grounds of a finding that does not depend on the inventory.
func aboutCode(certainty diag.Certainty) diag.Grounds { return diag.Grounds{Certainty: certainty} }

func inventoryNames(inv *project.Inventory) []string {
	if inv.IsPlaceholder() {
		return nil
	}
	return []string{inv.Name}
}

// patternCertainty returns the certainty of a mistake in a play's pattern: CertainIfRun if the play gets no hosts.
func patternCertainty(play *flow.Play) diag.Certainty {
	if play.Hosts.Best() == flow.Never && play.Unread == nil && play.Run().Limit == nil {
		return diag.CertainIfRun
	}
	return diag.Likely
}

// rel returns a path as the user would write it.
func (p *pass) rel(path string) string { return source.Rel(p.Workspace.Dir, path) }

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
	place := diag.Related{Span: play.Span, Lead: diag.AlsoAt}
	if play.Hosts != nil {
		place.Span = play.Hosts.Span()
	}
	if play.Name != "" {
		place.Message = strconv.Quote(play.Name)
	}
	return place
}

// hostList returns hosts as the subject of a sentence, and a count for choosing the singular or plural.
func hostList(run *flow.Run, hosts flow.Hosts) (string, int) {
	if names := run.HostNames(slices.Collect(hosts.All())); len(names) > 0 {
		return diag.List(names), len(names)
	}
	return "its hosts", 2
}

func lines(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
