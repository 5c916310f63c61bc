package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/molecule"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
)

func (l *linter) report(w *discover.Workspace, outcome *check.Outcome) error {
	result, format := outcome.Result, report.Format(l.format.word)
	result.Findings = scenariosLast(w.Root, l.shown(outcome))
	options := report.Options{
		Dir:     l.dir,
		Version: version(),
		FixHint: func(f diag.Finding) string { return l.fixHint(w, f) },
	}
	options.Folding = l.folding(w)
	if format == report.SARIF {
		for _, rule := range rules.All {
			help := report.RuleHelp{Name: rule.Name, Summary: rule.Doc.Summary, Markdown: rule.Markdown()}
			options.Rules = append(options.Rules, help)
		}
	}
	if err := l.summarize(&result, options); err != nil {
		return err
	}
	if l.output != "" {
		write := func(w io.Writer) error { return report.Write(w, format, &result, options) }
		if err := l.writeFile(l.output, write); err != nil {
			return err
		}
		format = report.Text
	}
	options.Color = l.color
	return report.Write(l.stdout, format, &result, options)
}

// folding hides the warnings in a fork's upstream code, unless they fail the check.
// Nothing is hidden for a run that the flags name.
func (l *linter) folding(w *discover.Workspace) report.Folding {
	folding := report.Folding{Off: l.showAll}
	if len(w.Request.Paths) > 0 || len(l.playbooks) == 0 {
		folding.IsOutside = func(f diag.Finding) bool {
			return f.Severity < severityOf(l.failOn) && len(f.Inventories) == 0 && !w.Covers(f.Span.Path())
		}
	}
	return folding
}

// summarize writes the summary of a CI step. A write error fails the command only with --summary.
func (l *linter) summarize(result *diag.Result, options report.Options) error {
	write := func(w io.Writer) error { return report.WriteSummary(w, result, options) }
	if l.summary != "" {
		return l.appendFile(l.summary, write)
	}
	if path := l.getenv("GITHUB_STEP_SUMMARY"); path != "" && report.Format(l.format.word) == report.GitHub {
		if err := l.appendFile(path, write); err != nil {
			l.say("invcheck: cannot write the step summary: %v", err)
		}
	}
	return nil
}

func (a *app) appendFile(path string, write func(io.Writer) error) error {
	if path == standardStream {
		return write(a.stdout)
	}
	file, err := os.OpenFile(source.Abs(a.dir, path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, source.Reason(err))
	}
	return nil
}

// scenariosLast moves the findings that are in a Molecule scenario, or only about scenarios, after all others.
func scenariosLast(root string, findings []diag.Finding) []diag.Finding {
	isReal := func(path string) bool { return !molecule.IsInScenario(root, path) }
	var first, last []diag.Finding
	for _, f := range findings {
		if isReal(f.Span.Path()) && (len(f.Inventories) == 0 || slices.ContainsFunc(f.Inventories, isReal)) {
			first = append(first, f)
		} else {
			last = append(last, f)
		}
	}
	return append(first, last...)
}
