// Package check runs the rules on a workspace, assigns severities, and folds, suppresses and sorts the findings.
package check

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/eval/secret"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/rules"
	"github.com/invcheck/invcheck/pkg/internal/workspace/discover"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// Outcome is what a check found, at every severity, and the runs that it followed.
type Outcome struct {
	diag.Result
	Runs []*flow.Run
	// Names has the resolved names of each project of the workspace.
	Names []*names.Project
	// Unclean holds the runs in which the search for failing values finds one, or leaves something out.
	Unclean map[*flow.Run]bool

	workspace   *discover.Workspace
	secretNames secret.Names
}

// Run checks every project of w. It fails if ctx is cancelled, or if there are too many findings.
func Run(ctx context.Context, w *discover.Workspace) (*Outcome, error) {
	return Rerun(ctx, w, func(*flow.Run) bool { return false })
}

// Rerun is Run after an edit. It skips the search for failing values in the runs that isClean knows to be clean still.
func Rerun(ctx context.Context, w *discover.Workspace, isClean func(*flow.Run) bool) (*Outcome, error) {
	for _, p := range w.Projects {
		if err := checkUseCount(w, p); err != nil {
			return nil, err
		}
	}
	o := &Outcome{workspace: w, Unclean: map[*flow.Run]bool{}}
	var parts []Outcome
	checkProject := func(p *project.Project) (part Outcome) {
		memo.Together(
			func() { part.Names = []*names.Project{names.Resolve(ctx, w, p)} },
			func() { rules.Prepare(p) },
		)
		part.Findings, part.Unclean = rules.Check(ctx, part.Names[0], isClean)
		part.Findings = assignSeverities(part.Names[0], part.Findings)
		return part
	}
	memo.Together(
		func() { parts = memo.Parallel(w.Projects, checkProject) },
		func() { o.secretNames = secret.NamesIn(w.Projects) },
	)
	for _, part := range parts {
		o.Findings = append(o.Findings, part.Findings...)
		o.Names = append(o.Names, part.Names...)
		o.Runs = append(o.Runs, part.Names[0].Runs...)
		maps.Copy(o.Unclean, part.Unclean)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o.Findings = suppress(merge(w, o.Findings), o.files(), rules.Names(), o.checkedPaths())
	o.applySettings()
	o.Findings = memo.Parallel(o.Findings, o.secretNames.MaskFinding)
	slices.SortFunc(o.Findings, diag.Compare)
	if n := maxFindings.Max(); len(o.Findings) > n {
		return nil, tooManyFindings(w, o.Findings[n].Span)
	}
	o.gatherUnchecked()
	for i, u := range o.Unchecked {
		o.Unchecked[i].Reason, o.Unchecked[i].Name = o.secretNames.Mask(u.Reason), o.secretNames.Mask(u.Name)
	}
	o.count()
	return o, nil
}

// checkedPaths returns a test for the files that were fully checked, or nil if all were.
func (o *Outcome) checkedPaths() func(path string) bool {
	if len(o.workspace.Given) == 0 {
		return nil
	}
	return o.workspace.Covers
}

// files returns every file that may hold a suppression comment.
func (o *Outcome) files() []*source.File {
	var files []*source.File
	seen := map[*source.File]bool{} // The variables of one inventory share a source file.
	add := func(file *source.File) {
		if file != nil && !seen[file] && !o.workspace.Settings.Excluded(file.Path) {
			seen[file] = true
			files = append(files, file)
		}
	}
	addPath := func(path string) {
		file, _ := o.workspace.Tree.Read(path) // An unreadable file has no comments.
		add(file)
	}
	for _, p := range o.workspace.Projects {
		for _, inv := range p.Inventories {
			for _, path := range inv.Files {
				addPath(path)
			}
		}
		for _, file := range p.Files {
			add(file.Source)
		}
		for _, call := range p.Calls {
			addPath(call.Span.Path())
		}
	}
	for _, f := range o.Findings {
		if f.Span.IsName() && o.workspace.Tree.IsFile(f.Span.Path()) {
			addPath(f.Span.Path())
		}
	}
	return files
}

// IsInput reports whether path is an inventory, code or settings, which a report must not overwrite.
func (o *Outcome) IsInput(path string) bool {
	w := o.workspace
	if !w.Tree.IsFile(path) {
		return false
	}
	isIt := func(file *source.File) bool { return w.Tree.Real(file.Path) == w.Tree.Real(path) }
	return slices.Contains([]string{settings.FileName, project.ConfigName}, filepath.Base(path)) ||
		slices.ContainsFunc(o.files(), isIt) || w.Library.IsPlaybook(path)
}

// NamesOf returns the resolved names of one of the workspace's projects.
func (o *Outcome) NamesOf(p *project.Project) *names.Project {
	return o.Names[slices.Index(o.workspace.Projects, p)]
}

func (o *Outcome) gatherUnchecked() {
	o.Unchecked = slices.Clone(o.workspace.Unchecked)
	for _, p := range o.workspace.Projects {
		o.Unchecked = append(o.Unchecked, p.Unchecked...)
	}
	for _, run := range o.Runs {
		o.Unchecked = append(o.Unchecked, run.Unchecked()...)
	}
	o.Unchecked = slices.DeleteFunc(o.Unchecked, func(u diag.Unchecked) bool {
		return o.workspace.Settings.Excluded(u.Path)
	})
	for _, path := range o.workspace.Given {
		if o.workspace.Settings.Excluded(path) {
			reason := "the settings exclude it, so findings in it are not shown"
			o.Unchecked = append(o.Unchecked, diag.Unchecked{Path: path, Reason: reason, Kind: diag.Excluded})
		}
	}
	// List the paths that the user asked about first, since the text format shows only a few.
	rank := func(u diag.Unchecked) int {
		if o.workspace.Covers(u.Path) {
			return 0
		}
		return 1
	}
	slices.SortFunc(o.Unchecked, func(a, b diag.Unchecked) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	o.Unchecked = slices.Compact(o.Unchecked)
}

func (o *Outcome) count() {
	playbooks := map[string]bool{}
	for _, p := range o.workspace.Projects {
		for _, inv := range p.Inventories {
			if inv.Generated != nil {
				o.Scenarios++
			} else {
				o.Inventories++
			}
		}
		for _, program := range p.Programs {
			for _, file := range program.Playbooks {
				playbooks[file.Path] = true
			}
		}
	}
	o.Playbooks = len(playbooks)
	for _, p := range o.Names {
		for _, s := range p.Scopes {
			isReal := !s.IsPlaceholder() && !s.Template && s.Generated == nil
			if isReal && s.Evidence > diag.Inactive && len(s.Runs) == 0 {
				o.UnpairedInventories++
			}
		}
	}
	o.measureCoverage()
}

// Accept drops the findings that the baseline at path accepts, and returns the entries that match no finding. With no
// path it uses the baseline in the settings, if that exists.
func (o *Outcome) Accept(path string) (stale []BaselineEntry, err error) {
	w := o.workspace
	if path == "" {
		if path = w.Settings.Baseline; path == "" || !w.Tree.IsFile(path) {
			return nil, nil
		}
	}
	baseline, err := readBaseline(w.Tree, w.Root, path)
	if err != nil {
		return nil, err
	}
	for i, entry := range baseline.entries { // An earlier release stored such names unmasked.
		entry.Name, entry.Message = o.secretNames.Mask(entry.Name), o.secretNames.Mask(entry.Message)
		baseline.entries[i] = entry
	}
	o.Findings, stale = baseline.Filter(o.Findings, o.checkedPaths())
	return stale, nil
}

// AtLeast returns the findings of that severity or a higher one.
func (o *Outcome) AtLeast(lowest diag.Severity) []diag.Finding {
	return lists.Keep(o.Findings, func(f diag.Finding) bool { return f.Severity >= lowest })
}
