package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// Ansible does not test the conditions of a block, an import or a role. It hands them down to each task inside, which
// tests them with its own variables. Testing them once where they are written gives the same and is faster, unless they
// read the vars of such a task.

// handedDown gives the steps whose conditions are not those that are written on them: none for a step that hands its
// own down, and for a task inside it those of the steps around it too.
type handedDown map[*playbook.Step][]*playbook.Text

// conditions returns the conditions that are tested at a step.
func (h handedDown) conditions(step *playbook.Step) []*playbook.Text {
	if texts, ok := h[step]; ok {
		return texts
	}
	return step.Task.When
}

// handDown returns the steps of a play at which it matters that conditions are handed down, or nil.
func (f *Follower) handDown(body *playbook.Body) handedDown {
	var handed handedDown
	for i := 0; i < len(body.Steps); i++ {
		step := body.Steps[i]
		if step.End == i+1 || step.Task.Executes() || !f.readsVarsOf(step.Task.When, body.Steps[i+1:step.End]) {
			continue
		}
		i = step.End - 1
		if handed == nil {
			handed = handedDown{}
		}
		inherited := map[*playbook.Step][]*playbook.Text{}
		for _, inner := range body.Steps[step.Index:step.End] {
			all := slices.Concat(inherited[inner.Parent], inner.Task.When)
			if inner.Task.Executes() || inner.Task.Kind == playbook.Meta {
				handed[inner], inherited[inner] = all, inherited[inner.Parent]
			} else {
				handed[inner], inherited[inner] = nil, all
			}
		}
	}
	return handed
}

// readsVarsOf reports whether some conditions may read the vars or the loop of one of steps.
func (f *Follower) readsVarsOf(conditions []*playbook.Text, steps []*playbook.Step) bool {
	hasVars := func(step *playbook.Step) bool { return step.Task.Vars != nil }
	if len(conditions) == 0 || !slices.ContainsFunc(steps, hasVars) {
		return false
	}
	read := f.project.Index.TaskVarsRead(conditions)
	for i := 0; i < len(steps) && !read.IsEmpty(); i++ {
		for name := range steps[i].Task.Vars {
			if read.Has(name) {
				return true
			}
		}
	}
	return false
}
