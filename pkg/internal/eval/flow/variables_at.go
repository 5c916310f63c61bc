package flow

import (
	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

// VariablesAt returns what h sees when a step of the play begins. With a nil step it is Variables.
func (p *Play) VariablesAt(step *playbook.Step, h inventory.HostID) Variables {
	return Variables{p.newEvaluation(&class{host: h, alone: true}).scopeAt(step)}
}

// DefaultsOf returns the definitions in the defaults of roles.
func DefaultsOf(roles []*playbook.Role) []Definition {
	return gather(func(yield visitor) bool {
		for _, role := range roles {
			inRole(role, everyName, RoleDefaults, yield)
		}
		return true
	})
}
