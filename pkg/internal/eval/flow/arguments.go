package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// UnsetArguments returns the required options of a role's argument specification that some host surely lacks at the
// step that validates them. Each text is the option's name.
func (p *Play) UnsetArguments(step *playbook.Step) (unset []*playbook.Text) {
	required := step.Task.RequiredArguments()
	if required == nil || step.IgnoresErrors {
		return nil
	}
	p.executeFrom(Sure, step, func(s scope, level Level) {
		for _, option := range required {
			if _, isUnset := s.Lookup(option.Source).(jinja.Undefined); isUnset && level == Sure &&
				!slices.Contains(unset, option) {
				unset = append(unset, option)
			}
		}
	})
	return unset
}
