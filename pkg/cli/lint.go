package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// linter holds the flags and state of the lint command.
type linter struct {
	*app
	projectFlags
	fixing                          fixFlags
	format, severity, failOn        choice
	output, baseline, writeBaseline string
	summary, since                  string
	showAll, failOnUnchecked, hook  bool
	// change is set if only the findings that a change introduces are reported.
	change *judgedChange
}

func (a *app) lintCommand() *cobra.Command {
	l := &linter{app: a, projectFlags: projectFlags{defaultPaths: true}}
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check inventories and the playbooks that use them",
		Long: `Check inventories and the playbooks that use them. With no path, check those that the setting "paths"
lists, or else the whole project.

Each inventory is checked on its own, against the playbooks that target its groups.
Name both an inventory and a playbook to check that one run more strictly.
Outside the given paths, a problem that does not depend on the inventory is at most a warning, and is only counted.
With --since, report only what the change breaks, including names that it removes or renames, and count the rest.

The exit code is 0 if nothing is at or above --fail-on, 1 if something is, and 2 if the check could not run.`,
		Example: `  invcheck lint
  invcheck lint inventory/
  invcheck lint --since origin/main
  invcheck lint -i inventory/prod -p site.yml
  invcheck lint --fix inventory/prod
  invcheck lint --format sarif --output invcheck.sarif`,
		PreRunE: exclusiveFlags([][2]string{
			{"diff", "format"}, {"diff", "output"}, {"diff", "write-baseline"}, {"diff", "summary"},
			{"baseline", "write-baseline"}, {"output", "write-baseline"}, {"summary", "write-baseline"},
		}...),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("since") && l.since == "" {
				return errors.New("--since needs a revision, such as HEAD or origin/main")
			}
			return l.run(cmd.Context(), paths)
		},
	}
	l.register(cmd)
	l.registerPlaybooks(cmd)
	l.format.register(cmd, "format", "report format", report.Formats()...)
	l.severity.register(cmd, "severity", "the lowest severity to show", "warning", "error", "note")
	l.failOn.register(cmd, "fail-on", "the lowest severity that fails the check", "error", "warning", "note")
	flags := cmd.Flags()
	flags.StringVar(&l.output, "output", "", "write the report to `file`, and print the text report")
	flags.StringVar(&l.summary, "summary", "",
		"append the whole report as Markdown to `file` (default $GITHUB_STEP_SUMMARY with --format github)")
	flags.BoolVar(&l.showAll, "show-all", false, "list every finding and unchecked item in the text report")
	flags.BoolVar(&l.failOnUnchecked, "fail-on-unchecked", false, "fail unless every play was checked")
	flags.StringVar(&l.baseline, "baseline", "", "report only the findings that are not in `file`")
	flags.StringVar(&l.writeBaseline, "write-baseline", "", "accept the current findings, and record them in `file`")
	flags.StringVar(&l.since, "since", "", "report only what is new since the merge base with this git `revision`")
	flags.BoolVar(&l.hook, "hook", false, "like --since, for the commit or the push that pre-commit is checking")
	l.fixing.register(cmd)
	return cmd
}

func (l *linter) run(ctx context.Context, paths []string) error {
	if l.output == standardStream {
		l.output = ""
	}
	earlier, err := l.openHistory(ctx)
	if err != nil {
		return err
	}
	defer earlier.close()
	w, err := l.open(ctx, l.app, paths)
	if errors.Is(err, discover.ErrNothingToCheck) && w != nil && earlier.hasNothingEither(ctx, w.Request) {
		l.say("invcheck: there is no inventory and no playbook here, before or after the change")
		return l.report(w, new(check.Outcome))
	}
	if err == nil && l.fixing.writes() {
		w, _, err = l.recoverWrite(ctx, w)
	}
	if err != nil {
		return err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return err
	}
	if err := l.refuseInputs(outcome); err != nil {
		return err
	}
	if outcome, err = l.compare(ctx, earlier, w, outcome); err != nil {
		return err
	}
	if l.fixing.isOn() || l.writeBaseline == "" {
		if outcome, err = l.applyFixes(ctx, w, outcome); err != nil {
			return err
		}
	}
	if l.writeBaseline != "" {
		return l.record(w, l.change.judge(outcome))
	}
	if err := l.accept(w, outcome); err != nil {
		return err
	}
	if !l.fixing.diff {
		if err := l.report(w, outcome); err != nil {
			return err
		}
	}
	mustCheckAll := l.failOnUnchecked || w.Settings.FailOnUnchecked
	if len(outcome.AtLeast(severityOf(l.failOn))) > 0 || mustCheckAll && !outcome.Coverage.IsComplete() {
		return errFindings
	}
	return nil
}

// refuseInputs refuses to overwrite a project file. That would happen if a flag's value were left out and the flag took
// a path to check instead.
func (l *linter) refuseInputs(outcome *check.Outcome) error {
	for _, path := range []string{l.output, l.summary, l.writeBaseline} {
		if path != "" && outcome.IsInput(source.Abs(l.dir, path)) {
			return fmt.Errorf("%q is part of the project and was not overwritten; name another file to write", path)
		}
	}
	return nil
}

func severityOf(flag choice) diag.Severity {
	severity, _ := diag.ParseSeverity(flag.word) // The flag accepts only valid severities.
	return severity
}

// lowestShown never hides a finding that fails the check.
func (l *linter) lowestShown() diag.Severity {
	return min(severityOf(l.severity), severityOf(l.failOn))
}

func (l *linter) shown(outcome *check.Outcome) []diag.Finding {
	return outcome.AtLeast(l.lowestShown())
}

func (l *linter) record(w *discover.Workspace, outcome *check.Outcome) error {
	findings := l.shown(outcome)
	if err := l.writeFile(l.writeBaseline, check.NewBaseline(w.Root, findings).Write); err != nil {
		return err
	}
	l.say("invcheck: recorded %s in %s", diag.Count(len(findings), "finding"), l.writeBaseline)
	return nil
}

func (l *linter) baselinePath() string {
	if l.baseline == "" {
		return ""
	}
	return source.Abs(l.dir, l.baseline)
}

func (l *linter) accept(w *discover.Workspace, outcome *check.Outcome) error {
	if path := w.Settings.Baseline; l.baseline == "" && path != "" && !l.tree.IsFile(path) {
		l.say("invcheck: the settings name the baseline %s, which does not exist; --write-baseline creates it",
			source.Rel(l.dir, path))
	}
	stale, err := l.keepReported(outcome)
	for _, entry := range stale {
		l.say("invcheck: the baseline no longer needs its entry for %s: %s [%s]", entry.File, entry.Message, entry.Rule)
	}
	return err
}

// writeFile replaces the file at path atomically.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if path == standardStream {
		return write(a.stdout)
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := patch.WriteFile(source.Abs(a.dir, path), content.String()); err != nil {
		return fmt.Errorf("cannot write %q: %w", path, source.Reason(err))
	}
	return nil
}
