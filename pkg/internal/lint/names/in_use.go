package names

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/workspace/convention"
)

// EvidenceOf returns how we know that a playbook is in use, whichever inventory it is run on.
func (p *Project) EvidenceOf(program *playbook.Program) diag.Evidence {
	evidence := p.Workspace.Evidence(program.Path)
	for _, run := range p.runsOf[program] {
		evidence = max(evidence, run.Evidence)
	}
	return evidence
}

// EvidenceAt returns how we know that a file is in use. Code that nothing loads is inactive, unless the user gave its
// path.
func (p *Project) EvidenceAt(path string) diag.Evidence {
	evidence := p.Workspace.Evidence(path)
	switch isLoaded, isCode := p.loaded()[path]; {
	case isCode && !isLoaded && evidence < diag.Named:
		return diag.Inactive
	case isLoaded && evidence == diag.Inactive && p.isSampleVars(path):
		return diag.Guessed
	}
	return evidence
}

// EvidenceAbout returns the evidence for a finding about a name that a run lacks. A name that is defined nowhere is
// missing from every inventory, so if the inventory is only a sample, the playbook's evidence is used.
func (p *Project) EvidenceAbout(run *flow.Run, name string) diag.Evidence {
	if run.Evidence == diag.Inactive && run.Inventory.InactiveKind.ShowsNames() && !p.IsDefined(name) {
		return min(p.Workspace.Evidence(run.Program.Path), diag.Guessed)
	}
	return run.Evidence
}

// IsInUse reports whether a playbook or an inventory in use loads a file of code.
func (p *Project) IsInUse(path string) bool { return p.loaded()[path] }

// findLoaded returns the paths of all the project's code, and whether something in use loads each.
func (p *Project) findLoaded() map[string]bool {
	loaded := map[string]bool{}
	for i, file := range p.Files {
		loaded[file.Path] = i < len(p.Files)-len(p.Unused) // The unused files come last.
	}
	mark := func(files []*playbook.File, isLoaded bool) {
		for _, file := range files {
			loaded[file.Path] = isLoaded
		}
	}
	for _, program := range p.Programs {
		mark(p.Reached(program), false)
	}
	for _, s := range p.Scopes {
		mark(p.VarsOf(s.Inventory), false)
	}
	seen := map[*playbook.Body]bool{}
	for _, program := range p.Programs {
		if p.EvidenceOf(program) == diag.Inactive {
			continue
		}
		// A role's task files count only if something includes them.
		mark(lists.Keep(p.Reached(program), func(file *playbook.File) bool { return !file.HoldsTasks() }), true)
		for _, slot := range program.Plays {
			if body := program.Body(slot.Play); !seen[body] {
				seen[body] = true
				var last *source.File
				for _, step := range body.Steps {
					if file := step.Task.Span.File; file != last && file != nil {
						loaded[file.Path], last = true, file
					}
				}
			}
		}
	}
	for _, s := range p.Scopes {
		isInUse := s.SampleEvidence() > diag.Inactive
		mark(lists.Keep(p.VarsOf(s.Inventory), func(file *playbook.File) bool {
			return isInUse || !s.Owns(file.Path)
		}), true)
	}
	return loaded
}

// SampleEvidence returns the evidence for a warning about the inventory's own names. Users copy a sample with its
// mistakes, so it counts as in use if one of its playbooks is.
func (s *Scope) SampleEvidence() diag.Evidence {
	isInUse := func(run *flow.Run) bool { return s.project.Workspace.Evidence(run.Program.Path) > diag.Inactive }
	if s.Evidence == diag.Inactive && s.InactiveKind.ShowsNames() && slices.ContainsFunc(s.Runs, isInUse) {
		return diag.Guessed
	}
	return s.Evidence
}

func (p *Project) isSampleVars(path string) bool {
	isOwner := func(s *Scope) bool { return s.InactiveKind == convention.Example && s.Owns(path) }
	return slices.ContainsFunc(p.Scopes, isOwner)
}

// EvidenceOfFailure is EvidenceAbout for a lookup that fails. A sample that lacks a group which plays target fails for
// everyone who copies it.
func (p *Project) EvidenceOfFailure(run *flow.Run, failure *flow.Failure) diag.Evidence {
	name := failure.Group
	isNeeded := failure.Level > flow.Dormant && slices.ContainsFunc(p.Lookup(name).Uses, isTarget)
	if run.Inventory.InactiveKind == convention.Example && isNeeded && p.In(run, name).Status == Elsewhere {
		return max(run.Evidence, min(p.Workspace.Evidence(run.Program.Path), diag.Guessed))
	}
	return p.EvidenceAbout(run, name)
}
