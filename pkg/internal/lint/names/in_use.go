package names

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
)

// EvidenceOf returns how we know that a playbook is in use, whichever inventory it is run on.
func (p *Project) EvidenceOf(program *playbook.Program) diag.Evidence {
	evidence := p.Workspace.Evidence(program.Path)
	for _, run := range p.runsOf[program] {
		evidence = max(evidence, run.Evidence)
	}
	return evidence
}

// EvidenceAt returns how we know that a file is in use. Code that nothing loads is not, unless the user gave its path.
func (p *Project) EvidenceAt(path string) diag.Evidence {
	evidence := p.Workspace.Evidence(path)
	if isLoaded, isCode := p.loaded()[path]; isCode && !isLoaded && evidence < diag.Named {
		return diag.Aside
	}
	return evidence
}

// EvidenceAbout returns what a finding about a name that a run lacks rests on. That nothing defines the name holds for
// any inventory, so if the inventory is only a sample, it rests on the playbook.
func (p *Project) EvidenceAbout(run *flow.Run, name string) diag.Evidence {
	if run.Evidence == diag.Aside && run.Inventory.Role.ShowsNames() && !p.IsDefined(name) {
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
		if p.EvidenceOf(program) == diag.Aside {
			continue
		}
		// A role's files of tasks count only if something includes them.
		mark(lists.Keep(p.Reached(program), func(file *playbook.File) bool { return !file.HoldsTasks() }), true)
		for _, slot := range program.Plays {
			if body := program.Body(slot.Play); !seen[body] {
				seen[body] = true
				for _, step := range body.Steps {
					loaded[step.Task.Span.Path()] = true
				}
			}
		}
	}
	for _, s := range p.Scopes {
		mark(lists.Keep(p.VarsOf(s.Inventory), func(file *playbook.File) bool {
			return s.EvidenceOfVars(file.Path) > diag.Aside || !s.Owns(file.Path)
		}), true)
	}
	return loaded
}

// EvidenceOfVars returns how we know that an entry of the inventory's group_vars or host_vars is in use. One that lies
// in no folder of samples or tests is, even if the only inventory beside it is a sample.
func (s *Scope) EvidenceOfVars(path string) diag.Evidence {
	if s.Evidence == diag.Aside && s.Role.ShowsNames() {
		return min(s.project.Workspace.Evidence(path), diag.Guessed)
	}
	return s.Evidence
}
