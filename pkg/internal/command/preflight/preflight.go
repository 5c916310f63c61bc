// Package preflight checks one command of ansible-playbook before it is run.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/cmdline"
	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/command/plan"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// NoInventory is the source that stands for none: a list of no hosts.
const NoInventory = ","

// Result is what a command would do. It holds no variable's value but the names that plays take for hosts.
type Result struct {
	*plan.Plan
	// Faults are the reasons, beside the plan's errors, not to start the run.
	Faults []string
}

// Passes tells whether the run may start.
func (r *Result) Passes() bool { return len(r.Faults)+len(r.Errors) == 0 }

// Open loads the run that args ask for. r has all else, and as its Sources the inventory that Ansible would use.
func Open(ctx context.Context, r discover.Request, args cmdline.Args) (*discover.Workspace, error) {
	limit, err := cmdline.LimitTerms(r.Tree, r.Dir, args.Limit)
	if err != nil {
		return nil, err
	}
	r.AsTyped, r.Playbooks, r.Limit = true, cmdline.Texts(args.Playbooks), cmdline.Pattern(limit)
	var unread []diag.Unchecked
	for _, text := range cmdline.Texts(args.ExtraVars) {
		// What is read from a pipe would be gone when Ansible wants it.
		if path, isFile := strings.CutPrefix(text, "@"); isFile && isStream(r, source.Abs(r.Dir, path)) {
			unread = append(unread, diag.Unchecked{Path: source.Abs(r.Dir, path), Reason: "variables from a pipe, which is left for Ansible to read"})
		} else if text != "" {
			r.ExtraVars = append(r.ExtraVars, text)
		}
	}
	if len(args.Tags)+len(args.SkipTags) > 0 {
		unread = append(unread, diag.Unchecked{Path: r.Dir, Reason: "--tags and --skip-tags: the run is followed as if they were not given"})
	}
	w, err := discover.Open(ctx, r)
	if err == nil {
		w.Unchecked = append(w.Unchecked, unread...)
	}
	return w, err
}

func isStream(r discover.Request, path string) bool {
	return r.Tree.Entry(path).Kind == source.Special || path == "/dev/stdin"
}

// Check follows the run that Open loaded. It fails if ctx ends or the baseline cannot be read.
func Check(ctx context.Context, w *discover.Workspace) (*Result, error) {
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return nil, err
	}
	if _, err = outcome.Accept(""); err != nil {
		return nil, err
	}
	run, known, r := outcome.Runs[0], outcome.NamesOf(w.Projects[0]), &Result{}
	var doubts []report.Skipped
	judge := func(flag string, term pattern.Term) {
		switch miss := known.Miss(run, term); {
		case miss == nil:
		case errors.Is(miss.Err, pattern.ErrUnsupported):
			doubts = append(doubts, report.Skipped{Path: ".", Reason: fmt.Sprintf("%s: %v", flag, miss.Err)})
		case miss.Doubt == "":
			r.Faults = append(r.Faults, flag+": "+describe(term, miss))
			// The same cause is not told twice.
			outcome.Findings = lists.Keep(outcome.Findings, func(f diag.Finding) bool { return f.Name != term.Name })
		default:
			doubts = append(doubts, report.Skipped{Path: ".", Reason: fmt.Sprintf("%s: %q is not in the inventory as it was read, but %s", flag, term.Name, miss.Doubt)})
		}
	}
	for _, term := range run.Limit {
		judge("--limit", term)
	}
	for _, given := range run.GivenTerms() {
		judge("-e "+given.Var, given.Term.Term)
	}
	if r.Plan, err = plan.Run(ctx, plan.Request{Workspace: w, Project: w.Projects[0], Outcome: outcome}); err != nil {
		return nil, err
	}
	if slices.Equal(w.Request.Sources, []string{NoInventory}) {
		r.Inventory = "localhost alone"
	}
	if !slices.ContainsFunc(r.Plays, plan.Play.MayGetHosts) {
		r.Faults = append(r.Faults, "no play gets a host")
	} else if leavesNoHost(run) && len(r.Faults) == 0 {
		r.Faults = append(r.Faults, "--limit leaves no host of the inventory, so Ansible would not start")
	}
	r.Faults, r.Unchecked = lists.Unique(r.Faults), append(lists.Unique(doubts), r.Unchecked...)
	return r, nil
}

func describe(term pattern.Term, miss *names.Miss) string {
	if miss.Err != nil {
		return "Ansible stops at " + miss.Err.Error()
	}
	text := fmt.Sprintf("%q matches no group and no host", term.Name)
	if term.Op == pattern.Exclude {
		text += ", so it excludes nothing"
	}
	if miss.Suggestion != "" {
		text += fmt.Sprintf("; did you mean %q?", miss.Suggestion)
	}
	return text
}

// leavesNoHost follows Ansible's CLI.get_host_list, which holds the limit to the inventory before any play.
func leavesNoHost(run *flow.Run) bool {
	if run.Limit == nil || !run.Inventory.IsComplete() || run.Inventory.HostCount() == 0 {
		return false
	}
	result, err := pattern.Match(run.Inventory, run.Limit)
	return err == nil && len(result.Hosts) == 0
}
