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
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// pass is one project while a rule looks at it.
type pass struct {
	*names.Project
	shared         *shared
	inventoryFixes *rewrite.Inventories
	rule           *Rule
	findings       []diag.Finding
}

// Check returns the facts that the rules find in a project, with their grounds and no severity.
// If ctx ends, the result is cut short.
func Check(ctx context.Context, of *names.Project) []diag.Finding {
	var findings []diag.Finding
	for _, s := range of.Scopes {
		findings = append(findings, sourceFaults(of, s)...)
	}
	common, fixes := &shared{ctx: ctx}, rewrite.InventoriesOf(of.Project)
	for _, found := range memo.Parallel(All, func(rule *Rule) []diag.Finding {
		p := &pass{Project: of, shared: common, inventoryFixes: fixes, rule: rule}
		if rule.run != nil && ctx.Err() == nil {
			rule.run(p)
		}
		return p.findings
	}) {
		findings = append(findings, found...)
	}
	return findings
}

// forRuns checks the runs on all processors, each with a pass of its own, and keeps their facts in order.
func (p *pass) forRuns(check func(*pass, *flow.Run)) {
	for _, found := range memo.Parallel(p.Runs, func(run *flow.Run) []diag.Finding {
		own := &pass{Project: p.Project, shared: p.shared, inventoryFixes: p.inventoryFixes, rule: p.rule}
		check(own, run)
		return own.findings
	}) {
		p.findings = append(p.findings, found...)
	}
}

// report records a fact. With no evidence, it is about the file in which it stands.
func (p *pass) report(f diag.Finding) {
	if f.Rule = p.rule.Name; f.Evidence == 0 {
		f.Evidence = p.EvidenceAt(f.Span.Path())
	}
	p.findings = append(p.findings, f)
}

// reportName is report for a fact that several places or inventories may share. Those about one name become one finding.
func (p *pass) reportName(f diag.Finding) {
	f.Cause = p.rule.Name + " " + f.Name
	p.report(f)
}

// reportPlace is report for a fact that several runs or inventories may find at one place.
func (p *pass) reportPlace(f diag.Finding) {
	f.Cause = fmt.Sprint(p.rule.Name, " ", f.Span.Path(), " ", f.Span.Start, " ", f.Name)
	p.report(f)
}

// The weights of what comes of a missing name. The heaviest words the one finding about it.
const (
	weightUnused uint8 = iota
	weightUnevaluated
	weightSwitchedOff
	weightSkipped
	weightFailure
	// weightScenarioKey is a key under a scenario's group_vars that was taken to make the group, and so is the cause of the rest.
	weightScenarioKey
)

// reportMissing is report for one of the things that come of a missing name, whichever rule finds it.
func (p *pass) reportMissing(name string, weight uint8, f diag.Finding) {
	f.Cause, f.Weight = "missing "+name, weight
	p.report(f)
}

// misnamedCause is the cause of all that is to be said about the name of a group in an inventory.
func misnamedCause(s *names.Scope, group string) string { return "misnamed " + s.Name + " " + group }

// about returns the start of a fact about one inventory.
func about(s *names.Scope, certainty diag.Certainty) diag.Finding {
	return diag.Finding{Grounds: diag.Grounds{Certainty: certainty, Evidence: s.Evidence}, Inventories: namesOf(s.Inventory)}
}

// aboutRun returns the start of a fact about one run.
func aboutRun(run *flow.Run, certainty diag.Certainty) diag.Finding {
	return diag.Finding{Grounds: diag.Grounds{Certainty: certainty, Evidence: run.Evidence}, Inventories: namesOf(run.Inventory)}
}

// aboutCode returns the grounds of a fact that holds whatever the inventory.
func aboutCode(certainty diag.Certainty) diag.Grounds { return diag.Grounds{Certainty: certainty} }

func namesOf(inv *project.Inventory) []string {
	if inv.IsStandIn() {
		return nil
	}
	return []string{inv.Name}
}

// ifIdle returns how sure a fault in a play's pattern is: certain for the run, if the play is left without hosts.
func ifIdle(play *flow.Play) diag.Certainty {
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

// hostList names some hosts of a run, as the subject of a sentence, and says how many it stands for.
func hostList(run *flow.Run, hosts flow.Hosts) (string, int) {
	if names := run.HostNames(slices.Collect(hosts.All())); len(names) > 0 {
		return diag.List(names), len(names)
	}
	return "its hosts", 2
}

func lines(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
