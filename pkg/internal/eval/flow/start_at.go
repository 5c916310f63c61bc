package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// NeverStarts reports whether the run has a --start-at-task that matches no task, so that nothing runs.
func (r *Run) NeverStarts() bool { return r.StartAt != "" && !r.started && len(r.Unread) == 0 }

// skipToStart leaves out the play's steps that come before the run's --start-at-task, whatever their tags.
func (p *Play) skipToStart() {
	if p.run.StartAt == "" || p.run.started || p.Unread != nil { // Code that was not read may hold the task.
		return
	}
	steps := p.Body.Steps
	start := slices.IndexFunc(steps, p.mayStartAt)
	p.tagLevels = &tagLevels{slices.Clone(p.tagLevels.steps), p.tagLevels.play}
	if p.run.started = start >= 0; !p.run.started {
		start, p.tagLevels.play = len(steps), Never
	}
	for _, step := range steps[:start] {
		if step.End <= start && !isHandler(step) {
			p.tagLevels.steps[step.Index] = Never
		}
	}
}

// mayStartAt reports whether --start-at-task may choose a step. Ansible does not search handlers or dynamic includes.
func (p *Play) mayStartAt(step *playbook.Step) bool {
	for outer := step.Parent; outer != nil; outer = outer.Parent {
		if outer.Task.IsDynamic() {
			return false
		}
	}
	switch task := step.Task; {
	case isHandler(step) || p.tagCeiling(step) == Never:
		return false
	case !task.Executes() && task.Kind != playbook.Meta:
		return step.Unread != nil
	}
	wanted := p.run.StartAt
	matches := func(name string) bool { return name == wanted || pattern.Glob(wanted, name) }
	name := step.Task.Name
	if name == "" {
		name = step.Task.Module
	}
	if step.Role == nil {
		return matches(name)
	}
	// Ansible also accepts "role : name", where the role may have a collection or a path before it.
	role := filepath.Base(step.Role.Dir)
	if given, _, ok := strings.Cut(wanted, " : "); ok && strings.HasSuffix(given, role) {
		role = given
	}
	return matches(name) || matches(role+" : "+name)
}
