// Package preflight checks one command of ansible-playbook before it is run. It knows all the inputs of that run,
// so it is stricter than lint.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

// Result is what a command would do. It holds no variable's value but the names that plays take for hosts.
type Result struct {
	*plan.Plan
	// Faults are the reasons, beside the plan's errors, not to start the run.
	Faults []string
	// Warnings are about arguments that have no effect. They do not stop the run.
	Warnings []string
}

// Passes reports whether the run may start.
func (r *Result) Passes() bool { return len(r.Faults)+len(r.Errors) == 0 }

// checker collects what speaks against one run.
type checker struct {
	*Command
	run     *flow.Run
	names   *names.Project
	outcome *check.Outcome

	limitedHosts func() (flow.Hosts, bool)

	faults []string
	doubts []report.Skipped
}

// Check follows the run. No baseline applies, since a finding that is old still harms it. Check fails only if ctx ends.
func (c *Command) Check(ctx context.Context) (*Result, error) {
	outcome, err := check.Run(ctx, c.Workspace)
	if err != nil {
		return nil, err
	}
	k := &checker{Command: c, run: outcome.Runs[0], names: outcome.NamesOf(c.Projects[0]), outcome: outcome}
	k.limitedHosts = sync.OnceValues(k.findLimitedHosts)
	k.dropLeftOutFindings()
	k.checkCode()
	k.checkBatches()
	for _, term := range k.run.Limit {
		k.checkTerm("--limit", term)
	}
	for _, given := range k.run.GivenTerms() {
		k.checkTerm("-e "+given.Var, given.Term.Term)
		k.checkTargetInLimit("-e "+given.Var, given.Play, given.Term)
	}
	k.checkExtraVarNames()
	k.checkHostsVariables()
	k.checkRoleArguments()
	k.checkIgnoredWords()
	k.checkLimitedHosts()
	if k.run.NeverStarts() {
		k.failf("--start-at-task: no task matches %q; Ansible does not search dynamic includes", k.run.StartAt)
	}

	r := &Result{}
	request := plan.Request{Workspace: c.Workspace, Project: c.Projects[0], Outcome: outcome}
	if r.Plan, err = plan.Run(ctx, request); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(r.Plays, plan.Play.MayGetHosts) {
		if len(k.run.Program.UnreadImports) == 0 { // Such an import is listed as not checked.
			k.failf("no play gets a host")
		}
	} else if k.limitLeavesNoHost() && len(k.faults) == 0 {
		k.failf("--limit leaves no host of the inventory, so Ansible would not start")
	}
	r.Inventory = c.inventoryTitle()
	r.Faults, r.Warnings = lists.Unique(k.faults), lists.Unique(c.warnings)
	r.Unchecked = append(lists.Unique(k.doubts), r.Unchecked...)
	return r, nil
}

// inventoryTitle names every source of the inventory.
func (c *Command) inventoryTitle() string {
	if slices.Equal(c.Request.Sources, []string{NoInventory}) {
		return "localhost alone"
	}
	return strings.Join(lists.Map(c.Request.Sources, func(src string) string {
		return source.Rel(c.Dir, source.Abs(c.Dir, src))
	}), " and ")
}

func (k *checker) failf(format string, args ...any) {
	k.faults = append(k.faults, fmt.Sprintf(format, args...))
}

func (k *checker) doubtf(format string, args ...any) {
	k.doubts = append(k.doubts, report.Skipped{Path: ".", Reason: fmt.Sprintf(format, args...)})
}

// dropFindings removes the findings that a fault reports better, or that do not bear on this run.
func (k *checker) dropFindings(drop func(diag.Finding) bool) {
	k.outcome.Findings = slices.DeleteFunc(k.outcome.Findings, drop)
}

// checkTerm fails if a term that the user supplied matches nothing. origin says where it comes from.
func (k *checker) checkTerm(origin string, term pattern.Term) {
	switch miss := k.names.Miss(k.run, term); {
	case miss == nil:
	case errors.Is(miss.Err, pattern.ErrUnsupported):
		k.doubtf("%s: %v", origin, miss.Err)
	case miss.Doubt == "":
		k.failf("%s: %s", origin, describe(term, miss))
		k.dropFindings(func(f diag.Finding) bool { return f.Name == term.Name })
	default:
		k.doubtf("%s: %q is not in the inventory as it was read, but %s", origin, term.Name, miss.Doubt)
	}
}

func describe(term pattern.Term, miss *names.Miss) string {
	if miss.Err != nil {
		return "Ansible stops at " + miss.Err.Error()
	}
	text := fmt.Sprintf("%q matches no group and no host", term.Name)
	if term.Op == pattern.Exclude {
		text += ", so it excludes nothing"
	}
	switch {
	case strings.ContainsAny(term.Name, ", "): // Only a line of a limit file can hold these.
		text += "; a limit file takes one name on each line"
	case miss.Suggestion != "":
		text += fmt.Sprintf("; did you mean %q?", miss.Suggestion)
	}
	return text
}

func (k *checker) place(span source.Span) report.Place { return report.PlaceOf(k.Dir, span) }
