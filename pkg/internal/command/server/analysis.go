package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/ansible/ansiblecfg"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/check"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// analysis is the result of a bare lint of one folder in one view. It is read-only.
type analysis struct {
	*view
	tree *source.Tree
	// root is the top of what was checked.
	root string
	// workspace is nil if there is nothing to check, or if it could not be loaded.
	workspace *discover.Workspace
	projects  []*names.Project
	runs      []*flow.Run
	// findings are those that lint reports, or else the error in a settings file that stops it.
	findings []diag.Finding
	// failure is an error that stopped the check and has no position in a file.
	failure error
	// inputs returns the resolved paths of the inventories, the code, and the files with findings.
	inputs func() map[string]bool
	// owners is as findOwners gives it.
	owners func() map[string]string
	// only is the folder of the project of a partial check, and whole is then what the last check of all saw.
	// In a partial analysis, only findings, inputs and owners cover the other projects.
	only  string
	whole *snapshot
	// secretNames masks the names that are made from secrets. Findings are masked already.
	secretNames func() secret.Names
	// settable remembers the variables that completion offers in each project.
	settable memo.Map[*project.Project, map[string]string]
}

// analyse checks the folder of c, using what c has cached. The result is incomplete if ctx has ended.
func (s *server) analyse(ctx context.Context, c *checker, r checkRequest) *analysis {
	last, _ := c.latest()
	a := &analysis{root: c.dir, only: r.only}
	var before *snapshot
	var owners map[string]string
	if last != nil {
		if before = cmp.Or(last.whole, last.snapshot); a.only != "" {
			a.whole, owners = before, last.owners()
		}
	}
	if r.isAfterEdits && last.isReusableFor(r.open) { // Typing does not wait for the disk, which the checker watches.
		a.view = newView(last.snapshot, r.open)
		a.tree = last.tree.Edited(a.view)
	} else {
		a.view = newView(newSnapshot(s.Disk, before), r.open)
		a.tree = c.cache.Tree(a.view)
	}
	a.inputs = sync.OnceValue(a.findInputs)
	a.owners = sync.OnceValue(func() map[string]string { return a.findOwners(owners) })
	a.secretNames = sync.OnceValue(a.findSecretNames)
	_, err := catchPanic(s.log, func() (struct{}, error) { return struct{}{}, s.lint(ctx, a) })
	switch {
	case a.only == "":
	case err == nil:
		a.keepOthers(last)
	case ctx.Err() == nil: // The edit may have left the project with nothing to check.
		return s.analyse(ctx, c, checkRequest{open: r.open})
	}
	fail := func(at source.Span, message string) {
		details := []string{"nothing is checked until this is fixed"}
		a.findings = []diag.Finding{{Severity: diag.Error, Span: at, Message: message, Details: details}}
	}
	if fault, ok := errors.AsType[*settings.Error](err); ok {
		fail(fault.Span, fault.Message)
	} else if fault, ok := errors.AsType[*ansiblecfg.Error](err); ok && fault.Span.File != nil {
		fail(fault.Span, "Ansible would not start: "+fault.Message)
	} else if !errors.Is(err, discover.ErrNothingToCheck) {
		a.failure = err
	}
	return a
}

// isReusableFor reports whether a check of these buffers may take the disk to be as a saw it. Other documents may be
// files that are not saved yet, and so add to folders. The disk under an empty analysis is not watched.
func (a *analysis) isReusableFor(open buffers) bool {
	anyText := func(_, _ *buffer) bool { return true }
	return a != nil && !a.isEmpty() && a.isSettled(a.root) && maps.EqualFunc(a.buffers, open, anyText)
}

func (s *server) lint(ctx context.Context, a *analysis) error {
	w, err := discover.Open(ctx, discover.Request{
		Tree: a.tree, Dir: a.root, Getenv: s.Getenv, RuleNames: rules.Names(), Release: s.Release, DefaultPaths: true,
		OnlyProject: a.only,
	})
	if err != nil {
		return err
	}
	outcome, err := check.Run(ctx, w)
	if err != nil {
		return err
	}
	a.root, a.workspace, a.projects, a.runs = w.Root, w, outcome.Names, outcome.Runs
	if _, err := outcome.Accept(""); err != nil {
		return err
	}
	a.findings = outcome.AtLeast(s.Lowest)
	return nil
}

func (a *analysis) findSecretNames() secret.Names {
	if a.workspace == nil {
		return secret.Names{}
	}
	return secret.NamesIn(a.workspace.Projects)
}

// isEmpty reports whether the folder has no Ansible files.
func (a *analysis) isEmpty() bool { return a.workspace == nil && a.findings == nil && a.failure == nil }

func (a *analysis) findInputs() map[string]bool {
	inputs := map[string]bool{}
	add := func(path string) {
		if path != "" {
			inputs[a.tree.Real(path)] = true
		}
	}
	for _, f := range a.findings {
		add(f.Span.Path())
	}
	if a.workspace == nil {
		return inputs
	}
	add(a.workspace.Settings.Baseline)
	for path := range a.owners() {
		inputs[path] = true
	}
	return inputs
}

// isInput reports whether the check is known to depend on the file at path.
func (a *analysis) isInput(path string) bool { return a.inputs()[a.tree.Real(path)] }

// projectsOf returns the innermost project around path, or all of them if there is none. The Molecule scenarios of
// a role are a project of their own, which follows the one around the role.
func (a *analysis) projectsOf(path string) []*names.Project {
	var innermost *names.Project
	var scenarios []*names.Project
	for _, p := range a.projects {
		switch {
		case !source.Within(p.Dir, path):
		case len(p.Inventories) > 0 && kindOf(p.Inventories[0]) == scenarioInventory:
			scenarios = append(scenarios, p)
		case innermost == nil || len(p.Dir) > len(innermost.Dir):
			innermost = p
		}
	}
	switch {
	case innermost == nil && scenarios == nil:
		return a.projects
	case innermost == nil || scenarios != nil && a.isInScenario(path):
		return scenarios
	}
	return append([]*names.Project{innermost}, scenarios...)
}
