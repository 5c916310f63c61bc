package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/command/refactor"
	"github.com/invcheck/invcheck/pkg/internal/edit/patch"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

// fixFlags control whether lint changes the project.
type fixFlags struct {
	patchFlags
	fix, unsafe bool
}

func (f *fixFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.fix, "fix", false, "apply the safe fixes, and report what remains")
	flags.BoolVar(&f.unsafe,
		"unsafe-fixes", false, "like --fix, but also apply guesses and fixes that may change a working run")
	f.patchFlags.register(flags, "print the fixes as a unified diff instead of the report, and write nothing")
}

func (f *fixFlags) writes() bool { return f.isOn() && !f.diff }

func (f *fixFlags) isOn() bool { return f.fix || f.unsafe || f.diff }

// applyFixes applies the allowed fixes, prints them, and returns a check of the fixed project. Without a fix flag, it
// only decides which fixes the report may call safe.
func (l *linter) applyFixes(
	ctx context.Context, w *discover.Workspace, outcome *check.Outcome,
) (*check.Outcome, error) {
	options := refactor.FixOptions{Unsafe: l.fixing.unsafe, Lowest: l.lowestShown(), Baseline: l.baselinePath()}
	options.Narrow = l.narrow()
	if !l.fixing.isOn() {
		return refactor.Judge(ctx, w, outcome, options)
	}
	fixed, err := refactor.Fix(ctx, w, outcome, options)
	if err != nil {
		return nil, err
	}
	by := patch.Writer{Command: l.fixCommand(w, l.fixing.unsafe, l.lowestShown())}
	if err := l.applyOrPrint(fixed.Plan, w.Top(), l.fixing.patchFlags, by); err != nil {
		return nil, err
	}
	out, verb := l.stdout, "fixed"
	if l.printsDocument() {
		out = l.stderr
	}
	if l.fixing.diff {
		verb = "would fix"
	}
	for _, f := range fixed.Findings {
		printLine(out, "%s %s: %s [%s]", verb, f.Span.Place(l.dir), diag.MaskMessage(f.Message), f.Rule)
	}
	l.printPlan(out, fixed.Plan, l.fixing.diff)
	l.printLeft(out, fixed.Left, l.showAll)
	if l.fixing.diff {
		return outcome, l.printRemaining(fixed)
	}
	if len(fixed.Findings) > 0 && out == l.stdout {
		printLine(out, "")
	}
	return fixed.Remaining, nil
}

// printsDocument reports whether standard output is machine-readable, so that messages must go elsewhere.
func (l *linter) printsDocument() bool {
	printsReport := l.output == "" && report.Format(l.format.word) != report.Text
	return printsReport || l.fixing.diff || l.writeBaseline == standardStream
}

// printRemaining prints a summary, since --diff replaces the report.
func (l *linter) printRemaining(fixed *refactor.Fixed) error {
	for _, f := range fixed.Held {
		printLine(l.stderr, "%s: %s", f.Span.Place(l.dir), diag.MaskMessage(f.Details[len(f.Details)-1]))
	}
	if _, err := l.keepReported(fixed.Remaining); err != nil {
		return err
	}
	count := diag.Count(len(fixed.Findings), "finding")
	printLine(l.stderr, "%s would be fixed, and %d would remain", count, len(l.shown(fixed.Remaining)))
	return nil
}

// fixHint returns the command that applies a finding's fix in w, or "" if the given paths rule it out.
func (l *linter) fixHint(w *discover.Workspace, f diag.Finding) string {
	if refactor.Outside(w, f.Fix) != "" {
		return ""
	}
	return l.fixCommand(w, !f.Fix.Safe, f.Severity)
}

// fixCommand returns the command that fixes the findings in w at or above the lowest severity. It omits -e, whose
// values may be secret.
func (l *linter) fixCommand(w *discover.Workspace, unsafe bool, lowest diag.Severity) string {
	words := []string{"invcheck", "lint", "--fix"}
	if unsafe {
		words[2] = "--unsafe-fixes"
	}
	if lowest == diag.Note {
		words = append(words, "--severity", "note")
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, report.ShellWord(value))
			}
		}
	}
	add("--since", l.since)
	add("--baseline", l.baseline)
	add("--snapshot", l.snapshot)
	if chosen := w.Request.Release; chosen != nil {
		add("--ansible-core", chosen.String())
	}
	add("-i", w.Request.Sources...)
	add("-p", w.Request.Playbooks...)
	for _, path := range w.Request.Paths {
		words = append(words, report.ShellWord(path))
	}
	return strings.Join(words, " ")
}
