package rules

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/workspace/project"
)

// missingFiles yields the missing files of import_tasks and vars_files, with each playbook that needs them.
func (p *pass) missingFiles(yield func(*playbook.Program, playbook.MissingFile) bool) {
	for _, program := range p.Programs {
		if p.Workspace.IsLinkedTo(program.Path) { // It is run from the link's folder, which has the files.
			continue
		}
		for _, slot := range program.Plays {
			for _, missing := range program.Body(slot.Play).Missing {
				if !yield(program, missing) {
					return
				}
			}
		}
	}
}

// suggestPath adds a suggestion for a missing path to a finding, and reports whether it found one. It tries the same
// path relative to the project's folder, and then files with a similar name.
func (p *pass) suggestPath(f *diag.Finding, path string) bool {
	near := source.Abs(p.Dir, f.Name)
	if !p.Tree().IsFile(near) {
		near = project.NearPath(p.Tree(), path)
	}
	if near == f.Span.Path() || !p.Tree().IsFile(near) {
		return false
	}
	f.Suggestion = source.Rel(filepath.Dir(f.Span.Path()), near)
	f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	return true
}

// folderDoubt returns a doubt if a folder in path is missing and some file mentions it, since that may create it.
func (p *pass) folderDoubt(path string) diag.Doubt {
	outermost := ""
	for dir := filepath.Dir(path); p.Tree().Entry(dir).Kind == source.Missing; dir = filepath.Dir(dir) {
		outermost = filepath.Base(dir)
	}
	if outermost == "" {
		return diag.Doubt{}
	}
	if m := p.Workspace.Mentions(outermost); cmp.Or(m.Word, m.InPath, m.InManual).File != nil {
		return diag.Mentioned.Because("%s mentions the folder, so it may be created before a run",
			p.rel(cmp.Or(m.Word, m.InPath, m.InManual).Path()))
	}
	return diag.Doubt{}
}

// runsInPlace reports whether a playbook is run where it is. One deep in the tree may be left over, and one that also
// lacks a local role may be copied into another project first.
func (p *pass) runsInPlace(program *playbook.Program) bool {
	isLocalRole := func(u diag.Unchecked) bool { return u.Kind == diag.NotInstalled && !strings.Contains(u.Name, ".") }
	lacksRole := func(slot playbook.Slot) bool {
		return slot.Imports == nil && slices.ContainsFunc(program.Body(slot.Play).Unchecked, isLocalRole)
	}
	return p.Workspace.IsInUsualPlace(program.Path) && !slices.ContainsFunc(program.Plays, lacksRole)
}
