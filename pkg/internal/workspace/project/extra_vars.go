package project

import "github.com/invcheck/invcheck/pkg/internal/ansible/playbook"

// ExtraVars returns, by name, what -e gives to any of the runs. The index lacks those of the commands in files.
func (p *Project) ExtraVars() map[string][]*playbook.Var {
	vars := map[string][]*playbook.Var{}
	for _, pair := range p.Pairs {
		for name, v := range pair.ExtraVars {
			vars[name] = append(vars[name], v)
		}
	}
	return vars
}
