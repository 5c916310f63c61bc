package project

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

// Values has what a project gives to each variable in any scope: in its files, with -e in its commands, and on the
// lines of single hosts. The project's index has only the first.
type Values struct {
	index     *playbook.Index
	extraVars map[string][]*playbook.Var
	// OfHosts is the result of HostValues.
	OfHosts func(name string) []any
}

// Values returns a new Values. The result is safe for concurrent use.
func (p *Project) Values() Values { return Values{p.Index, p.ExtraVars(), HostValues(p.Inventories)} }

// Has reports whether anything sets a variable, even to a value that only a run has.
func (v Values) Has(name string) bool {
	return v.index.Defines(name) || v.extraVars[name] != nil || v.OfHosts(name) != nil
}

// Definitions returns the definitions of a variable that have a value, without those of OfHosts.
func (v Values) Definitions(name string) []*playbook.Var {
	return slices.DeleteFunc(slices.Concat(v.index.Definitions(name), v.extraVars[name]),
		func(v *playbook.Var) bool { return v.Data == nil })
}

// Written returns all the values of a variable, with their templates as text.
func (v Values) Written(name string) []any {
	return append(lists.Map(v.Definitions(name), func(v *playbook.Var) any { return v.Data.Written() }),
		v.OfHosts(name)...)
}
